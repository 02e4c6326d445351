/* The check that precedes a job on hardware: the noise, the settling time and the drift. */
#ifndef MV_DEVICE_BENCH_CHECK_H
#define MV_DEVICE_BENCH_CHECK_H

#include "core/device/device.h"
#include "core/runtime/folder/json.h"

/* The points that it tries, and the most readings that it takes. */
enum { MV_BENCH_PROBES = 6, MV_BENCH_MOST_READINGS = 80 };

/* Of the read-out that responds most. */
typedef struct mv_bench_check {
    uint64_t done;
    uint64_t readings; /* 0 if it was left out */
    double noise;      /* nA */
    double response;   /* nA between two probes; 0 if that is lost in the noise */
    double settling;   /* s that the device needs */
    double drift;      /* nA/s; 0 unless it is significant */
} mv_bench_check;

/* Whether this is hardware whose check is still to come. */
bool mv_bench_check_is_due(const mv_device *device);
void mv_bench_check_skip(mv_device *device);

/* `probes` is MV_BENCH_PROBES x electrodes: voltages that the job itself might apply. Sets the
 * settling time unless the config does. It is cut short, or left out, to stay within `most`
 * readings. */
mv_status mv_bench_check_run(mv_device *device, const double *probes, uint64_t most,
                             mv_error *error);

const mv_bench_check *mv_bench_check_of(const mv_device *device);

/* Sets `check` in a result, if there was one; and says in a line what that holds. */
void mv_bench_check_describe(const mv_device *device, json_t *result);
void mv_bench_check_summarise(const json_t *result, GString *text);

#endif
