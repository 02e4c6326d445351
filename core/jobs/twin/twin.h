/* A twin: a surrogate of a job's device, the chip, that is refitted to every reading of it. */
#ifndef MV_JOBS_TWIN_TWIN_H
#define MV_JOBS_TWIN_TWIN_H

#include "core/jobs/job.h"
#include "core/runtime/folder/log.h"

typedef struct mv_twin {
    mv_work *work; /* its device is the chip */
    const mv_device_info *info;
    const mv_value *given; /* the config's `twin` */
    GArray *readings;      /* rows of floats: voltages, then currents */
    GArray *file;          /* the bytes of the latest fit */
    struct {
        uint64_t rounds;   /* fits */
        uint64_t surveyed; /* points of Sobol's sequence */
        uint64_t fitted;   /* the readings that the latest fit knew */
        double error;      /* RMS in nA, on readings that the twin had not seen */
    } at;
    mv_log_file *log;
    mv_config *config;
    mv_device *device; /* simulates the latest fit; NULL before the first */
} mv_twin;

/* These follow the job's slots of the same names, and do nothing without a twin in the config. */
mv_status mv_twin_open(mv_twin *twin, mv_work *work, mv_error *error);
void mv_twin_close(mv_twin *twin);
mv_status mv_twin_attach(mv_twin *twin, mv_error *error);
void mv_twin_transfer(mv_twin *twin, mv_state *state);
mv_status mv_twin_begin(mv_twin *twin, mv_error *error);
mv_status mv_twin_flush(mv_twin *twin, bool durable, mv_error *error);

bool mv_twin_is_new(const mv_twin *twin);

/* Measures so many more points, spread over all the chip's ranges. From the first on, the twin
 * keeps every usable reading of the chip. */
mv_status mv_twin_survey(mv_twin *twin, size_t points, mv_error *error);

/* Parks the chip, fits the twin to the readings so far, and replaces `device` (refit.c). `focus` is
 * NULL, or voltages near which it should be truest, with NaN where any will do. */
mv_status mv_twin_refit(mv_twin *twin, const double *focus, mv_error *error);
/* Has `device` simulate `file`, which it writes to the folder. */
mv_status mv_twin_load(mv_twin *twin, mv_error *error);

/* The twin's RMS error on some of the readings; NaN if there are none. */
mv_status mv_twin_error(mv_twin *twin, size_t first, size_t count, double *nanoamperes,
                        mv_error *error);

/* Adds a row to twin.csv: the error on the readings since the fit, and an accuracy on the chip. */
mv_status mv_twin_log(mv_twin *twin, double accuracy, mv_error *error);

/* Sets a result's `twin`. It takes `predicted`, the twin's own figures of the solution, or NULL. */
void mv_twin_describe(const mv_twin *twin, json_t *predicted, json_t *result);
void mv_twin_summarise(const json_t *result, GString *text);

#define MV_TWIN_FILE "surrogate.safetensors"

#endif
