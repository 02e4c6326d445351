/* A goal: what a run's searches are for. It says what counts as a claim, when to stop and what to
 * record. Nothing outside this folder and the goal's report page asks which one it is. */
#ifndef MV_SEARCH_GOAL_GOAL_H
#define MV_SEARCH_GOAL_GOAL_H

#include "common/system/text.h"
#include "core/search/goal/study.h"

/* Every goal: GOAL(x) stands for `const mv_goal mv_x_goal`. The first that applies is taken. */
#define MV_GOALS(GOAL) GOAL(inputs) GOAL(archive) GOAL(labelling) GOAL(ladder) GOAL(target)

/* How a study did, to compare seeds by. */
typedef struct mv_standing {
    bool success;
    double value;    /* the goal's `measure`; NaN if there is none */
    double merit;    /* higher is better */
    mv_stage *stage; /* whose solution is reported, and breaks ties; NULL if none is */
} mv_standing;

/* A solution that a finished run holds, with the targets that it is for. */
typedef struct mv_finding {
    size_t stage; /* in the task's list */
    char *name;   /* NULL for a run's one best */
    double *targets;
    mv_solution solution;
} mv_finding;

/* Those marked * are required. */
typedef struct mv_goal {
    const char *mode, *measure; /* * as result.json names them */
    bool (*applies)(const mv_experiment *experiment,
                    const mv_plugin *optimizer); /* * but of the last */
    /* Adjusts the rules that the config gives. */
    void (*adopt)(mv_rules *rules);

    /* The stage to work on, or NULL at the end; by default, each in turn. */
    mv_stage *(*current)(const mv_study *study);
    bool rivals; /* the stages share one budget, and only the one that is reported is concluded */
    mv_turn first_turn;
    bool (*search_succeeded)(const mv_stage *stage); /* * */
    /* For stages of several searches: the one after the latest, if any, and the stage's goal. */
    bool (*next_turn)(const mv_stage *stage, mv_turn *turn);
    bool (*stage_succeeded)(const mv_stage *stage);
    /* After each iteration. It may have claims tried. */
    mv_status (*take_stock)(mv_stage *stage, mv_error *error);

    /* The history's first column, if it must tell stages apart, and a stage's cell in it. */
    const char *stage_column;
    void (*append_stage)(const mv_stage *stage, GString *row);
    /* * The history's header and rows, after the counts that all goals have. */
    void (*append_columns)(const mv_rules *rules, GString *row);
    void (*append_cells)(mv_stage *stage, GString *row);
    /* * How far a stage is, if it is not over, and a few words on what it has found. */
    mv_progress (*progress)(const mv_stage *stage, char *detail, size_t size);

    mv_standing (*standing)(const mv_study *study);          /* * */
    void (*describe)(const mv_study *study, json_t *result); /* * */
    GString *(*atlas)(const mv_study *study);                /* the text of atlas.csv, or NULL */
    /* * Says in words what `describe` wrote. */
    void (*summarise)(const mv_rules *rules, const json_t *result, GString *text);
    /* * Appends the mv_findings of a run's folder. */
    mv_status (*read_findings)(const mv_experiment *experiment, const char *folder,
                               const json_t *result, GArray *findings, mv_error *error);
} mv_goal;

#define MV_DECLARE_GOAL(name) extern const mv_goal mv_##name##_goal;
MV_GOALS(MV_DECLARE_GOAL)

/* Chooses the goal of the experiment's config, and reads its bounds. */
mv_status mv_rules_read(mv_experiment *experiment, const mv_instance *hasher, mv_rules *rules,
                        mv_error *error);

/* The solutions in the folder of a run of this experiment; the list may be empty. */
mv_status mv_findings_read(const mv_experiment *experiment, const char *folder,
                           const json_t *result, GArray **findings, mv_error *error);

#endif
