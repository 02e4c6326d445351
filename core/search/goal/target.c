/* The goal of one solution for the task's own targets. */
#include "core/search/goal/shared.h"

bool mv_target_met(const mv_stage *stage) {
    return mv_search_meets(stage->search, &stage->search->best, &stage->rules->required);
}

void mv_target_columns(const mv_rules *rules, GString *row) {
    g_string_append(row, ",fitness,correlation,gap");
    mv_append_control_names(rules, row);
}

void mv_target_cells(mv_stage *stage, GString *row) {
    const mv_solution *best = &stage->search->best;
    if (stage->cells->len == 0 || stage->cells_revision != stage->search->revision) {
        stage->cells_revision = stage->search->revision;
        g_string_truncate(stage->cells, 0);
        const double figures[] = {best->fitness, best->quality.correlation, best->quality.gap};
        if (best->found) {
            mv_append_cells(stage->cells, figures, G_N_ELEMENTS(figures));
            mv_append_cells(stage->cells, best->controls, best->control_count);
        }
        for (size_t i = 0; !best->found && i < G_N_ELEMENTS(figures) + best->control_count; i++) {
            g_string_append_c(stage->cells, ',');
        }
    }
    g_string_append_len(row, stage->cells->str, (gssize)stage->cells->len);
}

mv_progress mv_target_progress(const mv_stage *stage, char *detail, size_t size) {
    const mv_solution *best = &stage->search->best;
    snprintf(detail, size, best->found ? "best fitness %.4g" : "nothing usable yet", best->fitness);
    return (mv_progress){.unit = "iterations",
                         .done = (double)stage->search->iterations,
                         .total = (double)stage->rules->max_iterations};
}

void mv_target_describe(const mv_stage *stage, json_t *result) {
    const mv_task *task = stage->task;
    const mv_search *search = stage->search;
    const mv_solution *best = mv_stage_best(stage);
    json_object_set_new(result, "best", mv_solution_describe(best, task));
    json_object_set_new(result, "targets", mv_json_reals(task->train.targets, task->train.count));
    const mv_requirements *required = &stage->rules->required;
    if ((search->problem.noisy && mv_requirements_any(required)) || !isnan(required->volts)) {
        const bool met = mv_search_meets(search, best, required);
        const bool open = best->verdict.answer != MV_FAILS &&
                          mv_search_claims(search, best, required) &&
                          !(best->shares[mv_task_judged_share(task)].accuracy < required->accuracy);
        json_object_set_new(result, "confirmed", met || !open ? json_boolean(met) : json_null());
    }
    const mv_archive_extension *archive = mv_search_archive(search);
    if (archive) {
        json_object_set_new(result, "behaviours",
                            json_integer((json_int_t)archive->count(search->optimizer->self)));
    }
}

void mv_target_summarise(const mv_rules *rules, const json_t *result, GString *text) {
    const mv_experiment *experiment = rules->experiment;
    if (json_object_get(result, "behaviours")) {
        g_string_append_printf(text, "\n%zu distinct behaviours were found\n",
                               mv_size_at(result, "behaviours"));
    }
    g_auto(mv_solution) best;
    mv_solution_read(json_object_get(result, "best"), &best);
    if (best.found) {
        mv_solution_summarise(
            &best, experiment,
            experiment->tasks[MIN(mv_size_at(result, "stage"), experiment->stages - 1)], text);
        if (mv_json_at(result, "tolerance")) {
            g_string_append_printf(
                text, "%s errors of %.3g mV on every electrode, in 95%% of draws\n",
                best.shares[MV_TRAINING].accuracy < 1 ? "The points that it gets right tolerate"
                                                      : "It tolerates",
                1e3 * mv_real_at(result, "tolerance.volts"));
        }
        mv_confirmation_summarise(json_object_get(result, "confirmed"), &best.verdict, text);
        if (!isnan(rules->required.volts) && json_is_false(json_object_get(result, "confirmed"))) {
            g_string_append_printf(text,
                                   "It is not shown to be robust to %.3g mV; that takes the rest "
                                   "of the goal, and a yield of about 97%%.\n",
                                   1e3 * rules->required.volts);
        }
    }
}

static bool are_numbers(const double *values, size_t count) {
    bool all = true;
    for (size_t i = 0; i < count; i++) {
        all = all && isfinite(values[i]);
    }
    return all;
}

mv_status mv_target_findings(const mv_experiment *experiment, const char *folder,
                             const json_t *result, GArray *findings, mv_error *error) {
    mv_finding finding = {.stage = mv_size_at(result, "stage")};
    if (!json_is_object(json_object_get(result, "best")) || finding.stage >= experiment->stages) {
        return MV_OK;
    }
    const mv_task *task = experiment->tasks[finding.stage];
    const mv_solution *solution = &finding.solution;
    mv_solution_read(json_object_get(result, "best"), &finding.solution);
    finding.targets = g_memdup2(task->train.targets, task->train.count * sizeof(double));
    g_array_append_val(findings, finding);
    const bool fits = solution->control_count == task->layout.control_count &&
                      solution->output_count == task->train.count * experiment->info->readouts &&
                      are_numbers(solution->controls, solution->control_count) &&
                      are_numbers(solution->outputs, solution->output_count);
    return fits ? MV_OK : mv_fail_findings(folder, "controls and outputs", error);
}

/* With no goal to judge by, success is getting every training point right. A seed that met the goal
 * outranks those that did not, unless there are validation points to choose by. */
mv_standing mv_target_standing(mv_stage *stage) {
    const mv_solution *best = mv_stage_best(stage);
    const bool right = !stage->task->two_classes || best->shares[MV_TRAINING].accuracy == 1;
    return (mv_standing){
        .success = mv_requirements_any(&stage->rules->required) ? mv_target_met(stage)
                                                                : best->found && right,
        .value = best->found ? best->fitness : NAN,
        .merit = (stage->task->validation.count == 0 || stage->search->problem.noisy) &&
                 mv_target_met(stage),
        .stage = stage};
}

static mv_standing standing(const mv_study *study) {
    return mv_target_standing(study->stages);
}

static void describe(const mv_study *study, json_t *result) {
    mv_target_describe(study->stages, result);
}

const mv_goal mv_target_goal = {.mode = "search",
                                .measure = "fitness",
                                .search_succeeded = mv_target_met,
                                .append_columns = mv_target_columns,
                                .append_cells = mv_target_cells,
                                .progress = mv_target_progress,
                                .standing = standing,
                                .describe = describe,
                                .atlas = mv_behaviours_text,
                                .summarise = mv_target_summarise,
                                .read_findings = mv_target_findings};
