#include "core/jobs/run/plan.h"

bool mv_goals_any(const mv_goals *goals) {
    return !isnan(goals->correlation) || !isnan(goals->gap) || !isnan(goals->fitness);
}

static bool reaches(double value, double goal) {
    return isnan(goal) || value >= goal;
}

bool mv_goals_met(const mv_goals *goals, const mv_best *best, mv_direction direction) {
    return best->found && mv_goals_any(goals) &&
           reaches(best->quality.correlation, goals->correlation) &&
           reaches(best->quality.gap, goals->gap) &&
           reaches(direction * best->fitness, direction * goals->fitness);
}

uint64_t mv_stage_iterations(const mv_stage *stage) {
    return stage->past_iterations + stage->search->iterations;
}

uint64_t mv_stage_evaluations(const mv_stage *stage) {
    return stage->past_evaluations + stage->search->evaluations;
}

uint64_t mv_stage_labellings(const mv_stage *stage) {
    return (UINT64_C(1) << stage->task->train.count) - 2;
}

mv_answer *mv_stage_answer(const mv_stage *stage, uint64_t labelling) {
    const size_t size = g_array_get_element_size(stage->answers);
    return (mv_answer *)(stage->answers->data + (labelling - 1) * size);
}

const mv_best *mv_stage_best(const mv_stage *stage) {
    const mv_best *latest = &stage->search->best;
    return mv_best_beats(&stage->kept, latest, stage->rules->experiment->direction) ? &stage->kept
                                                                                    : latest;
}

static mv_status begin_search(mv_stage *stage, mv_turn turn, mv_error *error) {
    const mv_rules *rules = stage->rules;
    const size_t points = stage->task->train.count;
    double targets[64];
    for (size_t i = 0; turn.labelling && i < points; i++) {
        targets[i] = (double)(turn.labelling >> (points - 1 - i) & 1);
    }
    const mv_host *host = mv_runtime_host(rules->experiment->runtime);
    const uint64_t seed = turn.labelling || turn.attempt
                              ? host->random_bits(stage->seed, turn.labelling, turn.attempt)
                              : stage->seed;
    mv_search *search;
    MV_TRY(mv_search_new(rules->experiment, stage->task, turn.labelling ? targets : NULL,
                         rules->hasher, seed, &search, error));
    mv_search_free(stage->search);
    stage->search = search;
    stage->turn = turn;
    g_string_truncate(stage->cells, 0);
    return MV_OK;
}

mv_status mv_stage_open(mv_stage *stage, const mv_rules *rules, size_t index, uint64_t seed,
                        mv_error *error) {
    const size_t answer_size =
        sizeof(mv_answer) + rules->experiment->layout.control_count * sizeof(double);
    *stage = (mv_stage){.rules = rules,
                        .index = index,
                        .task = rules->experiment->tasks[index],
                        .seed = seed,
                        .milestones = g_array_new(FALSE, FALSE, sizeof(mv_milestone)),
                        .answers = g_array_new(FALSE, TRUE, (guint)answer_size),
                        .cells = g_string_new(NULL)};
    mv_best_init(&stage->kept, rules->experiment, stage->task);
    return begin_search(stage, rules->plan->first_turn, error);
}

void mv_stage_clear(mv_stage *stage) {
    if (stage->rules) {
        mv_search_free(stage->search);
        mv_best_clear(&stage->kept);
        g_array_unref(stage->milestones);
        g_array_unref(stage->answers);
        g_string_free(stage->cells, TRUE);
    }
}

void mv_stage_transfer(mv_stage *stage, mv_state *state) {
    mv_turn turn = stage->turn;
    MV_STATE_FIELD(state, turn);
    if (memcmp(&turn, &stage->turn, sizeof turn) != 0) {
        state->failed = state->failed || !stage->rules->plan->next_turn ||
                        (turn.labelling && stage->task->train.targets) ||
                        begin_search(stage, turn, &(mv_error){0}) != MV_OK;
    }
    MV_STATE_FIELD(state, stage->past_iterations);
    MV_STATE_FIELD(state, stage->past_evaluations);
    MV_STATE_FIELD(state, stage->solved);
    mv_best_transfer(&stage->kept, state);
    mv_state_garray(state, stage->milestones);
    mv_state_garray(state, stage->answers);
    mv_search_transfer(stage->search, state);
}

static bool is_spent(const mv_stage *stage) {
    return mv_stage_evaluations(stage) >= stage->rules->budget;
}

static const char *search_stop_reason(const mv_stage *stage) {
    const mv_search *search = stage->search;
    return stage->rules->plan->search_succeeded(stage)          ? "goal"
           : search->exhausted                                  ? "exhausted"
           : is_spent(stage)                                    ? "evaluations"
           : search->iterations >= stage->rules->max_iterations ? "iterations"
                                                                : NULL;
}

const char *mv_stage_stop_reason(const mv_stage *stage) {
    const mv_plan *plan = stage->rules->plan;
    const char *reason = search_stop_reason(stage);
    if (!reason || !plan->next_turn) {
        return reason;
    }
    if (plan->next_turn(stage, &(mv_turn){0})) {
        return is_spent(stage) ? "evaluations" : NULL;
    }
    return plan->stage_succeeded(stage) ? "goal" : is_spent(stage) ? "evaluations" : "iterations";
}

mv_status mv_stage_ask(mv_stage *stage, mv_error *error) {
    mv_turn turn;
    if (search_stop_reason(stage) && stage->rules->plan->next_turn(stage, &turn)) {
        MV_TRY(mv_search_conclude(stage->search, error));
        if (turn.labelling == 0 && mv_stage_best(stage) != &stage->kept) {
            mv_best_copy(&stage->kept, &stage->search->best);
        }
        const uint64_t iterations = mv_stage_iterations(stage);
        const uint64_t evaluations = mv_stage_evaluations(stage);
        MV_TRY(begin_search(stage, turn, error));
        stage->past_iterations = iterations;
        stage->past_evaluations = evaluations;
    }
    return mv_search_ask(stage->search, stage->rules->budget - stage->past_evaluations, error);
}

mv_status mv_stage_tell(mv_stage *stage, mv_error *error) {
    if (!stage->search->exhausted) {
        MV_TRY(mv_search_tell(stage->search, error));
    }
    if (stage->rules->plan->take_stock) {
        stage->rules->plan->take_stock(stage);
    }
    return search_stop_reason(stage) ? mv_search_conclude(stage->search, error) : MV_OK;
}
