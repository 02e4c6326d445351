/* Currents with their slopes, from any model with a gradient on any simulation backend. */
#ifndef MV_PLUGIN_SUPPORT_JACOBIAN_H
#define MV_PLUGIN_SUPPORT_JACOBIAN_H

#include <matevo/backend.h>

static inline const mv_model_jacobian_extension *mv_model_jacobian(const mv_instance *model) {
    return mv_plugin_extension(model->plugin, MV_MODEL_JACOBIAN_EXTENSION);
}

/* As mv_backend_jacobian_extension.differentiate, for a model with either kind of gradient. Unless
 * both have the Jacobian, the backend gives the currents, and the model the slopes on this thread.
 */
mv_status mv_backend_differentiate(const mv_instance *backend, const mv_instance *model,
                                   const mv_batch *batch, double *currents, float *slopes,
                                   mv_error *error);

#endif
