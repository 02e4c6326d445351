#include "core/device/guard/current_limit.h"

#include "common/system/text.h"

/* A clamped reading may fall this far short of where it is clamped. */
static const double CLAMPED_SHARE = 0.99;

mv_status mv_current_limit_learn(mv_current_limit *limit, const mv_reach_extension *reach,
                                 void *backend, mv_error *error) {
    const mv_limits *limits = limit->limits;
    for (size_t i = 0; i < limits->readouts; i++) {
        limit->range[i] = limit->compliance[i] = INFINITY;
        if (reach) {
            reach->reach(backend, i, &limit->range[i], &limit->compliance[i]);
        }
        limit->range[i] *= fabs(limits->gain[i]);
        const double most = fmin(limit->range[i], limit->compliance[i]);
        if (limits->own_max_current && limits->max_current > most * (1 + 1e-6)) {
            return mv_fail(error, MV_BAD_INPUT,
                           "device.max_current of %s nA is unreachable: %s holds read-out %zu to "
                           "%.6g nA. Lower it, leave it out, or raise that",
                           mv_format_real(limits->max_current).text,
                           most == limit->range[i] ? "the meter's range" : "compliance", i, most);
        }
    }
    return MV_OK;
}

double mv_current_limit_largest(const mv_current_limit *limit) {
    double largest = 0;
    for (size_t i = 0; i < limit->limits->readouts; i++) {
        largest = fmax(largest, fmin(limit->range[i], limit->compliance[i]));
    }
    return fmin(largest, limit->limits->max_current);
}

static mv_status check_size(const mv_limits *limits, size_t readout, double current,
                            mv_error *error) {
    if (fabs(current) > limits->max_current) {
        return mv_fail(error, MV_FAILED,
                       "read-out %zu gave %.6g nA, past device.max_current of %s nA%s", readout,
                       current, mv_format_real(limits->max_current).text,
                       limits->own_max_current
                           ? ""
                           : " (the default; if the chip can take more, raise it with --set "
                             "device.max_current=NANOAMPERES)");
    }
    return MV_OK;
}

static mv_status fail_saturated(size_t readout, double current, mv_error *error) {
    g_autofree char *what = isinf(current)
                                ? g_strdup("an overload")
                                : g_strdup_printf("%.6g nA, which saturates it", current);
    return mv_fail(error, MV_FAILED,
                   "too much current: the meter of read-out %zu gave %s (if the chip can take "
                   "more, widen the meter's range and raise device.max_current; if an amplifier "
                   "may saturate, give device.clipping)",
                   readout, what);
}

mv_status mv_current_limit_admit(mv_current_limit *limit, size_t readout, double reading,
                                 double *current, mv_error *error) {
    const mv_limits *limits = limit->limits;
    const double range = limit->range[readout];
    *current = reading * limits->gain[readout];
    if (isnan(*current)) {
        return MV_OK;
    }
    const double bound = *current > 0 ? limits->clipping.high : limits->clipping.low;
    const bool saturated = fabs(*current) >= CLAMPED_SHARE * range;
    /* Without an amplifier, an overload is the chip's own current. */
    if (saturated && (!limits->clips || (isinf(*current) && fabs(limits->gain[readout]) == 1))) {
        return fail_saturated(readout, *current, error);
    }
    *current = isinf(*current) ? bound : *current;
    if (fabs(*current) >= CLAMPED_SHARE * limit->compliance[readout]) {
        return mv_fail(error, MV_FAILED,
                       "too much current: read-out %zu gave %.6g nA, which is in compliance (if "
                       "the chip can take more, raise that and device.max_current)",
                       readout, *current);
    }
    const bool clipped = limits->clips && bound != 0 && *current / bound >= CLAMPED_SHARE;
    limit->saturated[readout] = saturated || clipped ? limit->saturated[readout] + 1 : 0;
    return check_size(limits, readout, CLAMP(*current, -range, range), error);
}

mv_status mv_current_limit_check_saturation(const mv_current_limit *limit, size_t points,
                                            mv_error *error) {
    for (size_t i = 0; i < limit->limits->readouts; i++) {
        if (limit->saturated[i] >= points * limit->limits->plateau_length) {
            return mv_fail(error, MV_FAILED,
                           "too much current: read-out %zu stays saturated whatever the voltages; "
                           "look for a short circuit, or lower the amplifier's gain",
                           i);
        }
    }
    return MV_OK;
}
