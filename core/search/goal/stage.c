#include "common/system/state.h"
#include "core/search/goal/goal.h"

uint64_t mv_stage_iterations(const mv_stage *stage) {
    return stage->past_iterations + stage->search->iterations;
}

uint64_t mv_stage_evaluations(const mv_stage *stage) {
    return stage->past_evaluations + stage->search->evaluations;
}

uint64_t mv_stage_labellings(const mv_stage *stage) {
    return (UINT64_C(1) << stage->task->train.count) - 2;
}

mv_labelled *mv_stage_answer(const mv_stage *stage, uint64_t labelling) {
    const size_t size = g_array_get_element_size(stage->answers);
    return (mv_labelled *)(stage->answers->data + (labelling - 1) * size);
}

mv_solution *mv_stage_best(const mv_stage *stage) {
    mv_solution *latest = &stage->search->best;
    return mv_solution_beats(&stage->kept, latest, stage->rules->experiment->direction)
               ? (mv_solution *)&stage->kept
               : latest;
}

bool mv_stage_found(const mv_stage *stage) {
    const mv_archive_extension *archive = mv_search_archive(stage->search);
    bool found = mv_stage_best(stage)->found ||
                 (archive && archive->count(stage->search->optimizer->self) > 0);
    for (uint64_t labelling = 1; labelling <= stage->answers->len; labelling++) {
        found = found || mv_stage_answer(stage, labelling)->found;
    }
    return found;
}

double *mv_labelling_targets(uint64_t labelling, size_t points, double *targets) {
    for (size_t i = 0; i < points; i++) {
        targets[i] = (double)(labelling >> (points - 1 - i) & 1);
    }
    return targets;
}

static mv_status begin_search(mv_stage *stage, mv_turn turn, mv_error *error) {
    const mv_rules *rules = stage->rules;
    double targets[MV_MOST_LABELLED];
    const mv_host *host = mv_runtime_host(rules->experiment->runtime);
    const uint64_t seed = turn.labelling || turn.attempt
                              ? host->random_bits(stage->study->seed, turn.labelling, turn.attempt)
                              : stage->study->seed;
    const bool started = turn.attempt == 0 && rules->start_layout &&
                         rules->start_layout->inputs == stage->task->layout.inputs;
    const mv_aim aim = {
        turn.labelling ? mv_labelling_targets(turn.labelling, stage->task->train.count, targets)
                       : NULL,
        rules->required, seed, started ? rules->start : NULL, NULL};
    mv_search *search;
    MV_TRY(mv_search_new(rules->experiment, stage->task, &aim, &stage->study->allowance,
                         rules->hasher, &search, error));
    mv_search_free(stage->search);
    stage->search = search;
    stage->turn = turn;
    g_string_truncate(stage->cells, 0);
    return MV_OK;
}

mv_status mv_stage_open(mv_stage *stage, mv_study *study, size_t index, mv_error *error) {
    const mv_rules *rules = study->rules;
    const size_t answer_size =
        sizeof(mv_labelled) + rules->experiment->task->layout.control_count * sizeof(double);
    *stage = (mv_stage){.rules = rules,
                        .index = index,
                        .task = rules->experiment->tasks[index],
                        .study = study,
                        .milestones = g_array_new(FALSE, FALSE, sizeof(mv_milestone)),
                        .answers = g_array_new(FALSE, TRUE, (guint)answer_size),
                        .cells = g_string_new(NULL)};
    mv_solution_init(&stage->kept, stage->task->layout.control_count,
                     stage->task->train.count * rules->experiment->info->readouts);
    return begin_search(stage, rules->goal->first_turn, error);
}

void mv_stage_clear(mv_stage *stage) {
    if (stage->rules) {
        mv_search_free(stage->search);
        mv_solution_clear(&stage->kept);
        g_array_unref(stage->milestones);
        g_array_unref(stage->answers);
        g_string_free(stage->cells, TRUE);
    }
}

void mv_stage_transfer(mv_stage *stage, uint32_t version, mv_state *state) {
    mv_turn turn = stage->turn;
    MV_STATE_FIELD(state, turn);
    if (memcmp(&turn, &stage->turn, sizeof turn) != 0) {
        state->failed = state->failed || !stage->rules->goal->next_turn ||
                        (turn.labelling && stage->task->train.targets) ||
                        begin_search(stage, turn, &(mv_error){0}) != MV_OK;
    }
    MV_STATE_FIELD(state, stage->past_iterations);
    MV_STATE_FIELD(state, stage->past_evaluations);
    MV_STATE_FIELD(state, stage->solved);
    mv_solution_transfer(&stage->kept, version, state);
    mv_state_garray(state, stage->milestones);
    mv_state_garray(state, stage->answers);
    mv_search_transfer(stage->search, version, state);
}

static uint64_t evaluations_charged(const mv_stage *stage) {
    return stage->rules->goal->rivals ? mv_study_evaluations(stage->study)
                                      : mv_stage_evaluations(stage);
}

/* The budget that is used up, or NULL. */
static const char *spent(const mv_stage *stage) {
    return evaluations_charged(stage) >= stage->rules->budget ? "evaluations"
           : !mv_search_can_afford(stage->search)             ? "measurements"
                                                              : NULL;
}

static const char *search_stop_reason(const mv_stage *stage) {
    const mv_search *search = stage->search;
    return stage->rules->goal->search_succeeded(stage)          ? "goal"
           : search->exhausted                                  ? "exhausted"
           : spent(stage)                                       ? spent(stage)
           : search->iterations >= stage->rules->max_iterations ? "iterations"
                                                                : NULL;
}

bool mv_stage_search_ended(const mv_stage *stage) {
    return search_stop_reason(stage) != NULL;
}

const char *mv_stage_stop_reason(const mv_stage *stage) {
    const mv_goal *goal = stage->rules->goal;
    const char *reason = search_stop_reason(stage);
    if (!reason || !goal->next_turn) {
        return reason;
    }
    if (goal->next_turn(stage, &(mv_turn){0})) {
        return spent(stage);
    }
    return goal->stage_succeeded(stage) ? "goal" : spent(stage) ? spent(stage) : "iterations";
}

mv_status mv_stage_ask(mv_stage *stage, mv_error *error) {
    mv_turn turn;
    if (search_stop_reason(stage) && stage->rules->goal->next_turn(stage, &turn)) {
        MV_TRY(mv_search_conclude(stage->search, &stage->search->best, error));
        if (turn.labelling == 0 && mv_stage_best(stage) != &stage->kept) {
            mv_solution_copy(&stage->kept, &stage->search->best);
        }
        const uint64_t iterations = mv_stage_iterations(stage);
        const uint64_t evaluations = mv_stage_evaluations(stage);
        MV_TRY(begin_search(stage, turn, error));
        stage->past_iterations = iterations;
        stage->past_evaluations = evaluations;
    }
    stage->search->last_iteration = stage->rules->max_iterations;
    return mv_search_ask(
        stage->search,
        stage->rules->budget - (evaluations_charged(stage) - stage->search->evaluations), error);
}

mv_status mv_stage_tell(mv_stage *stage, mv_error *error) {
    if (!stage->search->exhausted) {
        MV_TRY(mv_search_tell(stage->search, error));
    }
    if (stage->rules->goal->take_stock) {
        MV_TRY(stage->rules->goal->take_stock(stage, error));
    }
    return search_stop_reason(stage) && !stage->rules->goal->rivals
               ? mv_search_conclude(stage->search, &stage->search->best, error)
               : MV_OK;
}
