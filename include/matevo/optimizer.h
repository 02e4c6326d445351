/* Optimizers: `ask` for genomes, then `tell` how they did. The two alternate, once an iteration.
 * The core keeps the best genome, the history and the budget. */
#ifndef MATEVO_OPTIMIZER_H
#define MATEVO_OPTIMIZER_H

#include <matevo/model.h>

MV_BEGIN_DECLS

/* Arrives in mv_setup.problem, and stays as it is. */
typedef struct mv_problem {
    size_t size;
    size_t control_count;
    const mv_range *ranges; /* one a control */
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
} mv_tell;

typedef struct mv_optimizer_ops {
    size_t size;
    mv_status (*ask)(void *self, mv_ask *ask, mv_error *error);
    mv_status (*tell)(void *self, const mv_tell *tell, mv_error *error);
} mv_optimizer_ops;

static inline const mv_optimizer_ops *mv_optimizer_of(const mv_instance *optimizer) {
    return (const mv_optimizer_ops *)optimizer->plugin->ops;
}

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

MV_END_DECLS

#endif
