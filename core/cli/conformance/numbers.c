#include "core/cli/conformance/numbers.h"

#include "common/system/text.h"
#include "core/cli/conformance/fenced.h"

double *mv_random_array(mv_plugin_test *test, size_t count, double low, double high) {
    double *values = mv_fenced_new("sample", count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = mv_random_between(&test->random, low, high);
    }
    return values;
}

static double largest_finite(const double *values, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = isfinite(values[i]) ? fmax(largest, fabs(values[i])) : largest;
    }
    return largest;
}

double mv_batch_tolerance(const mv_plugin_test *test) {
    return mv_plugin_extension(test->plugin, MV_WHOLE_BATCH_EXTENSION) ? 1e-5 : 0;
}

mv_status mv_check_agreement(const char *name, const double *first, const double *second,
                             size_t count, double tolerance, const char *circumstance,
                             mv_error *error) {
    const double allowed = tolerance * largest_finite(first, count);
    for (size_t i = 0; i < count; i++) {
        const bool same = first[i] == second[i] || (isnan(first[i]) && isnan(second[i]));
        if (!same && !(fabs(first[i] - second[i]) <= allowed)) {
            return mv_fail(error, MV_FAILED, "%s[%zu] was %s, then %s %s", name, i,
                           mv_format_real(first[i]).text, mv_format_real(second[i]).text,
                           circumstance);
        }
    }
    return MV_OK;
}

static mv_status central_difference(const mv_slope_test *test, size_t index, double step,
                                    double *slope, mv_error *error) {
    const double centre = test->variables[index];
    double above, below;
    test->variables[index] = centre + step;
    MV_TRY(test->value(test->context, &above, error));
    test->variables[index] = centre - step;
    MV_TRY(test->value(test->context, &below, error));
    test->variables[index] = centre;
    *slope = (above - below) / (2 * step);
    return MV_OK;
}

/* A large step may cross a kink and a small one drown in rounding, so one good step is enough. */
static mv_status check_slope(const mv_slope_test *test, size_t index, mv_error *error) {
    static const double steps[] = {1e-3, 1e-4, 1e-2, 1e-5, 1e-6};
    static const double share_of_slope = 0.02, share_of_steepest = 0.002, rounding = 1e-9;
    const double claimed = test->claimed[index];
    const double allowed = share_of_slope * fabs(claimed) + rounding +
                           share_of_steepest * largest_finite(test->claimed, test->count);
    double nearest = NAN;
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        double slope;
        MV_TRY(central_difference(test, index, steps[i], &slope, error));
        if (isfinite(claimed) && fabs(slope - claimed) <= allowed) {
            return MV_OK;
        }
        if (isnan(nearest) || fabs(slope - claimed) < fabs(nearest - claimed)) {
            nearest = slope;
        }
    }
    return mv_fail(error, MV_FAILED,
                   "it gives %.6g as the derivative by %s[%zu], but finite differences give %.6g",
                   claimed, test->name, index, nearest);
}

mv_status mv_check_slopes(const mv_slope_test *test, mv_error *error) {
    for (size_t i = 0; i < test->count; i++) {
        MV_TRY(check_slope(test, i, error));
    }
    return MV_OK;
}
