/* The goal of the best input electrodes for one solution. Each choice is a stage. After a short
 * opening for all, a choice gets a share of the evaluations that falls steeply with its rank. So
 * poor ones are soon left behind, and the order of the work does not depend on the budget. */
#include "core/search/goal/shared.h"

enum { OPENING = 10, MOST_LISTED = 10 };
static const double STEEPNESS = 1.5;

static bool applies(const mv_experiment *experiment, G_GNUC_UNUSED const mv_plugin *optimizer) {
    return mv_device_chooses_inputs(experiment->device);
}

/* Figures on held-out points play no part, since only the winner's are measured. Of choices that
 * meet a goal, the widest gap wins. */
static gint best_first(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused) {
    const mv_stage *stages[] = {*(mv_stage *const *)a, *(mv_stage *const *)b};
    const bool met[] = {mv_target_met(stages[0]), mv_target_met(stages[1])};
    mv_solution first = *mv_stage_best(stages[0]), second = *mv_stage_best(stages[1]);
    first.shares[MV_VALIDATION].accuracy = NAN;
    if (met[0] != met[1]) {
        return met[1] - met[0];
    }
    if (met[0] && !isnan(stages[0]->rules->required.gap)) {
        return (first.quality.gap < second.quality.gap) - (first.quality.gap > second.quality.gap);
    }
    const mv_direction direction = stages[0]->rules->experiment->direction;
    return mv_solution_beats(&second, &first, direction) -
           mv_solution_beats(&first, &second, direction);
}

static void rank(const mv_study *study, mv_stage **ranking) {
    for (size_t i = 0; i < MAX(study->count, 1); i++) {
        ranking[i] = &study->stages[i];
    }
    g_qsort_with_data((const void *)ranking, (gint)study->count, sizeof(mv_stage *), best_first,
                      NULL);
}

/* The run ends with the search of the choice that leads. */
static mv_stage *current(const mv_study *study) {
    mv_stage *ranking[MV_MAX_STAGES], *next = NULL;
    rank(study, ranking);
    const bool over = mv_stage_stop_reason(ranking[0]) != NULL;
    double least = INFINITY;
    for (size_t i = 0; i < study->count; i++) {
        const double spent = (double)mv_stage_evaluations(ranking[i]);
        const double load = spent < OPENING ? spent - OPENING
                            : over          ? INFINITY
                                            : spent * pow((double)i + 1, STEEPNESS);
        if (load < least && !mv_stage_stop_reason(ranking[i])) {
            least = load;
            next = ranking[i];
        }
    }
    return next;
}

static void append_stage(const mv_stage *stage, GString *row) {
    g_string_append_printf(row, "%zu", stage->index);
}

static mv_standing standing(const mv_study *study) {
    mv_stage *ranking[MV_MAX_STAGES];
    rank(study, ranking);
    return mv_target_standing(ranking[0]);
}

static json_t *describe_choice(const mv_stage *stage) {
    const mv_solution *best = mv_stage_best(stage);
    const mv_layout *layout = &stage->task->layout;
    return json_pack("{sI so sI sb so so so}", "choice", (json_int_t)stage->index, "inputs",
                     mv_json_sizes(layout->inputs, layout->input_count), "evaluations",
                     (json_int_t)mv_stage_evaluations(stage), "goal_met", mv_target_met(stage),
                     "fitness", mv_json_real(best->found ? best->fitness : NAN), "correlation",
                     mv_json_real(best->found ? best->quality.correlation : NAN), "gap",
                     mv_json_real(best->found ? best->quality.gap : NAN));
}

static void describe(const mv_study *study, json_t *result) {
    mv_stage *ranking[MV_MAX_STAGES];
    rank(study, ranking);
    json_t *list = json_array();
    for (size_t i = 0; i < study->count; i++) {
        json_array_append_new(list, describe_choice(ranking[i]));
    }
    json_object_set_new(result, "ranking", list);
    mv_target_describe(ranking[0], result);
}

/* The result as the target's slots take it. Its own has no `stage`, since whoever reads it later
 * opens the experiment with the chosen inputs, and so with one stage. */
static json_t *with_stage(const json_t *result) {
    json_t *copy = json_deep_copy(result);
    json_object_set_new(copy, "stage",
                        json_integer((json_int_t)mv_size_at(
                            json_array_get(mv_json_at(result, "ranking"), 0), "choice")));
    return copy;
}

static void summarise(const mv_rules *rules, const json_t *result, GString *text) {
    const json_t *ranking = mv_json_at(result, "ranking");
    g_string_append_printf(text, "\nThe best inputs, of %zu choices\n  %-12s %11s %12s %9s %12s\n",
                           json_array_size(ranking), "inputs", "fitness", "correlation", "gap (nA)",
                           "evaluations");
    for (size_t i = 0; i < MIN(json_array_size(ranking), MOST_LISTED); i++) {
        const json_t *entry = json_array_get(ranking, i);
        if (isnan(mv_real_at(entry, "fitness"))) {
            break; /* the rest were not tried, or gave nothing usable */
        }
        g_autofree char *inputs = json_dumps(mv_json_at(entry, "inputs"), JSON_ENCODE_ANY);
        g_string_append_printf(text, "  %-12s %11.4g %12.4f %9.4g %12zu%s\n", inputs,
                               mv_real_at(entry, "fitness"), mv_real_at(entry, "correlation"),
                               mv_real_at(entry, "gap"), mv_size_at(entry, "evaluations"),
                               json_is_true(mv_json_at(entry, "goal_met")) ? "  meets the goal"
                                                                           : "");
    }
    g_autoptr(json_t) staged = with_stage(result);
    mv_target_summarise(rules, staged, text);
}

static mv_status read_findings(const mv_experiment *experiment, const char *folder,
                               const json_t *result, GArray *findings, mv_error *error) {
    g_autoptr(json_t) staged = with_stage(result);
    return mv_target_findings(experiment, folder, staged, findings, error);
}

const mv_goal mv_inputs_goal = {.mode = "inputs",
                                .measure = "fitness",
                                .applies = applies,
                                .current = current,
                                .rivals = true,
                                .search_succeeded = mv_target_met,
                                .stage_column = "choice",
                                .append_stage = append_stage,
                                .append_columns = mv_target_columns,
                                .append_cells = mv_target_cells,
                                .progress = mv_target_progress,
                                .standing = standing,
                                .describe = describe,
                                .summarise = summarise,
                                .read_findings = read_findings};
