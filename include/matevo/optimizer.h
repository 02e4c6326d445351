/* Optimizers: `ask` for genomes, then `tell` how they did. The two alternate, once an iteration.
 * The core keeps the best genome, the history and the budget. */
#ifndef MATEVO_OPTIMIZER_H
#define MATEVO_OPTIMIZER_H

#include <matevo/model.h>

MV_BEGIN_DECLS

enum { MV_GOAL_CORRELATION = 1, MV_GOAL_GAP = 2, MV_GOAL_FITNESS = 4, MV_GOAL_ACCURACY = 8 };

/* Scores made-up outputs (genomes x points x readouts) as mv_tell.scores would: higher is better,
 * and NaN is unusable. It measures nothing. Call it only within `ask` or `tell`. */
typedef mv_status mv_score_function(void *context, size_t genomes, const double *controls,
                                    const double *outputs, double *scores, mv_error *error);

/* Arrives in mv_setup.problem, and stays as it is. A resumed search may have other goals. */
typedef struct mv_problem {
    size_t size;
    size_t control_count;
    const mv_range *ranges; /* one a control; low == high pins it */
    size_t points, readouts;
    const double *targets; /* one a point; NULL when all labellings are sought */
    bool two_classes;      /* the targets are 0 and 1 */
    /* Above 0, all labellings of the points are sought, and one is solved when its gap reaches
     * this many nA. Only an optimizer with MV_ARCHIVE_EXTENSION is given such a problem. */
    double labelling_gap;
    bool noisy;                /* evaluating a genome again gives other outputs */
    bool gradients;            /* MV_ASK_GRADIENT will be answered */
    bool validation;           /* the task has validation points, for MV_ASK_VALIDATE */
    const mv_instance *hasher; /* never NULL: the experiment's, for finding equal genomes */
    const mv_range *clipping;  /* nA: where outputs saturate; NULL if they do not */

    /* Check the rest with MV_HAS. It is advice: the core alone decides whether a goal is met. */
    uint32_t goals;           /* MV_GOAL_*: those of the next four that are set; all must hold */
    double goal_correlation;  /* with the targets, as a mean over the read-outs */
    double goal_gap;          /* nA, in every read-out */
    double goal_fitness;      /* in the sign of mv_tell.scores */
    double goal_accuracy;     /* 0 to 1 */
    mv_score_function *score; /* NULL if not offered */
    void *score_context;
    double noise_std; /* nA, of one reading, as far as it is known; 0 if it is not */
    /* Above 0, the goal also needs 95% of draws to read right at one threshold when every electrode
     * is off by a Gaussian error of this many volts. */
    double robust_volts;
    /* NULL, or an earlier solution's controls, to search near. The core evaluates them before the
     * first `ask`, unless there are no targets or the optimizer has MV_CLAIM_EXTENSION. */
    const double *start;
    double resolution; /* above 0, what is asked is rounded to a multiple of this many volts */
} mv_problem;

enum {
    MV_ASK_FRESH = 1,    /* measure again, whatever the cache holds */
    MV_ASK_GRADIENT = 2, /* only if the problem offers gradients */
    /* Also score these genomes on the validation points, and choose the run's best among such
     * genomes by that score. Ignored with a subset, or if there are no such points. */
    MV_ASK_VALIDATE = 4
};

/* The caller zeroes it and sets `size`. The arrays are the optimizer's, valid until `tell` ends. */
typedef struct mv_ask {
    size_t size;
    size_t genomes;         /* 0: the optimizer has nothing left to try, and the search ends */
    const double *controls; /* genomes x control_count, each within its range */
    /* Optional: evaluate only these points. With two classes, both must be among them. Genomes
     * scored on a subset cannot become the run's best. */
    const size_t *subset;
    size_t subset_count;
    uint32_t flags;
} mv_ask;

/* A genome is unusable if an output is clipped or not finite, if all are equal, or if the budget
 * ran out before its turn. It has no score or gradient then, and outputs only if it had its turn.
 */
typedef struct mv_tell {
    size_t size;
    size_t genomes, points;
    const bool *usable;
    const double *scores;    /* higher is better: the core negates a criterion that is a loss */
    const double *outputs;   /* genomes x points x readouts, in nA */
    const double *gradients; /* of `scores`, genomes x control_count; NULL unless asked for */
    size_t skipped;          /* the genomes at the end that the budget did not reach */
    /* Check with MV_HAS. The voltages applied, genomes x control_count; NULL if those asked for. */
    const double *controls;
    /* NULL unless the problem has `robust_volts`. For each genome that meets the rest of the goal,
     * about the error in volts that it tolerates; NaN for the others. `scores` are then ranks: that
     * error where it is known, and below 0, in the criterion's order, where it is not. */
    const double *tolerances;
} mv_tell;

typedef struct mv_optimizer_ops {
    size_t size;
    mv_status (*ask)(void *self, mv_ask *ask, mv_error *error);
    mv_status (*tell)(void *self, const mv_tell *tell, mv_error *error);
} mv_optimizer_ops;

static inline const mv_optimizer_ops *mv_optimizer_of(const mv_instance *optimizer) {
    return (const mv_optimizer_ops *)optimizer->plugin->ops;
}

/* For an optimizer that knows how long a search should be. */
#define MV_BOUND_EXTENSION "bound/1"

typedef struct mv_bound_extension {
    uint64_t iterations; /* of a search that is given neither a bound nor a budget */
} mv_bound_extension;

/* For an optimizer that aims at the goal itself and models the noise. A genome that it claims is
 * judged against the goal whatever its score, and under noise no other is worth measuring again. */
#define MV_CLAIM_EXTENSION "claim/1"

typedef struct mv_claim_extension {
    /* Called after `tell`, and changes nothing. Whether a genome of that batch is believed to meet
     * the goal, and which. */
    bool (*claim)(void *self, size_t *genome);
    /* Optional, and called before the next `ask`: the claim was not confirmed. `outputs` is NULL,
     * or the means of about so many fresh readings of each point. */
    void (*refuse)(void *self, const double *outputs, double readings);
} mv_claim_extension;

/* For an optimizer that keeps many answers at once. The core writes them to atlas.csv. */
#define MV_ARCHIVE_EXTENSION "archive/1"

typedef struct mv_archive_entry {
    /* When labellings are sought, the labelling, with point 0 as its most significant bit;
     * otherwise the hasher's key of a behaviour. */
    uint64_t key;
    bool solved;
    double value; /* the labelling's gap in nA; for a behaviour, its score as told */
    const double *controls;
} mv_archive_entry;

typedef struct mv_archive_extension {
    size_t (*count)(void *self);
    /* The entries that are solved; every behaviour counts. Called each iteration: keep it cheap. */
    size_t (*solved)(void *self);
    /* `controls` is valid until the next `ask`. */
    void (*entry)(void *self, size_t index, mv_archive_entry *entry);
} mv_archive_extension;

/* For an archive of labellings, whose solved entries the core confirms under noise. */
#define MV_REFUSAL_EXTENSION "refusal/1"

typedef struct mv_refusal_extension {
    /* Fresh readings did not show that this entry is solved, so it is to be sought again. Called
     * after `tell`. The entries with a lower index that are solved must keep their places. */
    void (*refuse)(void *self, uint64_t key);
} mv_refusal_extension;

MV_END_DECLS

#endif
