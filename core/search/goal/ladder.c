/* The goal of the narrowest of a list of ring gaps: each is tried once the wider is separated. */
#include "core/search/goal/shared.h"

static bool applies(const mv_experiment *experiment, G_GNUC_UNUSED const mv_plugin *optimizer) {
    return experiment->stages > 1;
}

static mv_requirements separation(const mv_stage *stage) {
    return (mv_requirements){NAN, NAN, NAN, stage->rules->accuracy, NAN};
}

static bool separates(const mv_stage *stage, const mv_solution *solution) {
    const mv_requirements required = separation(stage);
    return (solution->concluded || stage->search->problem.noisy) &&
           mv_search_meets(stage->search, solution, &required);
}

static bool is_separated(const mv_stage *stage) {
    return separates(stage, &stage->search->best) || separates(stage, &stage->kept);
}

/* A gap that is separated stays so, even if the run is extended. */
static bool attempt_succeeded(const mv_stage *stage) {
    return mv_target_met(stage) || is_separated(stage);
}

static bool next_attempt(const mv_stage *stage, mv_turn *turn) {
    *turn = (mv_turn){.attempt = stage->turn.attempt + 1};
    return !is_separated(stage) && turn->attempt < stage->rules->attempts;
}

/* Under noise a claim waits for the end of its attempt, or for the budget's last share. */
static mv_status try_separation(mv_stage *stage, mv_error *error) {
    mv_search *search = stage->search;
    const mv_requirements required = separation(stage);
    const bool due = mv_stage_search_ended(stage) || 2 * search->evaluations > search->budget;
    return search->problem.noisy && due
               ? mv_search_confirm(search, &search->best, &search->points, &required, error)
               : MV_OK;
}

static mv_stage *current(const mv_study *study) {
    mv_stage *stage = study->stages;
    while (mv_stage_stop_reason(stage) && is_separated(stage) &&
           stage + 1 < study->stages + study->count) {
        stage++;
    }
    return mv_stage_stop_reason(stage) ? NULL : stage;
}

static void append_stage(const mv_stage *stage, GString *row) {
    g_string_append(row, mv_format_real(stage->task->ring_gap).text);
}

/* Reports the narrowest that is separated, or else the widest. */
static mv_standing standing(const mv_study *study) {
    mv_stage *stage = study->stages, *last = stage + study->count - 1;
    while (stage < last && is_separated(stage + 1)) {
        stage++;
    }
    const bool separated = is_separated(stage);
    return (mv_standing){.success = is_separated(last),
                         .value = separated ? stage->task->ring_gap : NAN,
                         .merit = separated ? -stage->task->ring_gap : -INFINITY,
                         .stage = stage};
}

static void describe(const mv_study *study, json_t *result) {
    json_t *gaps = json_array();
    for (const mv_stage *stage = study->stages; stage < study->stages + study->count; stage++) {
        const uint64_t evaluations = mv_stage_evaluations(stage);
        json_t *entry = json_pack("{sf sb sI sI}", "gap", stage->task->ring_gap, "separated",
                                  is_separated(stage), "attempts",
                                  (json_int_t)(evaluations ? stage->turn.attempt + 1 : 0),
                                  "evaluations", (json_int_t)evaluations);
        if (mv_stage_best(stage)->found) {
            mv_figures_describe(stage->task, mv_stage_best(stage)->shares, entry);
        }
        json_array_append_new(gaps, entry);
    }
    const mv_standing reached = standing(study);
    json_object_set_new(result, "narrowest_gap", mv_json_real(reached.value));
    json_object_set_new(result, "gaps", gaps);
    json_object_set_new(result, "stage", json_integer((json_int_t)reached.stage->index));
    mv_target_describe(reached.stage, result);
}

static void summarise(const mv_rules *rules, const json_t *result, GString *text) {
    const double narrowest = mv_real_at(result, "narrowest_gap");
    g_string_append_printf(text,
                           isnan(narrowest) ? "\nNo gap was separated\n"
                                            : "\nThe narrowest gap separated is %g\n",
                           narrowest);
    const json_t *gaps = json_object_get(result, "gaps");
    for (size_t i = 0; i < json_array_size(gaps); i++) {
        const json_t *entry = json_array_get(gaps, i);
        g_string_append_printf(text, "  gap %g: %s", mv_real_at(entry, "gap"),
                               json_is_true(json_object_get(entry, "separated")) ? "separated"
                               : mv_real_at(entry, "attempts") > 0               ? "not separated"
                                                                                 : "not tried");
        mv_figures figures[MV_SHARES];
        mv_figures_read(entry, figures);
        for (size_t share = 0; share < MV_SHARES; share++) {
            if (!isnan(figures[share].accuracy)) {
                g_string_append_printf(text, ", %s %.4g%%", mv_share_names[share],
                                       100 * figures[share].accuracy);
            }
        }
        g_string_append_c(text, '\n');
    }
    mv_target_summarise(rules, result, text);
}

const mv_goal mv_ladder_goal = {.mode = "ladder",
                                .measure = "narrowest_gap",
                                .applies = applies,
                                .current = current,
                                .search_succeeded = attempt_succeeded,
                                .next_turn = next_attempt,
                                .stage_succeeded = is_separated,
                                .take_stock = try_separation,
                                .stage_column = "gap_tried",
                                .append_stage = append_stage,
                                .append_columns = mv_target_columns,
                                .append_cells = mv_target_cells,
                                .progress = mv_target_progress,
                                .standing = standing,
                                .describe = describe,
                                .summarise = summarise,
                                .read_findings = mv_target_findings};
