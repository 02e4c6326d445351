#include "core/search/gradient.h"

#include "common/plugin_support/jacobian.h"

static const mv_criterion_gradient_extension *criterion_gradient(const mv_experiment *experiment) {
    return mv_plugin_extension(experiment->criterion->plugin, MV_CRITERION_GRADIENT_EXTENSION);
}

static const mv_model_gradient_extension *model_gradient(const mv_instance *model) {
    return mv_plugin_extension(model->plugin, MV_MODEL_GRADIENT_EXTENSION);
}

bool mv_has_gradients(const mv_experiment *experiment) {
    return mv_device_has_slopes(experiment->device) && criterion_gradient(experiment);
}

/* Slopes take a backward pass for each read-out; pulling back takes one, but repeats the forward.
 */
mv_status mv_trial_want_gradients(mv_trial *trial, const mv_experiment *experiment,
                                  mv_error *error) {
    const mv_instance *model = mv_device_model(experiment->device);
    const mv_device_info *info = experiment->info;
    if (mv_model_jacobian(model) && (info->readouts <= 2 || !model_gradient(model))) {
        MV_TRY(mv_buffer_reserve(&trial->slopes, mv_batch_rows(&trial->request.batch),
                                 info->readouts * info->electrodes * sizeof(float), error));
        trial->request.slopes = trial->slopes.data;
    }
    return MV_OK;
}

static mv_status pull_back(const mv_request *request, const mv_experiment *experiment,
                           const double *weights, double *gradients, mv_error *error) {
    const mv_batch *batch = &request->batch;
    if (!request->slopes) {
        const mv_instance *model = mv_device_model(experiment->device);
        return model_gradient(model)->pull_back(model->self, batch, weights, gradients, error);
    }
    const size_t controls = batch->layout.control_count,
                 outputs = batch->points * experiment->info->readouts;
    const float *slopes = request->slopes;
    for (size_t genome = 0; genome < batch->genomes; genome++, gradients += controls) {
        memset(gradients, 0, controls * sizeof *gradients);
        for (size_t output = 0; output < outputs;
             output++, weights++, slopes += experiment->info->electrodes) {
            for (size_t i = 0; i < controls; i++) {
                gradients[i] += *weights * slopes[batch->layout.controls[i]];
            }
        }
    }
    return MV_OK;
}

mv_status mv_trial_gradients(const mv_trial *trial, mv_experiment *experiment, mv_buffer *scratch,
                             double *gradients, mv_error *error) {
    const mv_batch *batch = &trial->request.batch;
    const size_t readouts = experiment->info->readouts, controls = batch->layout.control_count;
    const size_t rows = mv_batch_rows(batch), genes = batch->genomes * controls;
    const size_t repeats = mv_device_samples_per_point(experiment->device); /* all are scored */
    MV_TRY(
        mv_buffer_reserve(scratch, rows * (readouts + repeats) + 2 * genes, sizeof(double), error));
    double *weights = scratch->data, *direct = weights + rows * readouts;
    double *by_outputs = direct + genes, *by_controls = by_outputs + rows * repeats;

    memset(direct, 0, genes * sizeof *direct);
    for (size_t readout = 0; readout < readouts; readout++) {
        mv_score_batch scored;
        MV_TRY(mv_trial_readout(trial, experiment, readout, &scored, error));
        memset(by_outputs, 0, (rows * repeats + genes) * sizeof *by_outputs);
        MV_TRY(
            criterion_gradient(experiment)
                ->gradient(experiment->criterion->self, &scored, by_outputs, by_controls, error));
        for (size_t row = 0; row < rows; row++) {
            double sum = 0;
            for (size_t i = 0; i < repeats; i++) {
                sum += by_outputs[row * repeats + i];
            }
            weights[row * readouts + readout] = trial->usable[row / batch->points] ? sum : 0;
        }
        for (size_t i = 0; i < genes; i++) {
            direct[i] += by_controls[i];
        }
    }
    MV_TRY(pull_back(&trial->request, experiment, weights, gradients, error));
    const double scale = (double)experiment->direction / (double)readouts;
    for (size_t i = 0; i < genes; i++) {
        gradients[i] = trial->usable[i / controls] ? scale * (gradients[i] + direct[i]) : 0;
    }
    return MV_OK;
}
