/* What several goals do alike. */
#ifndef MV_SEARCH_GOAL_SHARED_H
#define MV_SEARCH_GOAL_SHARED_H

#include "core/search/goal/goal.h"

/* Appends ",control_0,control_1" and so on. */
void mv_append_control_names(const mv_rules *rules, GString *row);

mv_status mv_fail_findings(const char *folder, const char *what, mv_error *error);

/* target.c: slots for any goal that ends with one solution. */
bool mv_target_met(const mv_stage *stage);
void mv_target_columns(const mv_rules *rules, GString *row);
void mv_target_cells(mv_stage *stage, GString *row);
mv_progress mv_target_progress(const mv_stage *stage, char *detail, size_t size);
mv_standing mv_target_standing(mv_stage *stage);
void mv_target_describe(const mv_stage *stage, json_t *result);
void mv_target_summarise(const mv_rules *rules, const json_t *result, GString *text);
mv_status mv_target_findings(const mv_experiment *experiment, const char *folder,
                             const json_t *result, GArray *findings, mv_error *error);

/* atlas_file.c */
GString *mv_labellings_text(const mv_study *study);
GString *mv_behaviours_text(const mv_study *study);
mv_status mv_labellings_read(const mv_experiment *experiment, const char *folder,
                             const json_t *result, GArray *findings, mv_error *error);

#endif
