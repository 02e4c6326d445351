#include "core/jobs/network/network_run.h"

#include "core/search/defaults.h"
#include "core/search/surroundings.h"

static mv_status check_goals(const mv_network_run *self, mv_error *error) {
    const mv_config *config = self->work.config;
    const mv_task *task = self->experiment.task;
    const bool one = mv_network_width(self->experiment.network) == 1;
    const struct {
        const char *key;
        bool possible;
        const char *cause;
    } keys[] = {{"stop.correlation", one, "needs one output"},
                {"stop.gap", one && task->two_classes, "needs two classes and one output"},
                {"stop.accuracy", task->classes > 0, "needs classes"},
                {"robust", false, "is for one device; model.noise_std hardens a network"},
                {"start", false, "is for one device"},
                {"optimizer", mv_is_left_out(config, "optimizer"),
                 "is for one device; a network has descent"},
                {"device.inputs", !mv_device_chooses_inputs(self->work.device),
                 "may be 'best' only for one device"},
                {"stop.evaluations", false, "counts genomes; a network has stop.epochs"}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!keys[i].possible && mv_config_get(config, keys[i].key)) {
            return mv_fail_at(error, mv_config_get(config, keys[i].key), "%s %s", keys[i].key,
                              keys[i].cause);
        }
    }
    const mv_value *repeats = mv_config_get(config, "repeats");
    return repeats->integer == 1
               ? MV_OK
               : mv_fail_at(
                     error, repeats,
                     "a network has no repeats; set descent.starts, or run it with other seeds");
}

mv_status mv_network_run_open(mv_work *work, mv_error *error) {
    mv_network_run *self = (mv_network_run *)work;
    mv_solution_init(&self->solution, 0, 0);
    MV_TRY(mv_network_experiment_open(work->runtime, work->config, &self->experiment, error));
    work->device = self->experiment.device;
    mv_work_take_budgets(work);
    self->plan = mv_descent_plan_read(&self->experiment);
    self->required = mv_requirements_read(work->config, self->experiment.direction);
    self->values = g_new0(float, self->experiment.network->count + 1);
    MV_TRY(mv_network_experiment_check_gradient(&self->experiment, error));
    return check_goals(self, error);
}

void mv_network_run_close(mv_work *work) {
    mv_network_run *self = (mv_network_run *)work;
    g_clear_pointer(&self->history, mv_log_file_free);
    g_free(self->values);
    mv_solution_clear(&self->solution);
    mv_network_experiment_close(&self->experiment);
}

void mv_network_run_record(const mv_work *work, mv_config *record) {
    const mv_network_run *self = (const mv_network_run *)work;
    const mv_value *criterion = mv_config_get(work->config, "criterion");
    mv_tree *tree = mv_config_tree(record);
    mv_config_add_section(record, "descent", &(mv_error){0});
    mv_config_set(record, "descent.epochs", mv_tree_int(tree, (int64_t)self->plan.epochs));
    mv_config_set(record, "descent.batch_size",
                  mv_tree_int(tree, (int64_t)MAX(self->plan.batch_size, 2)));
    mv_config_set(record, "descent.learning_rate", mv_tree_real(tree, self->plan.rate));
    mv_config_set(record, "descent.starts", mv_tree_int(tree, (int64_t)self->plan.starts));
    if (!criterion ||
        mv_tree_marked(criterion, MV_MARK_DEFAULT)) { /* it follows from the targets, each time */
        mv_config_set(record, "criterion", NULL);
    }
    mv_config_set(record, "optimizer", NULL);
    if (mv_config_get(record, "task.block") == NULL && self->experiment.task->block > 1) {
        mv_config_set(record, "task.block",
                      mv_tree_int(tree, (int64_t)self->experiment.task->block));
    }
}

mv_status mv_network_run_attach(mv_network_run *self, const char *header, mv_error *error) {
    g_autofree char *path = mv_folder_file(self->work.folder, "history.csv");
    self->history = mv_log_file_new(path);
    return mv_log_file_append(self->history, header, strlen(header), error);
}

mv_status mv_network_run_flush(mv_work *work, bool durable, mv_error *error) {
    return mv_log_file_flush(((mv_network_run *)work)->history, durable, error);
}

void mv_network_run_transfer(mv_network_run *self, mv_state *state) {
    mv_device_transfer(self->work.device, state);
    mv_log_file_transfer(self->history, state);
    mv_solution_transfer(&self->solution, MV_SEARCH_STATE, state);
    MV_STATE_FIELD(state, self->claims);
    MV_STATE_ARRAY(state, self->values, self->experiment.network->count);
}

bool mv_network_run_met(const mv_network_run *self) {
    return mv_requirements_any(&self->required) &&
           mv_requirements_met(&self->required, &self->solution.confirmed);
}

void mv_network_run_load(mv_network_run *self) {
    mv_network *network = self->experiment.network;
    network->values = memcpy(network->storage, self->values, network->count * sizeof(float));
}

void mv_network_run_keep(mv_network_run *self) {
    memcpy(self->values, self->experiment.network->values,
           self->experiment.network->count * sizeof(float));
}

static mv_status write_map(mv_network_run *self, mv_error *error) {
    const mv_task *task = self->experiment.task;
    if (task->input_count != 2 || mv_network_width(self->experiment.network) > 1 ||
        !mv_device_model(self->work.device)) {
        return MV_OK;
    }
    g_auto(mv_network_reader) reader;
    mv_network_reader_of(&reader, &self->experiment, self->solution.quality.threshold, "map", 0);
    reader.pass.kind = MV_REQUEST_ASIDE;
    g_autoptr(json_t) axes = json_pack("[{so} {so}]", "name", mv_json_text(task->names[0]), "name",
                                       mv_json_text(task->names[1]));
    return mv_decision_map_write(&reader.base, task, MV_DECISION_MAP_SIDE, axes, task->spans,
                                 self->work.folder, error);
}

mv_status mv_network_run_publish(mv_network_run *self, const char *stop_reason, json_t *result,
                                 mv_error *error) {
    const mv_solution *solution = &self->solution;
    mv_network_run_load(self);
    json_object_set_new(result, "mode", json_string("network"));
    json_object_set_new(result, "best", mv_network_solution_describe(&self->experiment, solution));
    if (mv_device_is_noisy(self->work.device) && mv_requirements_any(&self->required)) {
        const bool open = solution->verdict.answer == MV_UNDECIDED;
        json_object_set_new(result, "confirmed",
                            open ? json_null() : json_boolean(mv_network_run_met(self)));
    }
    MV_TRY(mv_network_publish(&self->experiment, solution, mv_folder_path(self->work.folder),
                              result, error));
    if (!solution->found) {
        return MV_OK;
    }
    g_autofree char *path = mv_folder_file(self->work.folder, MV_PARAMETERS_FILE);
    MV_TRY(mv_network_save(self->experiment.network, path, error));
    return stop_reason && !mv_stop_reason_is_early(stop_reason) ? write_map(self, error) : MV_OK;
}

void mv_network_run_summarise(const mv_network_run *self, const json_t *result, GString *text) {
    const mv_network *network = self->experiment.network;
    const mv_task *task = self->experiment.task;
    const mv_solution *solution = &self->solution;
    g_string_append_printf(text,
                           task->classes ? "  the targets are %zu classes"
                                         : "  the targets are values to fit, %zu a row",
                           task->classes ? task->classes : task->target_count);
    g_string_append_printf(text,
                           "; the criterion is %s\n  %zu parameters on the chip and %zu digital "
                           "ones; %zu device evaluations a row\n",
                           self->experiment.criterion->plugin->name, network->counts[MV_ON_CHIP],
                           network->counts[MV_DIGITAL], network->evaluations);
    if (!solution->found) {
        g_string_append(text, "\nThere is no result yet: no network has been measured.\n");
        return;
    }
    g_string_append_printf(text, "\nBest: %s %.4g\n", self->experiment.criterion->plugin->name,
                           solution->fitness);
    mv_figures_summarise(solution->shares, "", text);
    const json_t *each = json_object_get(result, "target_rmse");
    for (size_t i = 0; i < json_array_size(each); i++) {
        g_string_append_printf(text, "    of '%s' alone, on the last of those: %.4g\n",
                               task->names[task->input_count + i], mv_real_in(each, i));
    }
    if (solution->concluded && solution->readings->len == 0) {
        g_string_append(text,
                        "  these are of a sample of each share, for lack of time or readings\n");
    }
    if (!isnan(solution->quality.threshold.level)) {
        g_string_append_printf(text, "Class %s is %s %.4g\n", task->words ? task->words[1] : "1",
                               solution->quality.threshold.inverted ? "below" : "above",
                               solution->quality.threshold.level);
    }
    mv_confirmation_summarise(json_object_get(result, "confirmed"), &solution->verdict, text);
}
