/* Plans: what differs between seeking one function, a chip's capacity and the narrowest ring. */
#ifndef MV_RUN_PLAN_H
#define MV_RUN_PLAN_H

#include "common/system/text.h"
#include "core/jobs/run/study.h"
#include "core/runtime/folder/folder.h"

/* How a study did, to compare seeds by. */
typedef struct mv_standing {
    bool success;
    double value;        /* the plan's `measure`; NaN if there is none */
    double merit;        /* higher is better */
    const mv_best *best; /* breaks ties; NULL where labellings are sought */
} mv_standing;

typedef struct mv_plan {
    const char *mode, *measure;
    bool ladder; /* a stage is tried only once the one before it has succeeded */
    mv_turn first_turn;
    bool (*search_succeeded)(const mv_stage *stage);
    /* For stages of several searches: the one after the latest, if any, and the stage's goal. */
    bool (*next_turn)(const mv_stage *stage, mv_turn *turn);
    bool (*stage_succeeded)(const mv_stage *stage);
    void (*take_stock)(mv_stage *stage); /* optional, after each iteration */

    /* The history's header and rows, after the counts that all plans have. */
    void (*append_columns)(const mv_rules *rules, GString *row);
    void (*append_cells)(mv_stage *stage, GString *row);
    mv_standing (*standing)(const mv_study *study);
    void (*describe)(const mv_study *study, json_t *result);
} mv_plan;

extern const mv_plan mv_single_plan, mv_ladder_plan;
/* Capacity by one search for all labellings, and by a search for each. */
extern const mv_plan mv_archive_plan, mv_labelling_plan;

/* Appends ",control_0,control_1" and so on. */
void mv_append_control_names(const mv_rules *rules, GString *row);

/* The text of atlas.csv; NULL if the study has none (atlas_file.c). */
GString *mv_study_atlas(const mv_study *study);

#endif
