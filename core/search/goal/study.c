#include "core/search/goal/goal.h"
#include <inttypes.h>

static gint widest_first(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused) {
    const double first = ((const mv_stage *)a)->task->ring_gap;
    const double second = ((const mv_stage *)b)->task->ring_gap;
    return (first < second) - (first > second);
}

mv_status mv_study_open(mv_study *study, const mv_rules *rules, uint64_t seed, mv_error *error) {
    const size_t count = rules->experiment->stages;
    *study = (mv_study){.rules = rules,
                        .seed = seed,
                        .allowance.most = UINT64_MAX,
                        .count = count,
                        .stages = g_new0(mv_stage, count),
                        .row = g_string_new(NULL)};
    for (size_t i = 0; i < count; i++) {
        MV_TRY(mv_stage_open(&study->stages[i], study, i, error));
    }
    g_qsort_with_data(study->stages, (gint)count, sizeof(mv_stage), widest_first, NULL);
    return MV_OK;
}

void mv_study_clear(mv_study *study) {
    for (size_t i = 0; i < study->count; i++) {
        mv_stage_clear(&study->stages[i]);
    }
    g_free(study->stages);
    mv_log_file_free(study->history);
    if (study->row) {
        g_string_free(study->row, TRUE);
    }
}

static mv_status append_row(mv_study *study, mv_error *error) {
    g_string_append_c(study->row, '\n');
    return mv_log_file_append(study->history, study->row->str, study->row->len, error);
}

mv_status mv_study_begin_history(mv_study *study, const char *path, mv_error *error) {
    const mv_goal *goal = study->rules->goal;
    study->history = mv_log_file_new(path);
    g_string_printf(study->row,
                    goal->stage_column ? "%s,iteration,evaluations" : "%siteration,evaluations",
                    goal->stage_column ? goal->stage_column : "");
    goal->append_columns(study->rules, study->row);
    return append_row(study, error);
}

void mv_study_transfer(mv_study *study, uint32_t version, mv_state *state) {
    mv_log_file_transfer(study->history, state);
    for (size_t i = 0; i < study->count; i++) {
        mv_stage_transfer(&study->stages[i], version, state);
    }
    if (version > MV_SEARCH_STATE_FIRST) {
        MV_STATE_FIELD(state, study->allowance.used);
        MV_STATE_FIELD(state, study->allowance.claims);
    } else if (state->loading) {
        study->allowance.used = mv_study_evaluations(study) * study->stages->task->train.count;
    }
}

mv_stage *mv_study_current(const mv_study *study) {
    if (study->rules->goal->current) {
        return study->rules->goal->current(study);
    }
    for (mv_stage *stage = study->stages; stage < study->stages + study->count; stage++) {
        if (!mv_stage_stop_reason(stage)) {
            return stage;
        }
    }
    return NULL;
}

const char *mv_study_stop_reason(const mv_study *study) {
    const char *reason = mv_study_current(study) ? NULL : "goal";
    if (reason && study->rules->goal->rivals) {
        return mv_stage_stop_reason(study->rules->goal->standing(study).stage);
    }
    for (size_t i = 0; i < study->count && g_strcmp0(reason, "goal") == 0; i++) {
        reason = mv_stage_stop_reason(&study->stages[i]);
    }
    return reason;
}

mv_status mv_study_tell(mv_study *study, mv_stage *stage, mv_error *error) {
    MV_TRY(mv_stage_tell(stage, error));
    if (stage->search->exhausted) {
        return MV_OK;
    }
    const mv_goal *goal = study->rules->goal;
    g_string_truncate(study->row, 0);
    if (goal->stage_column) {
        goal->append_stage(stage, study->row);
        g_string_append_c(study->row, ',');
    }
    char counts[48];
    snprintf(counts, sizeof counts, "%" PRIu64 ",%" PRIu64, mv_stage_iterations(stage),
             mv_stage_evaluations(stage));
    g_string_append(study->row, counts);
    goal->append_cells(stage, study->row);
    return append_row(study, error);
}

uint64_t mv_study_iterations(const mv_study *study) {
    uint64_t sum = 0;
    for (size_t i = 0; i < study->count; i++) {
        sum += mv_stage_iterations(&study->stages[i]);
    }
    return sum;
}

uint64_t mv_study_evaluations(const mv_study *study) {
    uint64_t sum = 0;
    for (size_t i = 0; i < study->count; i++) {
        sum += mv_stage_evaluations(&study->stages[i]);
    }
    return sum;
}
