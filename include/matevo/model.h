/* Models: voltages to currents, in simulation. */
#ifndef MATEVO_MODEL_H
#define MATEVO_MODEL_H

#include <matevo/batch.h>
#include <matevo/plugin.h>

MV_BEGIN_DECLS

#define MV_MAX_ELECTRODES 1024
#define MV_MAX_READOUTS 1024

typedef struct mv_range {
    double low, high;
} mv_range;

/* The caller zeroes it and sets `size`. The arrays belong to whoever filled it in, and last as long
 * as its instance. */
typedef struct mv_device_info {
    size_t size;
    size_t electrodes, readouts;
    const mv_range *ranges;   /* volts, one an electrode; NULL for hardware */
    const mv_range *clipping; /* nA, one for all read-outs; NULL for none */
    double noise_std;         /* nA of Gaussian noise for the core to add */
    bool noisy;               /* readings differ from call to call for some other reason */
} mv_device_info;

typedef struct mv_model_ops {
    size_t size;
    void (*describe)(void *self, mv_device_info *info);
    /* Optional: the bytes of scratch memory that one thread's `evaluate` needs, for any count. */
    size_t (*workspace_size)(void *self);
    /* Writes count x readouts currents for the rows from `first`, without noise or clipping: the
     * core applies both. Called from many threads at once, each with its own 64-byte aligned
     * workspace. A row's result must not depend on the other rows, `first` or `count`. */
    mv_status (*evaluate)(void *self, const mv_batch *batch, size_t first, size_t count,
                          void *workspace, double *currents, mv_error *error);
} mv_model_ops;

static inline const mv_model_ops *mv_model_of(const mv_instance *model) {
    return (const mv_model_ops *)model->plugin->ops;
}

#define MV_MODEL_GRADIENT_EXTENSION "model-gradient/1"

typedef struct mv_model_gradient_extension {
    /* `weights` is rows x readouts. For each genome, writes the derivative of the weighted sum of
     * its currents by each control: genomes x control_count. */
    mv_status (*pull_back)(void *self, const mv_batch *batch, const double *weights,
                           double *gradients, mv_error *error);
} mv_model_gradient_extension;

/* A gradient that backends can divide among threads and ranks, for networks of devices. */
#define MV_MODEL_JACOBIAN_EXTENSION "model-jacobian/1"

typedef struct mv_model_jacobian_extension {
    /* Called before `differentiate`, perhaps more than once. Gives the bytes of scratch memory that
     * one thread needs, for any count. */
    mv_status (*prepare)(void *self, size_t *workspace_size, mv_error *error);
    /* As `evaluate`, and also writes each current's derivative by each electrode's voltage:
     * count x readouts x electrodes slopes, in nA/V. */
    mv_status (*differentiate)(void *self, const mv_batch *batch, size_t first, size_t count,
                               void *workspace, double *currents, float *slopes, mv_error *error);
} mv_model_jacobian_extension;

MV_END_DECLS

#endif
