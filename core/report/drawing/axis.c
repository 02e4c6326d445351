#include "core/report/drawing/axis.h"

#include "core/report/drawing/svg.h"

enum { MOST_STEPS = 8, MOST_DECIMALS = 4 };

static const double margin_share = 0.05;
/* Of the values' size. Ticks that were any closer would need too many digits. */
static const double narrowest_share = 5e-3;
static const double round_factors[] = {1, 2, 5, 10};

void mv_axis_name(mv_axis *axis, double value, const char *label) {
    if (axis->tick_count < MV_MOST_TICKS) {
        axis->ticks[axis->tick_count++] = (mv_tick){value, mv_say("%s", label)};
    }
}

/* A range below zero, mirrored. */
static mv_range sizes_of(mv_range range) {
    return range.high < 0 ? (mv_range){-range.high, -range.low} : range;
}

static void widen(mv_axis *axis) {
    mv_range *range = &axis->range;
    if (!(range->low <= range->high)) {
        *range = (mv_range){0, 1};
    }
    const double least_ratio = axis->logarithmic ? 10 : axis->skewed ? 100 : INFINITY;
    const mv_range sizes = sizes_of(*range);
    axis->logarithmic = sizes.low > 1e-100 && sizes.high >= least_ratio * sizes.low;
    const double margin = axis->exact ? 0 : margin_share;
    if (axis->logarithmic) {
        const double factor = pow(range->high / range->low, margin);
        *range = (mv_range){range->low / factor, range->high * factor};
        return;
    }
    const double size = MAX(fabs(range->low), fabs(range->high)), span = range->high - range->low;
    const double least =
        MAX(axis->whole || size < 1e-100, size * (span > 0 ? narrowest_share : 0.1));
    const double padding = MAX(span * margin, (least - span) / 2);
    *range = (mv_range){range->low - padding, range->high + padding};
}

static double round_step(double least) {
    const double power = pow(10, floor(log10(least)));
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(round_factors) && round_factors[i] * power < least) {
        i++;
    }
    return round_factors[i] * power;
}

static int32_t exponent_of(double value) {
    return (int32_t)floor(log10(value) + 1e-9);
}

static mv_phrase say_tick(const mv_axis *axis, double value, double step) {
    if (axis->whole && step >= 1e3 && value >= 1e3 && value < 1e9) {
        const bool millions = value >= 1e6;
        return mv_say("%s%s", mv_say_real(value / (millions ? 1e6 : 1e3)).text,
                      millions ? "M" : "k");
    }
    return mv_say_fixed(value, MAX(0, -exponent_of(step)));
}

/* A minus sign takes the room of one. */
static int32_t most_decimals(const mv_axis *axis) {
    return MOST_DECIMALS - (axis->range.low < 0);
}

static bool shows(const mv_axis *axis, double value, double step) {
    const double slack = step * 1e-6;
    return value >= axis->range.low - slack && value <= axis->range.high + slack;
}

/* Labels stay short: very large or small values get a factor in the title. */
static void add_even_ticks(mv_axis *axis) {

    const double least = (axis->range.high - axis->range.low) / MOST_STEPS;
    const double step = round_step(axis->whole ? MAX(least, 1) : least);
    const double first = floor(axis->range.low / step);
    const int32_t size = exponent_of(MAX(fabs(axis->range.low), fabs(axis->range.high)));
    const bool plain =
        exponent_of(step) >= -most_decimals(axis) && size < (axis->whole && step >= 1e3 ? 9 : 5);
    const double unit = plain ? 1 : pow(10, size);
    if (!plain) {
        axis->title = mv_say("%s / %s", axis->title.text, mv_say_power(size).text);
    }
    for (size_t i = 0; i <= MOST_STEPS + 1; i++) {
        const double value = (first + (double)i) * step;
        if (shows(axis, value, step)) {
            mv_axis_name(axis, value, say_tick(axis, value / unit, step / unit).text);
        }
    }
}

static void add_decade_ticks(mv_axis *axis) {
    const mv_range sizes = sizes_of(axis->range);
    const bool negative = axis->range.high < 0;
    const double low = log10(sizes.low), decades = log10(sizes.high) - low;
    const int32_t stride = (int32_t)ceil(decades / MOST_STEPS);
    const size_t factors = decades < 3 ? 3 : 1;
    for (int32_t i = 0; i <= MOST_STEPS + 1; i++) {
        const int32_t exponent = (int32_t)floor(low) + i * stride;
        const bool plain = exponent >= -most_decimals(axis) && exponent < (axis->whole ? 9 : 5);
        for (size_t k = 0; k < factors; k++) {
            const double power = pow(10, exponent),
                         factor = negative ? -round_factors[k] : round_factors[k];
            if (shows(axis, factor * power, power)) {
                mv_axis_name(axis, factor * power,
                             plain ? say_tick(axis, factor * power, power).text
                                   : mv_say("%se%d", mv_say_real(factor).text, exponent).text);
            }
        }
    }
}

void mv_axis_fit(mv_axis *axis, double start, double end) {
    axis->start = start;
    axis->end = end;
    widen(axis);
    if (axis->tick_count == 0) {
        (axis->logarithmic ? add_decade_ticks : add_even_ticks)(axis);
    }
}

double mv_axis_label_width(const mv_axis *axis) {
    double widest = 0;
    for (size_t i = 0; i < axis->tick_count; i++) {
        widest = MAX(widest, mv_svg_text_width(axis->ticks[i].label.text));
    }
    return widest;
}

double mv_axis_place(const mv_axis *axis, double value) {
    const mv_range range = axis->range;
    const double share = axis->logarithmic ? log(value / range.low) / log(range.high / range.low)
                                           : (value - range.low) / (range.high - range.low);
    return axis->start + share * (axis->end - axis->start);
}
