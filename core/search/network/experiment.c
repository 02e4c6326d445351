#include "core/search/network/experiment.h"

#include "core/network/nodes.h"
#include "core/runtime/plugin/runtime.h"

/* For its outputs, and its line of predictions.csv. */
enum { BYTES_A_ROW = 300 };

static const mv_joint_criterion_extension *joint_of(const mv_instance *criterion) {
    return mv_plugin_extension(criterion->plugin, MV_JOINT_CRITERION_EXTENSION);
}

static const mv_criterion_gradient_extension *gradient_of(const mv_instance *criterion) {
    return mv_plugin_extension(criterion->plugin, MV_CRITERION_GRADIENT_EXTENSION);
}

static mv_status open_task_and_criterion(mv_network_experiment *self, mv_error *error) {
    const mv_value *section = mv_config_get(self->config, "task"),
                   *choice = mv_config_get(self->config, "criterion");
    const mv_setup setup = {.size = sizeof setup, .seed = self->seed};
    if (!section || mv_task_stages(section) > 1) {
        return mv_fail_at(
            error, section ? section : mv_config_get(self->config, "network"),
            "a network needs one task, such as 'task: {kind: table, file: data.csv}'");
    }
    mv_wanted_targets wanted = MV_TARGETS_AS_FOUND;
    if (choice && !mv_tree_marked(choice, MV_MARK_DEFAULT)) {
        MV_TRY(mv_instance_create(self->runtime, MV_CRITERION, choice, &setup, &self->criterion,
                                  error));
        const mv_targets taken = mv_criterion_of(self->criterion)->targets;
        wanted = taken == MV_UNSTATED_TARGETS                         ? wanted
                 : taken == MV_TWO_CLASSES                            ? MV_TARGETS_CLASSES
                 : strcmp(mv_get_text(section, "kind"), "table") == 0 ? MV_TARGETS_VALUES
                                                                      : wanted;
    }
    const mv_value *samples = mv_get(section, "samples");
    MV_TRY(
        mv_task_check_memory(section, samples ? (size_t)samples->integer : 0, BYTES_A_ROW, error));
    MV_TRY(mv_task_new_for_network(self->runtime, section, wanted, &self->task, error));
    MV_TRY(mv_task_check_memory(section, mv_task_rows(self->task),
                                BYTES_A_ROW + self->task->input_count * sizeof(float), error));
    if (!self->task->train.targets) {
        return mv_fail_at(error, section,
                          "a network learns one set of targets, not every labelling");
    }
    MV_TRY(self->criterion ? MV_OK
                           : mv_instance_open(self->runtime, MV_CRITERION,
                                              self->task->classes ? "cross_entropy" : "mse", &setup,
                                              &self->criterion, error));
    self->direction = mv_criterion_of(self->criterion)->direction;
    return MV_OK;
}

static mv_status check_read_out(const mv_network_experiment *self, mv_error *error) {
    const mv_task *task = self->task;
    const mv_value *layers = mv_config_get(self->config, "network");
    const size_t width = mv_network_width(self->network),
                 wanted = task->classes ? task->classes : task->target_count;
    if (width == wanted || (task->two_classes && width == 1)) {
        return MV_OK;
    }
    return mv_fail_at(
        error, layers->items[layers->count - 1],
        "layer %zu (%s), the last, gives %zu signal%s, but the task's %zu %s need%s %zu%s",
        layers->count - 1, mv_get_text(layers->items[layers->count - 1], "layer"), width,
        width > 1 ? "s" : "", wanted,
        task->classes ? "classes"
        : wanted > 1  ? "targets"
                      : "target",
        wanted > 1 ? "" : "s", task->two_classes ? 1 : wanted,
        task->classes > 2 && width == 1 ? "; if they are numbers to fit, set criterion to mse"
                                        : "");
}

mv_status mv_network_experiment_place(mv_network_experiment *self, mv_error *error) {
    const mv_value *first = mv_config_get(self->config, "network")->items[0];
    const mv_nodes *nodes =
        strcmp(mv_get_text(first, "layer"), "dnpu") == 0 ? self->network->layers->state : NULL;
    for (size_t i = 0; nodes && i < self->task->input_count; i++) {
        const mv_range reach = self->network->ranges[nodes->electrodes[i % nodes->input_count]];
        MV_TRY(mv_task_apply_volts(self->task, i, reach, error));
    }
    return MV_OK;
}

mv_status mv_network_experiment_open(mv_runtime *runtime, const mv_config *config,
                                     mv_network_experiment *self, mv_error *error) {
    *self = (mv_network_experiment){.runtime = runtime,
                                    .config = config,
                                    .seed = (uint64_t)mv_config_get(config, "seed")->integer};
    MV_TRY(mv_device_open(runtime, config, &self->device, error));
    MV_TRY(open_task_and_criterion(self, error));
    const mv_task *task = self->task;
    MV_TRY(mv_network_new(
        config, self->device,
        (mv_row_shape){task->height ? 1 : task->input_count, task->height, task->width},
        &self->network, error));
    MV_TRY(mv_network_experiment_place(self, error));
    return check_read_out(self, error);
}

void mv_network_experiment_close(mv_network_experiment *self) {
    mv_network_free(self->network);
    mv_instance_close(self->criterion);
    mv_task_free(self->task);
    mv_device_free(self->device);
    mv_buffer_clear(&self->scratch);
}

mv_status mv_network_experiment_check_gradient(const mv_network_experiment *self, mv_error *error) {
    return joint_of(self->criterion) || gradient_of(self->criterion)
               ? MV_OK
               : mv_fail_at(
                     error, mv_config_get(self->config, "criterion"),
                     "a network is trained by gradient descent, and the criterion '%s' has no "
                     "gradient; leave the key out for cross_entropy or mse",
                     self->criterion->plugin->name);
}

bool mv_network_score_reads_controls(const mv_network_experiment *self) {
    return !joint_of(self->criterion);
}

/* Copies the controls among the network's values to `flat`, or back if `values` is given. */
static void exchange_controls(const mv_network *network, double *flat, float *values,
                              double factor) {
    for (size_t k = 0; k < network->parameters->len; k++) {
        const mv_parameter *each = &g_array_index(network->parameters, mv_parameter, k);
        for (size_t i = each->offset; each->role == MV_ON_CHIP && i < each->offset + each->count;
             i++, flat++) {
            if (values) {
                values[i] += (float)(factor * *flat);
            } else {
                *flat = network->values[i];
            }
        }
    }
}

/* Any other criterion sees one output at a time: against its own column of values, or its own class
 * against the rest. The scores are averaged. */
static mv_status score_apart(mv_network_experiment *self, size_t count, const double *outputs,
                             const double *targets, double *score, double *by_outputs,
                             float *by_controls, mv_error *error) {
    const size_t width = mv_network_width(self->network),
                 controls = self->network->counts[MV_ON_CHIP];
    MV_TRY(mv_buffer_reserve(&self->scratch, 3 * count + 2 * controls, sizeof(double), error));
    double *column = self->scratch.data, *wanted = column + count, *volts = wanted + count,
           *slopes = volts + controls;
    const mv_score_batch batch = {sizeof batch, 1, count, controls, column, wanted, volts};
    exchange_controls(self->network, volts, NULL, 0);
    *score = 0;
    for (size_t output = 0; output < width; output++) {
        for (size_t i = 0; i < count; i++) {
            column[i] = outputs[i * width + output];
            wanted[i] = !self->task->classes ? targets[i * width + output]
                        : width == 1         ? targets[i]
                                             : targets[i] == (double)output;
        }
        double own;
        MV_TRY_SLOT(
            self->criterion, error,
            mv_criterion_of(self->criterion)->score(self->criterion->self, &batch, &own, error));
        *score += own / (double)width;
        if (by_outputs) {
            memset(slopes, 0, (count + controls) * sizeof *slopes);
            MV_TRY_SLOT(
                self->criterion, error,
                gradient_of(self->criterion)
                    ->gradient(self->criterion->self, &batch, slopes, slopes + count, error));
            for (size_t i = 0; i < count; i++) {
                by_outputs[i * width + output] = slopes[i] / (double)width;
            }
            exchange_controls(self->network, slopes + count, by_controls, 1 / (double)width);
        }
    }
    return MV_OK;
}

mv_status mv_network_score(mv_network_experiment *self, size_t count, const double *outputs,
                           const double *targets, double *score, double *by_outputs,
                           float *by_controls, mv_error *error) {
    if (!joint_of(self->criterion)) {
        return score_apart(self, count, outputs, targets, score, by_outputs, by_controls, error);
    }
    const mv_joint_batch batch = {sizeof batch,        count,   mv_network_width(self->network),
                                  self->task->classes, outputs, targets};
    MV_TRY(by_outputs
               ? MV_OK
               : mv_buffer_reserve(&self->scratch, count, batch.width * sizeof(double), error));
    double *slopes = memset(by_outputs ? by_outputs : self->scratch.data, 0,
                            count * batch.width * sizeof(double));
    MV_TRY_SLOT(
        self->criterion, error,
        joint_of(self->criterion)->score(self->criterion->self, &batch, score, slopes, error));
    return MV_OK;
}
