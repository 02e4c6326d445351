/* The plans that seek a task's own targets: once, or for each of a list of ring gaps. */
#include "core/jobs/run/plan.h"
#include "core/search/describe.h"

static bool goals_met(const mv_stage *stage) {
    return mv_goals_met(&stage->rules->goals, &stage->search->best,
                        stage->rules->experiment->direction);
}

void mv_append_control_names(const mv_rules *rules, GString *row) {
    for (size_t i = 0; i < rules->experiment->layout.control_count; i++) {
        g_string_append_printf(row, ",control_%zu", i);
    }
}

static void append_columns(const mv_rules *rules, GString *row) {
    g_string_append(row, ",fitness,correlation,gap");
    mv_append_control_names(rules, row);
}

static void append_cells(mv_stage *stage, GString *row) {
    const mv_best *best = &stage->search->best;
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

static void describe_accuracy(const mv_task *task, const mv_best *best, json_t *object) {
    json_object_set_new(object, "accuracy", mv_json_real(best->quality.threshold.accuracy));
    if (task->validation.count > 0) {
        json_object_set_new(object, "validation_accuracy", mv_json_real(best->validation_accuracy));
    }
    if (task->test.count > 0) {
        json_object_set_new(object, "test_accuracy", mv_json_real(best->test_accuracy));
    }
}

static json_t *describe_best(const mv_task *task, const mv_best *best) {
    if (!best->found) {
        return json_null();
    }
    json_t *object = mv_describe_genome(best->controls, best->control_count, best->fitness,
                                        best->quality, best->outputs, best->output_count);
    describe_accuracy(task, best, object);
    if (best->times > 0) {
        json_object_set_new(object, "remeasured",
                            json_pack("{sI so so}", "times", (json_int_t)best->times, "fitness_std",
                                      mv_json_real(best->fitness_std), "outputs_std",
                                      mv_json_reals(best->outputs_std, best->output_count)));
    }
    return object;
}

static void describe_stage(const mv_stage *stage, json_t *result) {
    const mv_task *task = stage->task;
    json_object_set_new(result, "best", describe_best(task, mv_stage_best(stage)));
    json_object_set_new(result, "targets", mv_json_reals(task->train.targets, task->train.count));
    const mv_archive_extension *archive = mv_search_archive(stage->search);
    if (archive) {
        const size_t count = archive->count(stage->search->optimizer->self);
        json_object_set_new(result, "behaviours", json_integer((json_int_t)count));
    }
}

/* With no goal to judge by, success is getting every training point right. A seed that met the goal
 * outranks those that did not, unless there are validation points to choose by. */
static mv_standing single_standing(const mv_study *study) {
    const mv_stage *stage = study->stages;
    const mv_best *best = mv_stage_best(stage);
    const bool right = !stage->task->two_classes || best->quality.threshold.accuracy == 1;
    return (mv_standing){.success = mv_goals_any(&study->rules->goals) ? goals_met(stage)
                                                                       : best->found && right,
                         .value = best->found ? best->fitness : NAN,
                         .merit = stage->task->validation.count == 0 && goals_met(stage),
                         .best = best};
}

static void describe_single(const mv_study *study, json_t *result) {
    describe_stage(study->stages, result);
}

const mv_plan mv_single_plan = {.mode = "search",
                                .measure = "fitness",
                                .search_succeeded = goals_met,
                                .append_columns = append_columns,
                                .append_cells = append_cells,
                                .standing = single_standing,
                                .describe = describe_single};

static bool separates(const mv_stage *stage, const mv_best *best) {
    const double accuracy = stage->task->validation.count > 0 ? best->validation_accuracy
                                                              : best->quality.threshold.accuracy;
    return best->found && best->concluded && accuracy >= stage->rules->accuracy;
}

static bool is_separated(const mv_stage *stage) {
    return separates(stage, &stage->search->best) || separates(stage, &stage->kept);
}

/* A gap that is separated stays so, even if the run is extended. */
static bool attempt_succeeded(const mv_stage *stage) {
    return goals_met(stage) || is_separated(stage);
}

static bool next_attempt(const mv_stage *stage, mv_turn *turn) {
    *turn = (mv_turn){.attempt = stage->turn.attempt + 1};
    return !is_separated(stage) && turn->attempt < stage->rules->attempts;
}

/* The narrowest that is separated, or else the widest. */
static const mv_stage *reported_stage(const mv_study *study) {
    size_t index = 0;
    while (index + 1 < study->count && is_separated(&study->stages[index + 1])) {
        index++;
    }
    return &study->stages[index];
}

static mv_standing ladder_standing(const mv_study *study) {
    const mv_stage *stage = reported_stage(study);
    const bool separated = is_separated(stage);
    return (mv_standing){.success = is_separated(&study->stages[study->count - 1]),
                         .value = separated ? stage->task->ring_gap : NAN,
                         .merit = separated ? -stage->task->ring_gap : -INFINITY,
                         .best = mv_stage_best(stage)};
}

static void describe_ladder(const mv_study *study, json_t *result) {
    json_t *gaps = json_array();
    for (const mv_stage *stage = study->stages; stage < study->stages + study->count; stage++) {
        const uint64_t evaluations = mv_stage_evaluations(stage);
        json_t *entry = json_pack("{sf sb sI sI}", "gap", stage->task->ring_gap, "separated",
                                  is_separated(stage), "attempts",
                                  (json_int_t)(evaluations ? stage->turn.attempt + 1 : 0),
                                  "evaluations", (json_int_t)evaluations);
        if (mv_stage_best(stage)->found) {
            describe_accuracy(stage->task, mv_stage_best(stage), entry);
        }
        json_array_append_new(gaps, entry);
    }
    const mv_stage *reported = reported_stage(study);
    json_object_set_new(result, "narrowest_gap", mv_json_real(ladder_standing(study).value));
    json_object_set_new(result, "gaps", gaps);
    json_object_set_new(result, "stage", json_integer((json_int_t)reported->index));
    describe_stage(reported, result);
}

const mv_plan mv_ladder_plan = {.mode = "ladder",
                                .measure = "narrowest_gap",
                                .ladder = true,
                                .search_succeeded = attempt_succeeded,
                                .next_turn = next_attempt,
                                .stage_succeeded = is_separated,
                                .append_columns = append_columns,
                                .append_cells = append_cells,
                                .standing = ladder_standing,
                                .describe = describe_ladder};
