/* What the files of the device share. */
#ifndef MV_DEVICE_DEVICE_PRIVATE_H
#define MV_DEVICE_DEVICE_PRIVATE_H

#include "common/system/buffer.h"
#include "core/device/bench_check.h"
#include "core/device/cache.h"
#include "core/device/device.h"
#include "core/device/guard/rig.h"

struct mv_device {
    mv_runtime *runtime;
    const mv_config *config;
    mv_instance *model, *backend;
    mv_rig *rig;
    mv_bench_check check;
    double settling;

    mv_device_info info;
    const mv_range *own_ranges; /* the model's, if the config gives others */
    mv_range ranges[MV_MAX_ELECTRODES], clipping;
    size_t in_order[MV_MAX_ELECTRODES]; /* 0, 1, 2 and so on */
    size_t by_role[MV_MAX_ELECTRODES];  /* the inputs, then the controls */
    mv_layout *layouts;                 /* of mv_device_layouts, followed by their electrodes */

    mv_cache *cache;
    const mv_instance *hasher;
    const double *cached_inputs;
    /* The genomes that the cache lacks, gathered into one batch. */
    mv_buffer keys, misses, controls, currents;

    mv_device_listener *listener;
    void *listener_owner;

    mv_device_counts counts;
    uint64_t unfinished;    /* points of failed batches: never saved, as resuming recalls them */
    uint64_t rows_measured; /* by mv_device_measure, whose noise this keys */
};

/* Completes `info` from the config's ranges and clipping. */
mv_status mv_device_apply_limits(mv_device *device, bool hardware, mv_error *error);

#endif
