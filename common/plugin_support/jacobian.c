#include "common/plugin_support/jacobian.h"

#include <glib.h>
#include <matevo/batch_plan.h>

enum { PULLED_ROWS = 256, WORKSPACE_ALIGNMENT = 64 };

static mv_status differentiate_here(const mv_instance *model, const mv_batch *batch,
                                    double *currents, float *slopes, mv_error *error) {
    size_t bytes = 0;
    MV_TRY(mv_model_jacobian(model)->prepare(model->self, &bytes, error));
    const size_t lines = mv_divide_up(MAX(bytes, 1), WORKSPACE_ALIGNMENT);
    void *workspace = aligned_alloc(WORKSPACE_ALIGNMENT, lines * WORKSPACE_ALIGNMENT);
    if (!workspace) {
        return mv_fail_memory(error);
    }
    const mv_status status = mv_model_jacobian(model)->differentiate(
        model->self, batch, 0, mv_batch_rows(batch), workspace, currents, slopes, error);
    free(workspace);
    return status;
}

/* Each row becomes a genome whose controls are all the electrodes, and each read-out in turn has
 * the weight 1. */
static mv_status pull_back_slopes(const mv_instance *model, const mv_batch *batch, float *slopes,
                                  mv_error *error) {
    const mv_model_gradient_extension *gradient =
        mv_plugin_extension(model->plugin, MV_MODEL_GRADIENT_EXTENSION);
    mv_device_info info = {.size = sizeof info};
    mv_model_of(model)->describe(model->self, &info);
    const size_t electrodes = info.electrodes, readouts = info.readouts;
    g_autofree size_t *in_order = g_new(size_t, electrodes);
    g_autofree double *volts = g_new(double, electrodes *PULLED_ROWS);
    g_autofree double *pulled = g_new(double, electrodes *PULLED_ROWS);
    g_autofree double *weights = g_new(double, readouts *PULLED_ROWS);
    for (size_t i = 0; i < electrodes; i++) {
        in_order[i] = i;
    }
    mv_batch table = {.size = sizeof table,
                      .layout = {.control_count = electrodes, .controls = in_order},
                      .points = 1,
                      .controls = volts};
    for (size_t first = 0; first < mv_batch_rows(batch); first += PULLED_ROWS) {
        table.genomes = MIN(mv_batch_rows(batch) - first, PULLED_ROWS);
        for (size_t row = 0; row < table.genomes; row++) {
            mv_batch_row(batch, first + row, volts + row * electrodes);
        }
        for (size_t readout = 0; readout < readouts; readout++) {
            for (size_t i = 0; i < table.genomes * readouts; i++) {
                weights[i] = i % readouts == readout;
            }
            MV_TRY(gradient->pull_back(model->self, &table, weights, pulled, error));
            for (size_t i = 0; i < table.genomes * electrodes; i++) {
                const size_t row = first + i / electrodes;
                slopes[(row * readouts + readout) * electrodes + i % electrodes] = (float)pulled[i];
            }
        }
    }
    return MV_OK;
}

mv_status mv_backend_differentiate(const mv_instance *backend, const mv_instance *model,
                                   const mv_batch *batch, double *currents, float *slopes,
                                   mv_error *error) {
    const mv_backend_jacobian_extension *together =
        mv_plugin_extension(backend->plugin, MV_BACKEND_JACOBIAN_EXTENSION);
    if (together && mv_model_jacobian(model)) {
        return together->differentiate(backend->self, batch, currents, slopes, error);
    }
    MV_TRY(mv_model_jacobian(model) ? differentiate_here(model, batch, currents, slopes, error)
                                    : pull_back_slopes(model, batch, slopes, error));
    return mv_backend_of(backend)->evaluate(backend->self, batch, currents, error);
}
