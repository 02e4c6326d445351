/* A study: all that one seed does, stage after stage, and its history. */
#ifndef MV_SEARCH_GOAL_STUDY_H
#define MV_SEARCH_GOAL_STUDY_H

#include "core/runtime/folder/log.h"
#include "core/search/goal/stage.h"

typedef struct mv_study {
    const mv_rules *rules;
    uint64_t seed;
    mv_allowance allowance;
    size_t count;
    mv_stage *stages; /* in the order in which they are worked on */
    mv_log_file *history;
    GString *row;
} mv_study;

/* The study must stay where it is. */
mv_status mv_study_open(mv_study *study, const mv_rules *rules, uint64_t seed, mv_error *error);
void mv_study_clear(mv_study *study);
mv_status mv_study_begin_history(mv_study *study, const char *path, mv_error *error);
void mv_study_transfer(mv_study *study, uint32_t version, mv_state *state);

/* The stage to work on; NULL once the study is over. */
mv_stage *mv_study_current(const mv_study *study);
/* The stop_reason, or NULL while there is work to do. */
const char *mv_study_stop_reason(const mv_study *study);
/* mv_stage_tell, and the history's row. */
mv_status mv_study_tell(mv_study *study, mv_stage *stage, mv_error *error);

uint64_t mv_study_iterations(const mv_study *study);
uint64_t mv_study_evaluations(const mv_study *study);

#endif
