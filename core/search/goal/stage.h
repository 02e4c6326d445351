/* A stage: the searches that one seed spends on one entry of a task's list.
 *
 * Whether a stage is over is worked out from its counts and the rules, and never stored. That is
 * what lets `resume` extend a run by changing the rules. */
#ifndef MV_SEARCH_GOAL_STAGE_H
#define MV_SEARCH_GOAL_STAGE_H

#include "core/search/search.h"

typedef struct mv_rules {
    mv_experiment *experiment;
    const mv_instance *hasher;
    const struct mv_goal *goal;
    mv_requirements required;
    uint64_t max_iterations; /* of one search */
    uint64_t budget;         /* evaluations, for one stage, or for all if they are rivals */
    uint64_t attempts;
    double accuracy; /* at which a ring counts as separated */
    /* The controls of `start`, for the stages of this layout; NULL without one. */
    const mv_layout *start_layout;
    double start[MV_MAX_ELECTRODES];
} mv_rules;

/* Which search of a stage. */
typedef struct mv_turn {
    uint64_t labelling; /* point 0 is its highest bit; 0 for the task's own targets */
    uint64_t attempt;
} mv_turn;

typedef struct mv_milestone {
    uint64_t evaluations, solved;
} mv_milestone;

typedef struct mv_labelled {
    bool found, solved;
    uint64_t bound; /* the max_iterations of its latest first attempt; an archive's retry_at */
    double gap;
    double controls[];
} mv_labelled;

typedef struct mv_stage {
    const mv_rules *rules;
    size_t index; /* in the task's list */
    const mv_task *task;
    struct mv_study *study;

    mv_turn turn;
    mv_search *search;                          /* the latest */
    uint64_t past_iterations, past_evaluations; /* of those before it */
    mv_solution kept;                           /* the best of those, if they had its targets */

    uint64_t solved;    /* labellings */
    GArray *milestones; /* each time that `solved` was higher than ever */
    GArray *answers; /* of mv_labelled: up to the last labelling that had a search or a verdict */

    GString *cells; /* the history's text for the search's best, which seldom changes */
    uint64_t cells_revision;
} mv_stage;

mv_status mv_stage_open(mv_stage *stage, struct mv_study *study, size_t index, mv_error *error);
void mv_stage_clear(mv_stage *stage);
void mv_stage_transfer(mv_stage *stage, uint32_t version, mv_state *state);

/* The stop_reason, or NULL while there is work to do. */
const char *mv_stage_stop_reason(const mv_stage *stage);
/* Moves on to the next search if need be, and asks it. */
mv_status mv_stage_ask(mv_stage *stage, mv_error *error);
/* Ends the iteration, unless the search turned out to be exhausted, and takes stock. */
mv_status mv_stage_tell(mv_stage *stage, mv_error *error);

uint64_t mv_stage_iterations(const mv_stage *stage);
uint64_t mv_stage_evaluations(const mv_stage *stage);
mv_solution *mv_stage_best(const mv_stage *stage);

/* Whether the latest search is over, and whether the stage has found any usable genome. */
bool mv_stage_search_ended(const mv_stage *stage);
bool mv_stage_found(const mv_stage *stage);
mv_labelled *mv_stage_answer(const mv_stage *stage, uint64_t labelling);
enum { MV_MOST_LABELLED = 64 };

/* Fills `targets` with a labelling of so many points, and returns it. */
double *mv_labelling_targets(uint64_t labelling, size_t points, double *targets);

/* The labellings of the task's points that are not constant. */
uint64_t mv_stage_labellings(const mv_stage *stage);

#endif
