/* The device as the core's jobs use it: genomes and points, the cache, and the journal. */
#ifndef MV_DEVICE_DEVICE_H
#define MV_DEVICE_DEVICE_H

#include "core/runtime/config/config.h"
#include "core/runtime/folder/json.h"
#include <matevo/device.h>
#include <matevo/layers.h>
#include <matevo/state.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_device, mv_device_free)

typedef enum mv_device_use {
    MV_DEVICE_AS_CONFIGURED, /* what mv_device_open does */
    MV_DEVICE_ON_EVERY_RANK, /* no rank serves: each evaluates on its own local backend */
    MV_DEVICE_MODEL_ONLY     /* the model on the default backend, whatever the config names */
} mv_device_use;

mv_status mv_device_open_for(mv_runtime *runtime, const mv_config *config, mv_device_use use,
                             mv_device **device, mv_error *error);

/* Sets in `record`, a copy of the config for config.yaml, what the device took from elsewhere. */
void mv_device_record(const mv_device *device, mv_config *record);

/* Sets `outside_model_ranges` in a result, if the config takes the model beyond its own ranges. */
void mv_device_describe_misuse(const mv_device *device, json_t *result);

const mv_instance *mv_device_model(const mv_device *device); /* NULL on hardware */
const mv_instance *mv_device_backend(const mv_device *device);
struct mv_rig *mv_device_rig(const mv_device *device); /* NULL in simulation */
bool mv_device_is_noisy(const mv_device *device);

/* The layout that `device.inputs` gives, or why it is impossible. */
mv_status mv_device_layout(mv_device *device, mv_layout *layout, mv_error *error);

/* Whether that is `best`. */
bool mv_device_chooses_inputs(const mv_device *device);

/* Every choice of so many inputs, each in ascending order, among the electrodes that are not
 * pinned. `*layouts` is the device's, until this is called again. */
mv_status mv_device_layouts(mv_device *device, size_t inputs, size_t most,
                            const mv_layout **layouts, size_t *count, mv_error *error);

/* Volts: `device.resolution`, or 0. */
double mv_device_resolution(const mv_device *device);

/* How many readings of each point are scored: 1, unless plateaus are not averaged. */
size_t mv_device_samples_per_point(const mv_device *device);

enum {
    MV_REQUEST_FRESH = 1,    /* pass the cache by */
    MV_REQUEST_IN_ORDER = 2, /* otherwise hardware takes each genome's points in a random order */
    MV_REQUEST_PATIENT = 4,  /* hardware waits longer than it is thought to need */
    MV_REQUEST_ASIDE =
        8 /* asks the model itself, past the backend: without noise, and not counted */
};

typedef struct mv_request {
    mv_batch batch; /* its first_evaluation and `seed` key the noise and the order */
    uint64_t seed;
    uint32_t kind;    /* MV_REQUEST_ flags */
    double *currents; /* rows x readouts */
    double *samples;  /* NULL, or rows x samples_per_point x readouts, if that is above 1 */
    /* NULL, or rows x readouts x electrodes derivatives of the currents by the voltages, in nA/V;
     * 0 where a current is clipped. Needs mv_device_has_slopes, and passes the cache by. Each
     * read-out costs about one more forward pass. */
    float *slopes;
} mv_request;

/* Has the backend's threads do the core's own arithmetic: `work` gets spans of `grain` items, the
 * last perhaps shorter, that cover `total`. A span should be worth some tens of microseconds. */
typedef void mv_span_work(void *context, size_t first, size_t count);
void mv_device_share(const mv_device *device, size_t total, size_t grain, mv_span_work *work,
                     void *context);

/* Whether the backend takes a whole pass of a network. Adds the device's noise and clipping to it.
 */
bool mv_device_accepts_layers(const mv_device *device, mv_layers_pass *pass);
mv_status mv_device_forward_layers(mv_device *device, const mv_layers_pass *pass,
                                   const float *inputs, float *outputs, mv_error *error);
mv_status mv_device_backward_layers(mv_device *device, const mv_layers_pass *pass,
                                    const float *by_outputs, float *gradient, mv_error *error);

/* The range that currents are clipped to, which is endless if they are not. */
static inline mv_range mv_current_range(const mv_device_info *info) {
    return info->clipping ? *info->clipping : (mv_range){-INFINITY, INFINITY};
}

/* Whether it simulates a model with a gradient, of either kind. */
bool mv_device_has_slopes(const mv_device *device);

/* A request for a table of voltages, rows x electrodes, in their order. */
mv_request mv_device_request(const mv_device *device, size_t rows, const double *volts,
                             double *currents);

/* Neighbouring requests with the same points reach a simulation backend as one batch. */
mv_status mv_device_evaluate(mv_device *device, const mv_request *requests, size_t count,
                             mv_error *error);

/* Past `deadline`, a time of g_get_monotonic_time, hardware finishes the point in hand, parks and
 * gives MV_STOPPED. INT64_MAX lifts the limit. A simulation takes no notice. */
void mv_device_limit_time(mv_device *device, int64_t deadline);

/* Empties the cache and gives it to requests whose `inputs` is this very pointer. It stays off on
 * a noisy device. */
void mv_device_cache(mv_device *device, const mv_instance *hasher, const double *inputs,
                     size_t points, size_t controls);

typedef struct mv_device_counts {
    uint64_t
        measurements;    /* points measured or recalled, on hardware also by a batch that failed */
    uint64_t cache_hits; /* genomes that did not */
} mv_device_counts;

mv_device_counts mv_device_count(const mv_device *device);

/* Parks hardware until the next request, and keeps hold of its instruments. */
mv_status mv_device_pause(mv_device *device, mv_error *error);

/* Has every request shown to `listener` once it is answered, unless it is aside. */
typedef void mv_device_listener(void *owner, const mv_request *request);
void mv_device_listen(mv_device *device, mv_device_listener *listener, void *owner);

/* Replaces the noise of a simulation that has no cache. */
void mv_device_set_noise(mv_device *device, double nanoamperes);

/* On hardware, keeps every reading in the folder's measurements.sqlite. Call it after claiming the
 * folder, and before restoring a checkpoint. */
mv_status mv_device_keep_journal(mv_device *device, const char *folder, mv_error *error);
/* The counts, the noise of mv_device_measure and the place in the journal. */
void mv_device_transfer(mv_device *device, mv_state *state);

#endif
