/* The plans that seek every labelling of a task's points. */
#include "core/jobs/run/plan.h"
#include <inttypes.h>

enum { MILESTONE_STEP = 2 };

static bool all_solved(const mv_stage *stage) {
    return stage->solved >= mv_stage_labellings(stage);
}

static void set_solved(mv_stage *stage, uint64_t solved) {
    GArray *milestones = stage->milestones;
    const uint64_t record =
        milestones->len ? g_array_index(milestones, mv_milestone, milestones->len - 1).solved : 0;
    stage->solved = solved;
    if (solved > record) {
        const mv_milestone milestone = {mv_stage_evaluations(stage), solved};
        g_array_append_val(milestones, milestone);
    }
}

static void append_columns(G_GNUC_UNUSED const mv_rules *rules, GString *row) {
    g_string_append(row, ",points,solved");
}

static void append_cells(mv_stage *stage, GString *row) {
    char cells[48];
    snprintf(cells, sizeof cells, ",%zu,%" PRIu64, stage->task->train.count, stage->solved);
    g_string_append(row, cells);
}

static mv_standing standing(const mv_study *study) {
    mv_standing sum = {.success = true};
    for (size_t i = 0; i < study->count; i++) {
        sum.success = sum.success && all_solved(&study->stages[i]);
        sum.merit = sum.value += (double)study->stages[i].solved;
    }
    return sum;
}

/* [evaluations, solved] for the last milestone, and for those at about every halving before it. */
static json_t *describe_milestones(const GArray *milestones) {
    json_t *list = json_array();
    uint64_t limit = UINT64_MAX;
    for (guint i = milestones->len; i-- > 0;) {
        const mv_milestone milestone = g_array_index(milestones, mv_milestone, i);
        if (milestone.evaluations <= limit) {
            json_array_insert_new(
                list, 0,
                json_pack("[II]", (json_int_t)milestone.evaluations, (json_int_t)milestone.solved));
            limit = milestone.evaluations / MILESTONE_STEP;
        }
    }
    return list;
}

static void describe(const mv_study *study, json_t *result) {
    json_t *list = json_array();
    for (const mv_stage *stage = study->stages; stage < study->stages + study->count; stage++) {
        const uint64_t labellings = mv_stage_labellings(stage);
        json_array_append_new(list,
                              json_pack("{sI sI sI sf sf sI so}", "points",
                                        (json_int_t)stage->task->train.count, "labellings",
                                        (json_int_t)labellings, "solved", (json_int_t)stage->solved,
                                        "share", (double)stage->solved / (double)labellings, "gap",
                                        stage->task->labelling_gap, "evaluations",
                                        (json_int_t)mv_stage_evaluations(stage), "milestones",
                                        describe_milestones(stage->milestones)));
    }
    json_object_set_new(result, "capacity", list);
    json_object_set_new(result, "best", json_null());
}

static void count_archive(mv_stage *stage) {
    set_solved(stage, mv_search_archive(stage->search)->solved(stage->search->optimizer->self));
}

const mv_plan mv_archive_plan = {.mode = "capacity",
                                 .measure = "solved",
                                 .search_succeeded = all_solved,
                                 .take_stock = count_archive,
                                 .append_columns = append_columns,
                                 .append_cells = append_cells,
                                 .standing = standing,
                                 .describe = describe};

static bool labelling_solved(const mv_stage *stage) {
    const mv_best *best = &stage->search->best;
    return best->found && best->priority >= stage->task->labelling_gap;
}

/* One that was given up is sought again once `resume` has raised the bound. */
static bool is_wanted(const mv_stage *stage, uint64_t labelling) {
    if (labelling > stage->answers->len) {
        return true;
    }
    const mv_answer *answer = mv_stage_answer(stage, labelling);
    return !answer->solved && answer->bound < stage->rules->max_iterations;
}

static bool next_labelling(const mv_stage *stage, mv_turn *turn) {
    *turn = (mv_turn){stage->turn.labelling, stage->turn.attempt + 1};
    if (!labelling_solved(stage) && turn->attempt < stage->rules->attempts) {
        return true;
    }
    const uint64_t count = mv_stage_labellings(stage);
    for (uint64_t step = 0; step < count; step++) {
        *turn = (mv_turn){.labelling = (stage->turn.labelling + step) % count + 1};
        if (is_wanted(stage, turn->labelling)) {
            return true;
        }
    }
    return false;
}

static void keep_answer(mv_stage *stage) {
    const mv_best *best = &stage->search->best;
    g_array_set_size(stage->answers, MAX(stage->answers->len, (guint)stage->turn.labelling));
    mv_answer *answer = mv_stage_answer(stage, stage->turn.labelling);
    if (stage->turn.attempt == 0) {
        answer->bound = stage->rules->max_iterations;
    }
    const bool solved = labelling_solved(stage);
    if (best->found && !answer->solved &&
        (solved || !answer->found || best->quality.gap > answer->gap)) {
        answer->found = true;
        answer->solved = solved;
        answer->gap = best->quality.gap;
        memcpy(answer->controls, best->controls, best->control_count * sizeof(double));
        set_solved(stage, stage->solved + solved);
    }
}

const mv_plan mv_labelling_plan = {.mode = "capacity",
                                   .measure = "solved",
                                   .first_turn = {.labelling = 1},
                                   .search_succeeded = labelling_solved,
                                   .next_turn = next_labelling,
                                   .stage_succeeded = all_solved,
                                   .take_stock = keep_answer,
                                   .append_columns = append_columns,
                                   .append_cells = append_cells,
                                   .standing = standing,
                                   .describe = describe};
