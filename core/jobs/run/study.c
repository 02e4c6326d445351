#include "core/jobs/run/plan.h"
#include <inttypes.h>

static gint widest_first(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused) {
    const double first = ((const mv_stage *)a)->task->ring_gap;
    const double second = ((const mv_stage *)b)->task->ring_gap;
    return (first < second) - (first > second);
}

mv_status mv_study_open(mv_study *study, const mv_rules *rules, uint64_t seed, mv_error *error) {
    const size_t count = rules->experiment->stages;
    *study = (mv_study){rules, seed, count, g_new0(mv_stage, count), NULL, g_string_new(NULL)};
    for (size_t i = 0; i < count; i++) {
        MV_TRY(mv_stage_open(&study->stages[i], rules, i, seed, error));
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
    const mv_plan *plan = study->rules->plan;
    study->history = mv_log_file_new(path);
    g_string_printf(study->row, "%siteration,evaluations", plan->ladder ? "gap_tried," : "");
    plan->append_columns(study->rules, study->row);
    return append_row(study, error);
}

void mv_study_transfer(mv_study *study, mv_state *state) {
    mv_log_file_transfer(study->history, state);
    for (size_t i = 0; i < study->count; i++) {
        mv_stage_transfer(&study->stages[i], state);
    }
}

mv_stage *mv_study_current(const mv_study *study) {
    for (mv_stage *stage = study->stages; stage < study->stages + study->count; stage++) {
        if (!mv_stage_stop_reason(stage)) {
            return stage;
        }
        if (study->rules->plan->ladder && !study->rules->plan->stage_succeeded(stage)) {
            break;
        }
    }
    return NULL;
}

const char *mv_study_stop_reason(const mv_study *study) {
    const char *reason = mv_study_current(study) ? NULL : "goal";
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
    const mv_plan *plan = study->rules->plan;
    g_string_truncate(study->row, 0);
    if (plan->ladder) {
        g_string_append(study->row, mv_format_real(stage->task->ring_gap).text);
        g_string_append_c(study->row, ',');
    }
    char counts[48];
    snprintf(counts, sizeof counts, "%" PRIu64 ",%" PRIu64, mv_stage_iterations(stage),
             mv_stage_evaluations(stage));
    g_string_append(study->row, counts);
    plan->append_cells(stage, study->row);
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
