/* The goals of every labelling of a task's points: by one search for all, or by one for each. */
#include "core/runtime/plugin/runtime.h"
#include "core/search/goal/shared.h"
#include <inttypes.h>

enum { MILESTONE_STEP = 2 };

static bool seeks_labellings(const mv_experiment *experiment,
                             G_GNUC_UNUSED const mv_plugin *optimizer) {
    return experiment->task->labelling_gap > 0;
}

static void adopt(mv_rules *rules) {
    const double volts = rules->required.volts;
    rules->required.volts = NAN;
    if (mv_requirements_any(&rules->required)) {
        mv_warn(rules->experiment->runtime,
                "the goals under stop are not used when all labellings are sought: "
                "task.gap says when one is solved");
    }
    rules->required =
        (mv_requirements){NAN, rules->experiment->task->labelling_gap, NAN, NAN, volts};
}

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

static void append_capacity(GString *text, const json_t *entry) {
    g_string_append_printf(
        text,
        "\nCapacity on %.0f points: %.0f of %.0f labellings (%.1f%%) with a gap of %g nA, in %.0f "
        "evaluations\n",
        mv_real_at(entry, "points"), mv_real_at(entry, "solved"), mv_real_at(entry, "labellings"),
        100 * mv_real_at(entry, "share"), mv_real_at(entry, "gap"),
        mv_real_at(entry, "evaluations"));
    const json_t *milestones = json_object_get(entry, "milestones");
    for (size_t i = 0; i < json_array_size(milestones); i++) {
        const json_t *pair = json_array_get(milestones, i);
        g_string_append_printf(text, "%s  %11.0f  %6.0f\n", i ? "" : "  evaluations  solved\n",
                               mv_real_in(pair, 0), mv_real_in(pair, 1));
    }
}

static void summarise(const mv_rules *rules, const json_t *result, GString *text) {
    if (!isnan(rules->required.volts)) {
        g_string_append_printf(text, "\nA labelling counts only if it is robust to %.3g mV.\n",
                               1e3 * rules->required.volts);
    }
    const json_t *capacity = json_object_get(result, "capacity");
    for (size_t i = 0; i < json_array_size(capacity); i++) {
        append_capacity(text, json_array_get(capacity, i));
    }
}

static mv_progress progress(const mv_stage *stage, char *detail, size_t size) {
    const mv_progress iterations = mv_target_progress(stage, detail, size);
    snprintf(detail, size, "%" PRIu64 " of %" PRIu64 " solved", stage->solved,
             mv_stage_labellings(stage));
    return stage->turn.labelling == 0 ? iterations
                                      : (mv_progress){.unit = "labellings",
                                                      .done = (double)(stage->turn.labelling - 1),
                                                      .total = (double)mv_stage_labellings(stage)};
}

static mv_labelled *answer_for(mv_stage *stage, uint64_t labelling) {
    g_array_set_size(stage->answers, MAX(stage->answers->len, (guint)labelling));
    return mv_stage_answer(stage, labelling);
}

static bool keeps_archive(const mv_experiment *experiment, const mv_plugin *optimizer) {
    return seeks_labellings(experiment, optimizer) && optimizer &&
           mv_plugin_extension(optimizer, MV_ARCHIVE_EXTENSION);
}

/* An entry that the optimizer calls solved is a claim like any other. */
static mv_status try_entry(mv_stage *stage, const mv_archive_entry *entry, mv_error *error) {
    mv_search *search = stage->search;
    const size_t size = search->problem.control_count * sizeof(double);
    mv_labelled *answer = answer_for(stage, entry->key);
    const bool tried = answer->found && memcmp(answer->controls, entry->controls, size) == 0;
    if (answer->solved || (tried && search->evaluations < answer->bound)) {
        return MV_OK;
    }
    double targets[MV_MOST_LABELLED];
    mv_points points = search->points;
    points.targets = mv_labelling_targets(entry->key, points.count, targets);
    g_auto(mv_solution) solution;
    mv_solution_init(&solution, search->problem.control_count, search->best.output_count);
    memcpy(solution.controls, entry->controls, size);
    MV_TRY(mv_search_examine(search, &solution, &points, error));
    MV_TRY(mv_search_confirm(search, &solution, &points, &search->required, error));
    answer->found = true;
    answer->solved = mv_search_meets(search, &solution, &search->required);
    answer->bound = MAX(solution.retry_at, search->evaluations + 1);
    answer->gap = solution.found ? solution.quality.gap : NAN;
    memcpy(answer->controls, solution.controls, size);
    set_solved(stage, stage->solved + answer->solved);
    const mv_refusal_extension *refusal =
        mv_plugin_extension(search->optimizer->plugin, MV_REFUSAL_EXTENSION);
    if (!answer->solved && refusal) {
        refusal->refuse(search->optimizer->self, entry->key);
    }
    return MV_OK;
}

static mv_status count_archive(mv_stage *stage, mv_error *error) {
    const mv_search *search = stage->search;
    const mv_archive_extension *archive = mv_search_archive(search);
    void *optimizer = search->optimizer->self;
    if (!mv_search_needs_verdicts(search)) {
        set_solved(stage, archive->solved(optimizer));
        return MV_OK;
    }
    stage->solved = stage->answers->len > 0 ? stage->solved : 0;
    for (size_t i = archive->count(optimizer);
         i-- > 0 && archive->solved(optimizer) > stage->solved &&
         search->evaluations < search->budget && mv_search_can_afford(search);) {
        double controls[MV_MAX_ELECTRODES];
        const mv_archive_entry entry = mv_search_entry(search, i, controls);
        if (entry.solved && entry.key > 0 && entry.key <= mv_stage_labellings(stage)) {
            MV_TRY(try_entry(stage, &entry, error));
        }
    }
    return MV_OK;
}

const mv_goal mv_archive_goal = {.mode = "capacity",
                                 .measure = "solved",
                                 .applies = keeps_archive,
                                 .adopt = adopt,
                                 .search_succeeded = all_solved,
                                 .take_stock = count_archive,
                                 .append_columns = append_columns,
                                 .append_cells = append_cells,
                                 .progress = progress,
                                 .standing = standing,
                                 .describe = describe,
                                 .atlas = mv_labellings_text,
                                 .summarise = summarise,
                                 .read_findings = mv_labellings_read};

/* One that was given up is sought again once `resume` has raised the bound. */
static bool is_wanted(const mv_stage *stage, uint64_t labelling) {
    if (labelling > stage->answers->len) {
        return true;
    }
    const mv_labelled *answer = mv_stage_answer(stage, labelling);
    return !answer->solved && answer->bound < stage->rules->max_iterations;
}

static bool next_labelling(const mv_stage *stage, mv_turn *turn) {
    *turn = (mv_turn){stage->turn.labelling, stage->turn.attempt + 1};
    if (!mv_target_met(stage) && turn->attempt < stage->rules->attempts) {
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

static mv_status keep_answer(mv_stage *stage, G_GNUC_UNUSED mv_error *error) {
    const mv_solution *best = &stage->search->best;
    mv_labelled *answer = answer_for(stage, stage->turn.labelling);
    if (stage->turn.attempt == 0) {
        answer->bound = stage->rules->max_iterations;
    }
    const bool solved = mv_target_met(stage);
    if (best->found && !answer->solved &&
        (solved || !answer->found || best->quality.gap > answer->gap)) {
        answer->found = true;
        answer->solved = solved;
        answer->gap = best->quality.gap;
        memcpy(answer->controls, best->controls, best->control_count * sizeof(double));
        set_solved(stage, stage->solved + solved);
    }
    return MV_OK;
}

const mv_goal mv_labelling_goal = {.mode = "capacity",
                                   .measure = "solved",
                                   .applies = seeks_labellings,
                                   .adopt = adopt,
                                   .first_turn = {.labelling = 1},
                                   .search_succeeded = mv_target_met,
                                   .next_turn = next_labelling,
                                   .stage_succeeded = all_solved,
                                   .take_stock = keep_answer,
                                   .append_columns = append_columns,
                                   .append_cells = append_cells,
                                   .progress = progress,
                                   .standing = standing,
                                   .describe = describe,
                                   .atlas = mv_labellings_text,
                                   .summarise = summarise,
                                   .read_findings = mv_labellings_read};
