/* Hardware backends: the table behind MV_HARDWARE_EXTENSION.
 *
 * A backend only moves samples to and from its instruments. The core's guard checks the limits,
 * makes the ramps, keeps time, retries and parks. Every slot but `period` is called in the guard's
 * own process, in the order identify, then any number of (connect, read_back, play..., disconnect).
 *
 * No slot may wait without a time limit, and only `play` may move an output. After MV_FAILED the
 * guard disconnects and tries again; after MV_BAD_INPUT it gives up and parks. */
#ifndef MATEVO_HARDWARE_H
#define MATEVO_HARDWARE_H

#include <matevo/backend.h>

MV_BEGIN_DECLS

typedef struct mv_connection {
    size_t size;
    size_t electrodes;      /* if `describe` gave 0, as many as the config has ranges */
    const mv_range *ranges; /* volts, one an electrode */
    bool outputs_only;      /* nothing will be read, so a broken meter must not be in the way */
    double period;          /* a clocked backend writes the period that its clock really has */
    /* With `outputs_only`, one flag an electrode. A backend that reaches only some of its sources
     * may set the others' flags and succeed; it then ignores those electrodes, and the rest park.
     */
    bool *unreachable;
    /* Where the guard takes each output to be, or NaN. `connect` may set an output to where it is.
     */
    const double *volts;
    /* One a read-out: the reading past which the guard ends the run, for choosing a range. */
    const double *largest_readings;
    bool
        disturbed; /* a `connect` that fails sets this if outputs have moved, to have them parked */
} mv_connection;

#define MV_PLAYED_UNKNOWN SIZE_MAX

typedef struct mv_samples {
    size_t size;
    size_t count;        /* always 1 without a clock */
    double period;       /* seconds between samples; the guard has waited before the first */
    const double *volts; /* count x electrodes */
    const bool *read;    /* one a sample: whether to read once it is applied */
    /* To fill in: marked samples x readouts, before `device.amplification`. An overload is an
     * infinity, which ends the run; NaN has the point tried again. */
    double *readings;
    /* A backend that fails writes how many samples went out, if it knows. */
    size_t played;
    bool in_compliance; /* set it, and fail, if a source limits its current: the run then ends */
} mv_samples;

typedef struct mv_hardware_extension {
    /* Optional. The seconds between the samples of an instrument that plays them on its own clock.
     * Without this slot, or if it gives 0, samples arrive one at a time, each when it is due. */
    double (*period)(void *self);
    /* Optional. Names each instrument, such as by its address, in a list that ends with NULL and
     * belongs to the backend. The guard locks the names; the default is the plugin's name. */
    mv_status (*identify)(void *self, const char *const **names, mv_error *error);
    /* Optional. Must not reset the instruments. */
    mv_status (*connect)(void *self, mv_connection *connection, mv_error *error);
    /* Optional. Writes the present voltage of each electrode that can report it; the others stay
     * NaN. */
    mv_status (*read_back)(void *self, double *volts, mv_error *error);
    /* Returns once the instruments have applied the last sample, which they go on holding. A sample
     * may repeat the one before. */
    mv_status (*play)(void *self, mv_samples *samples, mv_error *error);
    /* Optional. Leaves the outputs as they are. Also follows a `connect` that failed. */
    void (*disconnect)(void *self);
} mv_hardware_extension;

/* Optional, for a backend that knows how much current it can show. */
#define MV_REACH_EXTENSION "reach/1"

typedef struct mv_reach_extension {
    /* Lowers `reading` to where the read-out's meter saturates, before `device.amplification`, and
     * `current` to the nA at which compliance holds it. Both start infinite. It touches no
     * instrument, and is called before `connect`, in any process, and after each. */
    void (*reach)(void *self, size_t readout, double *reading, double *current);
} mv_reach_extension;

MV_END_DECLS

#endif
