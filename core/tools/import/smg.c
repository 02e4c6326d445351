/* The sampling and training configs of brainspy-smg. */
#include "core/tools/import/sections.h"

#include "common/formats/smg_facts.h"
#include "common/formats/surrogate.h"
#include "core/device/guard/waveform.h"

/* The waves span device.ranges, so narrower waves narrow those. They are never widened. */
static void import_spans(mv_conversion *conversion, const mv_value *waves) {
    const mv_value *amplitudes =
        mv_conversion_take(conversion, waves, "amplitude", MV_EXPECT_NUMBERS);
    const mv_value *offsets = mv_conversion_take(conversion, waves, "offset", MV_EXPECT_NUMBERS);
    const mv_value *limits = mv_tree_find(conversion->made, "device.ranges");
    if (!amplitudes && !offsets) {
        return;
    }
    if (!amplitudes || !offsets || amplitudes->count != offsets->count ||
        (limits && limits->count != offsets->count)) {
        mv_conversion_refuse(conversion, amplitudes ? amplitudes : offsets,
                             "amplitude and offset must both have a value for each electrode");
        return;
    }
    mv_value *ranges = mv_tree_value(conversion->tree, MV_LIST);
    bool changed = !limits;
    for (size_t i = 0; i < offsets->count; i++) {
        const mv_range wave = mv_smg_span(offsets->items[i]->real, amplitudes->items[i]->real);
        const mv_range limit =
            limits ? (mv_range){limits->items[i]->items[0]->real, limits->items[i]->items[1]->real}
                   : wave;
        changed = changed || wave.low != limit.low || wave.high != limit.high;
        mv_tree_append(conversion->tree, ranges,
                       mv_tree_range(conversion->tree, fmax(wave.low, limit.low),
                                     fmin(wave.high, limit.high)));
    }
    mv_conversion_put(conversion, "device.ranges", ranges);
    if (changed) {
        mv_conversion_remark(
            conversion, mv_get(waves, "amplitude"),
            "changed: the waves span device.ranges, which is now offset +- amplitude, "
            "within the driver's ranges");
    }
}

static void put_count(mv_conversion *conversion, const char *dotted, double count) {
    mv_conversion_put(conversion, dotted,
                      mv_tree_int(conversion->tree, (int64_t)fmax(0, fmin(count, 1e18))));
}

static void import_shape(mv_conversion *conversion, const mv_value *waves) {
    const mv_value *shape =
        mv_conversion_take(conversion, waves, "input_distribution", MV_EXPECT_TEXT);
    if (shape && g_str_equal(shape->text, "sawtooth")) {
        mv_conversion_put_text(conversion, "sample.pattern", "triangle");
        mv_conversion_remark(conversion, shape, "changed: the same wave is called triangle");
    } else if (shape && g_str_equal(shape->text, "sine")) {
        mv_conversion_put(conversion, "sample.pattern", shape);
    } else {
        mv_conversion_refuse(conversion, shape ? shape : waves,
                             "input_distribution must be sine or sawtooth");
    }
    const mv_value *frequencies =
        mv_conversion_take(conversion, waves, "input_frequency", MV_EXPECT_NUMBERS);
    const mv_value *count =
        mv_conversion_take(conversion, waves, "activation_electrode_no", MV_EXPECT_NUMBER);
    mv_value *primes = frequencies ? mv_tree_copy(conversion->tree, frequencies) : NULL;
    if (primes && count && count->integer > 0) { /* spare ones are allowed */
        primes->count = MIN(primes->count, (size_t)count->integer);
    }
    mv_conversion_put(conversion, "sample.wave.primes", primes);
    put_count(conversion, "sample.wave.period", MV_SMG_WAVE_PERIOD);
    mv_conversion_put(conversion, "sample.wave.phases",
                      mv_conversion_take(conversion, waves, "phase", MV_EXPECT_NUMBERS));
}

static double take_number(mv_conversion *conversion, const mv_value *map, const char *key) {
    const mv_value *number = mv_conversion_take(conversion, map, key, MV_EXPECT_NUMBER);
    return number ? number->real : 0;
}

/* The waves may be steeper than the ramps to them, and no point of theirs is to need a slope. */
static void admit_waves(mv_conversion *conversion, const mv_value *waves, double rate) {
    const mv_value *ranges = mv_tree_find(conversion->made, "device.ranges");
    const mv_value *primes = mv_tree_find(conversion->made, "sample.wave.primes");
    const bool sine = g_strcmp0(mv_get_text(waves, "input_distribution"), "sine") == 0;
    double steepest = 0;
    for (size_t i = 0; ranges && primes && i < MIN(ranges->count, primes->count); i++) {
        const double span = ranges->items[i]->items[1]->real - ranges->items[i]->items[0]->real;
        steepest = fmax(steepest, (sine ? G_PI : 2) * span * sqrt(primes->items[i]->real) /
                                      MV_SMG_WAVE_PERIOD);
    }
    const double step = ceil(steepest * MV_ROUNDING_ROOM * 1e6 + 2) / 1e6;
    const mv_value *of_ramp = mv_tree_find(conversion->made, "device.max_step");
    if (steepest > 0 && isnormal(step * rate) && !(of_ramp && of_ramp->real >= step)) {
        mv_conversion_put(conversion, "device.max_step", mv_tree_real(conversion->tree, step));
        put_count(conversion, "device.max_slew", ceil(step * rate));
        mv_conversion_remark(
            conversion, mv_get(waves, "ramp_time"),
            "changed: the waves, at %.6g V a sample, are steeper than this ramp, so "
            "they give device.max_step and device.max_slew",
            steepest);
    }
}

void mv_import_sampling(mv_conversion *conversion, const mv_value *sampling) {
    const mv_value *driver = mv_conversion_take(conversion, sampling, "driver", MV_EXPECT_MAP);
    const mv_value *waves = mv_conversion_take(conversion, sampling, "input_data", MV_EXPECT_MAP);
    if (!driver || !waves) {
        mv_conversion_refuse(conversion, sampling,
                             "a sampling config needs a driver and input_data");
        return;
    }
    mv_conversion_move(conversion, sampling, "data_name", MV_EXPECT_TEXT, "name");
    const double rate = mv_import_driver(
        conversion, driver,
        mv_conversion_take(conversion, driver, "instruments_setup", MV_EXPECT_MAP));
    import_spans(conversion, waves);
    mv_import_ramp(conversion, mv_get(waves, "ramp_time"),
                   round(take_number(conversion, waves, "ramp_time") * rate), rate, true);
    import_shape(conversion, waves);
    admit_waves(conversion, waves, rate);
    put_count(conversion, "sample.reference.points", 0);

    const double batch = round(take_number(conversion, waves, "batch_time") * rate);
    put_count(conversion, "sample.points",
              batch * take_number(conversion, waves, "number_batches"));
    put_count(conversion, "sample.wave.shift_every",
              batch * take_number(conversion, waves, "random_phase_shift_each"));
    mv_conversion_remark(
        conversion, mv_get(waves, "number_batches"),
        "changed: the batches are now sample.points, with no return to 0 V between; raise "
        "sample.reference.points to check for drift, at the cost of a ramp for each");
    mv_conversion_remark(conversion, mv_get(waves, "readout_electrode_no"),
                         "ignored; the backend's channels tell that");
}

static void import_datasets(mv_conversion *conversion, const mv_value *data) {
    const mv_value *paths = mv_get(data, "dataset_paths");
    mv_value *files = mv_tree_value(conversion->tree, MV_LIST);
    for (size_t i = 0; paths && i < paths->count; i++) {
        if (paths->items[i]->text && !mv_conversion_is_none(paths->items[i])) {
            mv_tree_append(conversion->tree, files, mv_import_path(conversion, paths->items[i]));
        }
    }
    if (files->count > 0) {
        mv_conversion_put(conversion, "train.data", files);
        mv_conversion_remark(conversion, paths, "%s",
                             files->count > 1 ? "changed: the files are pooled, and then split"
                                              : "");
    }
    mv_conversion_remark(
        conversion,
        mv_conversion_move(conversion, data, "split_percentages", MV_EXPECT_NUMBERS, "train.split"),
        "changed: waves are split in blocks, so the test error is higher, and closer to the truth");
    mv_conversion_move(conversion, data, "batch_size", MV_EXPECT_NUMBER, "train.batch_size");
}

void mv_import_training(mv_conversion *conversion, const mv_value *training) {
    const mv_value *network =
        mv_conversion_take(conversion, training, "model_structure", MV_EXPECT_MAP);
    const mv_value *tuning =
        mv_conversion_take(conversion, training, "hyperparameters", MV_EXPECT_MAP);
    mv_conversion_move(conversion, training, "seed", MV_EXPECT_NUMBER, "seed");
    import_datasets(conversion, mv_conversion_take(conversion, training, "data", MV_EXPECT_MAP));
    mv_conversion_move(conversion, network, "hidden_sizes", MV_EXPECT_NUMBERS, "train.hidden");
    const mv_value *name = mv_conversion_take(conversion, network, "activation", MV_EXPECT_TEXT);
    mv_activation activation;
    mv_error cause;
    if (name && mv_activation_parse(name->text, &activation, &cause) != MV_OK) {
        mv_conversion_refuse(conversion, name, "%s", cause.message);
    } else if (name) {
        mv_conversion_put_text(conversion, "train.activation", mv_activation_name(activation));
    }
    mv_conversion_move(conversion, tuning, "epochs", MV_EXPECT_NUMBER, "train.epochs");
    mv_conversion_remark(
        conversion,
        mv_conversion_move(conversion, tuning, "learning_rate", MV_EXPECT_NUMBER,
                           "train.learning_rate"),
        "changed: the rate now falls from this value; train.schedule: constant holds it");
}
