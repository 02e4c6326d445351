/* The bench check for a caller that has no job, and so no probes but the voltages that it wants. */
#include "core/device/device_private.h"

static bool is_in_range(const mv_device_info *info, size_t rows, const double *volts) {
    for (size_t i = 0; i < rows * info->electrodes; i++) {
        const mv_range range = info->ranges[i % info->electrodes];
        if (!(volts[i] >= range.low && volts[i] <= range.high)) {
            return false;
        }
    }
    return true;
}

mv_status mv_device_find_settling(mv_device *device, size_t rows, const double *volts,
                                  mv_error *error) {
    if (rows == 0 || !mv_bench_check_is_due(device) ||
        mv_config_get(device->config, "device.settling") ||
        !is_in_range(&device->info, rows, volts)) {
        return MV_OK;
    }
    const mv_value *park = mv_config_get(device->config, "device.park");
    const size_t electrodes = device->info.electrodes, given = MIN(rows, MV_BENCH_PROBES);
    g_autofree double *probes = g_new(double, (MV_BENCH_PROBES * electrodes));
    bool differ = false;
    for (size_t probe = 0; probe < MV_BENCH_PROBES; probe++) {
        const double *row = volts + (probe < given ? probe * rows / given : 0) * electrodes;
        /* The rest lie on the ramp from the parked outputs to the first row. */
        const double share =
            ((double)probe - (double)given) / (double)(MV_BENCH_PROBES - given + 1);
        for (size_t i = 0; i < electrodes; i++) {
            const double parked = park->items[i % park->count]->real;
            probes[probe * electrodes + i] =
                probe < given ? row[i] : parked + share * (row[i] - parked);
            differ |= probes[probe * electrodes + i] != probes[i];
        }
    }
    return differ ? mv_bench_check_run(device, probes, UINT64_MAX, error) : MV_OK;
}
