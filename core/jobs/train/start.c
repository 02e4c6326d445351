#include "core/jobs/train/start.h"

#include "core/runtime/plugin/runtime.h"

/* Coverage is judged by at most so many readings, and as if there were at least so many. */
enum { MOST_COMPARED = 2000, FEWEST_COMPARED = 500, FEWEST_DRAWN = 4000 };

/* Evenly spread readings leave gaps; one this much wider than their widest is uncovered. */
static const float GAP_MARGIN = 1.1F;

mv_status mv_start_load(const mv_value *file, const mv_value *activation, size_t electrodes,
                        size_t readouts, mv_surrogate **surrogate, mv_error *error) {
    if (g_file_test(file->text, G_FILE_TEST_IS_DIR)) {
        return mv_fail_at(error, file, "%s is a folder; name the surrogate.safetensors in it",
                          file->text);
    }
    if (mv_surrogate_load(file->text, surrogate, error) != MV_OK) {
        return mv_fail_at(error, file, "%s", error->message);
    }
    if ((*surrogate)->activation_unknown &&
        (!activation || mv_tree_marked(activation, MV_MARK_DEFAULT))) {
        return mv_fail_at(error, file,
                          "%s does not name its activation; give it as train.activation for a "
                          "training, or as model.activation for a twin",
                          file->text);
    }
    const mv_dense_network *network = &(*surrogate)->network;
    const size_t inputs = network->layers[0].inputs,
                 outputs = network->layers[network->depth - 1].outputs;
    return inputs == electrodes && outputs == readouts
               ? MV_OK
               : mv_fail_at(error, file,
                            "%s has %zu electrodes and %zu outputs, but the readings have %zu "
                            "and %zu",
                            file->text, inputs, outputs, electrodes, readouts);
}

/* The squared distance from `point` to the nearest other of `count` rows, `stride` floats apart. */
static float nearest(const float *point, const float *rows, size_t count, size_t stride,
                     size_t electrodes) {
    float least = INFINITY;
    for (const float *row = rows; row < rows + count * stride; row += stride) {
        float squares = 0;
        for (size_t i = 0; i < electrodes; i++) {
            squares += (row[i] - point[i]) * (row[i] - point[i]);
        }
        least = row != point && squares < least ? squares : least;
    }
    return least;
}

static void draw_points(const mv_fit *fit, size_t count, float *rows) {
    const mv_readings *readings = &fit->readings;
    mv_random random = mv_random_stream(mv_runtime_host(fit->runtime), fit->seed, "rehearsal");
    for (size_t row = 0; row < count; row++, rows += mv_readings_width(readings)) {
        for (size_t i = 0; i < readings->electrodes; i++) {
            const mv_range range = readings->ranges[i];
            rows[i] =
                (float)((mv_random_between(&random, range.low, range.high) - readings->offsets[i]) /
                        readings->scales[i]);
        }
    }
}

/* Moves to the front the rows that the readings do not cover, and counts them. */
static size_t keep_uncovered(const mv_readings *readings, size_t count, float *rows) {
    const size_t width = mv_readings_width(readings), electrodes = readings->electrodes;
    const size_t step = (readings->count + MOST_COMPARED - 1) / MOST_COMPARED,
                 compared = readings->count / step, spread = MAX(compared, FEWEST_COMPARED);
    float widest = 0;
    for (size_t row = 0; row < 100; row++) {
        widest = fmaxf(widest, nearest(rows + row * width, rows, spread, width, electrodes));
    }
    mv_range box[MV_MAX_ELECTRODES];
    for (size_t i = 0; i < electrodes; i++) {
        box[i] = (mv_range){INFINITY, -INFINITY};
        for (size_t row = 0; row < readings->count; row++) {
            const double volts = readings->cells[row * width + i];
            box[i] = (mv_range){fmin(box[i].low, volts), fmax(box[i].high, volts)};
        }
    }
    size_t kept = 0;
    for (const float *row = rows; row < rows + count * width; row += width) {
        bool outside = false;
        for (size_t i = 0; i < electrodes; i++) {
            const double margin = (GAP_MARGIN - 1) * (box[i].high - box[i].low);
            outside = outside || row[i] < box[i].low - margin || row[i] > box[i].high + margin;
        }
        if (outside || nearest(row, readings->cells, compared, step * width, electrodes) >
                           GAP_MARGIN * GAP_MARGIN * widest) {
            memmove(rows + kept++ * width, row, width * sizeof *row);
        }
    }
    return kept;
}

mv_status mv_start_rehearse(mv_fit *fit, mv_error *error) {
    if (!mv_tree_marked(mv_get(fit->options, "hidden"), MV_MARK_DEFAULT)) {
        mv_warn(fit->runtime,
                "train.hidden has no effect: a surrogate that is refitted keeps its shape");
    }
    mv_readings *readings = &fit->readings;
    const size_t width = mv_readings_width(readings), real = readings->count,
                 drawn = MAX(real, FEWEST_DRAWN);
    float *cells = g_try_renew(float, readings->cells, (real + drawn) * width);
    if (!cells) {
        return mv_fail_memory(error);
    }
    readings->cells = cells;
    draw_points(fit, drawn, cells + real * width);
    fit->rehearsed = keep_uncovered(readings, drawn, cells + real * width);
    for (size_t share = 0; share < MV_SHARES; share++) {
        fit->split.rows[share].table = cells;
    }
    const mv_training_rows measured = fit->split.rows[MV_TRAINING];
    uint32_t *picks = fit->taught = g_new(uint32_t, measured.count + fit->rehearsed);
    memcpy(picks, measured.picks, measured.count * sizeof *picks);
    picks += measured.count;
    for (size_t i = 0; i < fit->rehearsed; i++) {
        picks[i] = (uint32_t)(real + i);
    }
    g_autofree float *currents = g_new(float, fit->rehearsed * readings->readouts + 1);
    fit->plugin->predict(fit->trainer, (mv_training_rows){cells, picks, fit->rehearsed}, false,
                         currents);
    for (size_t i = 0; i < fit->rehearsed; i++) {
        memcpy(cells + (real + i) * width + readings->electrodes, currents + i * readings->readouts,
               readings->readouts * sizeof *currents);
    }
    fit->lessons = (mv_training_rows){cells, fit->taught, measured.count + fit->rehearsed};
    return MV_OK;
}
