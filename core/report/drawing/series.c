#include "core/report/drawing/series.h"

enum { RUNS_PER_LENGTH = 128 };

static bool is_drawable(double value) {
    return fabs(value) < 1e100;
}

void mv_range_include(mv_range *range, double value) {
    if (is_drawable(value)) {
        *range = (mv_range){MIN(range->low, value), MAX(range->high, value)};
    }
}

mv_series mv_series_start(mv_thinning thinning) {
    return (mv_series){.thinning = thinning,
                       .points = g_array_new(FALSE, FALSE, sizeof(mv_xy)),
                       .sample_size = MV_SAMPLE_SIZE,
                       .x = MV_EMPTY_RANGE,
                       .y = MV_EMPTY_RANGE};
}

static void keep_if_new(mv_series *series, mv_xy point) {
    const GArray *kept = series->points;
    const mv_xy *last = kept->len ? &g_array_index(kept, mv_xy, kept->len - 1) : NULL;
    if (!last || last->x != point.x || last->y != point.y) {
        g_array_append_val(series->points, point);
    }
}

static void end_run(mv_series *series) {
    const bool highest_first = series->extreme_places[1] < series->extreme_places[0];
    keep_if_new(series, series->extremes[highest_first]);
    keep_if_new(series, series->extremes[!highest_first]);
    series->run_length = 0;
}

static void add_to_outline(mv_series *series, mv_xy point) {
    for (size_t i = 0; i < 2; i++) {
        const double rise = point.y - series->extremes[i].y;
        const bool beyond = i == 0 ? rise < 0 : rise > 0;
        if (series->run_length == 0 || beyond) {
            series->extremes[i] = point;
            series->extreme_places[i] = series->run_length;
        }
    }
    if (++series->run_length >= series->seen / RUNS_PER_LENGTH) {
        end_run(series);
    }
}

/* Reservoir sampling: taking every n-th point would alias with periodic data. */
static void add_to_full_sample(mv_series *series, mv_xy point) {
    series->random = series->random ? series->random : g_rand_new_with_seed(0);
    const double place = g_rand_double(series->random) * (double)series->seen;
    if (place < (double)series->sample_size) {
        g_array_index(series->points, mv_xy, (size_t)place) = point;
    }
}

void mv_series_add(mv_series *series, double x, double y) {
    if (!is_drawable(x) || !is_drawable(y)) {
        return;
    }
    series->last = (mv_xy){x, y};
    series->seen++;
    mv_range_include(&series->x, x);
    mv_range_include(&series->y, y);
    if (series->thinning == MV_KEEP_OUTLINE) {
        add_to_outline(series, series->last);
    } else if (series->thinning == MV_KEEP_SAMPLE && series->seen > series->sample_size) {
        add_to_full_sample(series, series->last);
    } else {
        g_array_append_val(series->points, series->last);
    }
}

void mv_series_finish(mv_series *series) {
    if (series->thinning == MV_KEEP_OUTLINE && series->seen > 0) {
        if (series->run_length > 0) {
            end_run(series);
        }
        keep_if_new(series, series->last);
    }
}

void mv_series_clear(mv_series *series) {
    g_array_unref(series->points);
    g_clear_pointer(&series->random, g_rand_free);
}
