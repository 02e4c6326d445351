#include "core/jobs/train/readings.h"

#include "common/formats/unit.h"
#include "common/numeric/microvolt.h"
#include "common/numeric/moments.h"
#include "common/numeric/siphash.h"
#include "core/jobs/train/source.h"
#include "core/jobs/train/start.h"
#include "core/runtime/plugin/runtime.h"

/* A SCPI meter that overflows gives 9.9e37 in place of infinity. */
static const float OVERLOAD = 9e37F;
/* Beyond these, the file is more likely to be in other units. */
static const double LEAST_LIKELY_NANOAMPERES = 1e-4, MOST_LIKELY_VOLTS = 200;

/* A range this narrow, in which a voltage never changes, is that of a pinned electrode. */
static const double NARROW_VOLTS = 0.01;

static mv_range range_of(const mv_value *pair) {
    return (mv_range){pair->items[0]->real, pair->items[1]->real};
}

static mv_range envelope(mv_range a, mv_range b) {
    return (mv_range){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static bool is_proper(mv_range range) {
    return isfinite(range.low) && isfinite(range.high) && range.low < range.high;
}

/* The limits in nA at which a source's readings saturate; infinite if they do not. */
static mv_range clipping_of(const mv_source *source, const mv_value *given, double amplification) {
    if (given) {
        return range_of(given);
    }
    if (source->clipping->len == 2) {
        const double *limits = &g_array_index(source->clipping, double, 0);
        const double a = limits[0] * amplification, b = limits[1] * amplification;
        if (is_proper((mv_range){fmin(a, b), fmax(a, b)})) {
            return (mv_range){fmin(a, b), fmax(a, b)};
        }
    }
    return (mv_range){-INFINITY, INFINITY};
}

/* What turns the unit that a key states into ours. */
static double factor_of(const mv_value *stated, const char *ours) {
    return stated ? pow(10, mv_unit_parse(stated->text).power - mv_unit_parse(ours).power) : 1;
}

/* Turns the rows from `first` into V and nA, and drops those that are clipped or not finite. */
static void sift(mv_readings *readings, size_t first, double to_volts, double amplification,
                 mv_range clipping) {
    const size_t width = mv_readings_width(readings);
    /* A reading at its limit may have been rounded to just inside it. */
    const double margin = is_proper(clipping) ? (clipping.high - clipping.low) * 1e-6 : 0.0;
    size_t kept = first;
    for (size_t row = first; row < readings->count; row++) {
        float *cells = memmove(readings->cells + kept * width, readings->cells + row * width,
                               width * sizeof *cells);
        bool finite = true, clipped = false;
        for (size_t i = 0; i < width; i++) {
            finite = finite && fabsf(cells[i]) < OVERLOAD;
            cells[i] = (float)(cells[i] * (i < readings->electrodes ? to_volts : amplification));
            finite = finite && fabsf(cells[i]) < OVERLOAD;
        }
        for (size_t i = readings->electrodes; i < width; i++) {
            clipped =
                clipped || cells[i] <= clipping.low + margin || cells[i] >= clipping.high - margin;
        }
        readings->not_finite += !finite;
        readings->clipped += finite && clipped;
        kept += finite && !clipped;
    }
    readings->count = kept;
}

/* The ranges that the source states or, failing that, the voltages that it reaches. */
static void widen_ranges(mv_readings *readings, size_t first, const GArray *stated) {
    const size_t width = mv_readings_width(readings);
    for (size_t i = 0; i < readings->electrodes; i++) {
        mv_range own = {NAN, NAN};
        if (stated->len == 2 || stated->len == 2 * readings->electrodes) {
            own = g_array_index(stated, mv_range, i % (stated->len / 2));
        }
        if (!is_proper(own)) {
            own = (mv_range){NAN, NAN};
            for (size_t row = first; row < readings->count; row++) {
                const double volts = readings->cells[row * width + i];
                own = envelope(own, (mv_range){volts, volts});
            }
            own = (mv_range){mv_nearest_microvolt(own.low), mv_nearest_microvolt(own.high)};
        }
        readings->ranges[i] = envelope(readings->ranges[i], own);
    }
}

static mv_status add_source(mv_runtime *runtime, const mv_config *config, size_t index,
                            mv_readings *readings, mv_error *error) {
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) limits = g_array_new(FALSE, FALSE, sizeof(double));
    const mv_value *given_ranges = mv_config_get(config, "device.ranges");
    mv_source source = {.runtime = runtime,
                        .options = mv_config_get(config, "train"),
                        .index = index,
                        .readings = readings,
                        .electrodes =
                            given_ranges && given_ranges->count > 1 ? given_ranges->count : 0,
                        .ranges = ranges,
                        .clipping = limits};
    const size_t first = readings->count;
    MV_TRY(mv_source_read(&source, mv_get(source.options, "data")->items[index]->text, error));

    const double amplification = mv_get_real(source.options, "amplification") *
                                 factor_of(mv_get(source.options, "current_unit"), "nA");
    const mv_range clipping =
        clipping_of(&source, mv_config_get(config, "device.clipping"), amplification);
    if (is_proper(clipping)) {
        readings->clipping =
            readings->clipping ? readings->clipping : g_memdup2(&clipping, sizeof clipping);
        *readings->clipping = envelope(*readings->clipping, clipping);
    }
    sift(readings, first, factor_of(mv_get(source.options, "voltage_unit"), "V"), amplification,
         clipping);
    if (!readings->ranges) {
        readings->ranges = g_new(mv_range, readings->electrodes);
        for (size_t i = 0; i < readings->electrodes; i++) {
            readings->ranges[i] = (mv_range){NAN, NAN}; /* which `envelope` passes over */
        }
    }
    widen_ranges(readings, first, ranges);
    return MV_OK;
}

static mv_status settle_ranges(mv_readings *readings, const mv_value *given, const mv_value *data,
                               mv_error *error) {
    if (given && given->count != 1 && given->count != readings->electrodes) {
        return mv_fail_at(error, given,
                          "device.ranges has %zu ranges, but the data have %zu voltages",
                          given->count, readings->electrodes);
    }
    for (size_t i = 0; i < readings->electrodes; i++) {
        if (given) {
            readings->ranges[i] = range_of(given->items[i % given->count]);
        }
        if (!is_proper(readings->ranges[i])) {
            return mv_fail_at(error, data,
                              "the voltage of electrode %zu never changes, so its range is "
                              "unknown; give device.ranges, or leave it out of train.inputs",
                              i);
        }
    }
    return MV_OK;
}

static void doubt_units(mv_runtime *runtime, const mv_readings *readings,
                        const mv_moments *columns) {
    double volts = 0;
    for (size_t i = 0; i < readings->electrodes; i++) {
        volts = fmax(volts, fmax(columns[i].max, -columns[i].min));
    }
    if (volts > MOST_LIKELY_VOLTS) {
        mv_warn(
            runtime,
            "the voltages reach %.3g V; if they are in millivolts, set train.voltage_unit to mV",
            volts);
    }
    if (mv_readings_current_scale(readings) < LEAST_LIKELY_NANOAMPERES) {
        mv_warn(runtime,
                "the currents vary by only %.3g nA; if they are in amperes, set "
                "train.current_unit to A",
                mv_readings_current_scale(readings));
    }
}

mv_status mv_readings_standardise(mv_runtime *runtime, mv_readings *readings, bool by_ranges,
                                  const mv_value *data, mv_error *error) {
    const size_t width = mv_readings_width(readings);
    g_autofree mv_moments *columns = g_new0(mv_moments, width);
    for (size_t row = 0; row < readings->count; row++) {
        for (size_t i = 0; i < width; i++) {
            mv_moments_add(&columns[i], readings->cells[row * width + i]);
        }
    }
    double current_variance = 0;
    for (size_t i = readings->electrodes; i < width; i++) {
        current_variance += mv_moments_variance(&columns[i]) / (double)readings->readouts;
    }
    if (current_variance == 0) {
        return mv_fail_at(error, data, "the currents never change, so there is nothing to learn");
    }
    readings->offsets = g_new(double, width);
    readings->scales = g_new(double, width);
    for (size_t i = 0; i < width; i++) {
        if (by_ranges && i < readings->electrodes) {
            const mv_range range = readings->ranges[i];
            readings->offsets[i] = (range.low + range.high) / 2;
            readings->scales[i] =
                columns[i].max > columns[i].min || range.high - range.low > NARROW_VOLTS
                    ? (range.high - range.low) / sqrt(12)
                    : 1;
            continue;
        }
        const double variance =
            i < readings->electrodes ? mv_moments_variance(&columns[i]) : current_variance;
        if (variance == 0) {
            mv_warn(runtime, "electrode %zu never changes, so the surrogate cannot know its effect",
                    i);
        }
        readings->offsets[i] = columns[i].mean;
        readings->scales[i] = variance > 0 ? sqrt(variance) : 1.0;
    }
    doubt_units(runtime, readings, columns);
    for (size_t row = 0; row < readings->count; row++) {
        float *cells = readings->cells + row * width;
        for (size_t i = 0; i < width; i++) {
            cells[i] = (float)((cells[i] - readings->offsets[i]) / readings->scales[i]);
        }
    }
    return MV_OK;
}

/* The refitted surrogate covers all that the old one did. */
static mv_status take_in_start(mv_readings *readings, const mv_config *config, mv_error *error) {
    g_autoptr(mv_surrogate) old = NULL;
    MV_TRY(mv_start_load(mv_config_get(config, "train.start"),
                         mv_config_get(config, "train.activation"), readings->electrodes,
                         readings->readouts, &old, error));
    for (size_t i = 0; old->ranges && i < readings->electrodes; i++) {
        readings->ranges[i] = envelope(readings->ranges[i], old->ranges[i]);
    }
    if (old->clipping && !readings->clipping) {
        readings->clipping = g_memdup2(old->clipping, sizeof *old->clipping);
    }
    return MV_OK;
}

mv_status mv_readings_load(mv_runtime *runtime, const mv_config *config, mv_readings *readings,
                           mv_error *error) {
    const mv_value *data = mv_config_get(config, "train.data"),
                   *start = mv_config_get(config, "train.start");
    for (size_t i = 0; i < data->count; i++) {
        MV_TRY(add_source(runtime, config, i, readings, error));
    }
    if (readings->count == 0) {
        return mv_fail_at(error, data,
                          "train.data holds no usable readings (%" G_GUINT64_FORMAT
                          " are clipped and %" G_GUINT64_FORMAT " not finite)",
                          readings->clipped, readings->not_finite);
    }
    if (readings->not_finite > 0) {
        mv_warn(runtime, "left out %" G_GUINT64_FORMAT " readings that are not finite",
                readings->not_finite);
    }
    MV_TRY(start ? take_in_start(readings, config, error) : MV_OK);
    MV_TRY(settle_ranges(readings, mv_config_get(config, "device.ranges"), data, error));
    readings->fingerprint =
        mv_siphash_bytes(&MV_SIPHASH_1_3, readings->cells,
                         readings->count * mv_readings_width(readings) * sizeof(float));
    return mv_readings_standardise(runtime, readings, start != NULL, data, error);
}

void mv_readings_clear(mv_readings *readings) {
    g_free(readings->cells);
    g_free(readings->ranges);
    g_free(readings->clipping);
    g_free(readings->offsets);
    g_free(readings->scales);
}
