/* Criteria: outputs and targets to a score. */
#ifndef MATEVO_CRITERION_H
#define MATEVO_CRITERION_H

#include <matevo/plugin.h>

MV_BEGIN_DECLS

typedef enum mv_direction { MV_HIGHER_IS_BETTER = 1, MV_LOWER_IS_BETTER = -1 } mv_direction;

typedef enum mv_targets {
    MV_TWO_CLASSES,     /* every target is 0 or 1, and both occur */
    MV_ANY_TARGETS,     /* real numbers too */
    MV_NO_TARGETS,      /* `targets` is not read, and may be NULL */
    MV_UNSTATED_TARGETS /* it is given any task's, but `matevo plugin test` tries only two classes
                         */
} mv_targets;

/* One read-out of many genomes; with several read-outs the core averages the scores. Outputs may
 * be constant or not finite. Such a genome is unusable and its score is ignored, so return any
 * number for it, but no error. */
typedef struct mv_score_batch {
    size_t size;
    size_t genomes, points, control_count;
    const double *outputs;  /* genomes x points, in nA */
    const double *targets;  /* one a point */
    const double *controls; /* genomes x control_count, in volts */
} mv_score_batch;

typedef struct mv_criterion_ops {
    size_t size;
    mv_direction direction;
    mv_targets targets;
    /* Writes one score a genome. A score that is not finite makes its genome unusable. */
    mv_status (*score)(void *self, const mv_score_batch *batch, double *scores, mv_error *error);
} mv_criterion_ops;

static inline const mv_criterion_ops *mv_criterion_of(const mv_instance *criterion) {
    return (const mv_criterion_ops *)criterion->plugin->ops;
}

#define MV_PARALLEL_CRITERION_EXTENSION "criterion-parallel/1"

typedef struct mv_parallel_criterion_extension {
    /* As `score`, but called from many threads at once, each with some genomes of a large batch. */
    mv_status (*score)(void *self, const mv_score_batch *batch, double *scores, mv_error *error);
} mv_parallel_criterion_extension;

#define MV_CRITERION_GRADIENT_EXTENSION "criterion-gradient/1"

typedef struct mv_criterion_gradient_extension {
    /* Writes each score's derivative by its outputs (genomes x points) and, if the score reads
     * them, by its controls (genomes x control_count). Both arrive zeroed. */
    mv_status (*gradient)(void *self, const mv_score_batch *batch, double *by_outputs,
                          double *by_controls, mv_error *error);
} mv_criterion_gradient_extension;

/* For a network of devices, whose outputs may mean something only together. */
#define MV_JOINT_CRITERION_EXTENSION "criterion-joint/1"

typedef struct mv_joint_batch {
    size_t size;
    size_t points, width;
    /* 0: the targets are values, one for each output. Otherwise each is a class from 0, and there
     * is an output for each class, or one for two classes. */
    size_t classes;
    const double *outputs; /* points x width */
    const double *targets;
} mv_joint_batch;

typedef struct mv_joint_criterion_extension {
    /* Writes the score, and its derivative by each output: points x width, zeroed. */
    mv_status (*score)(void *self, const mv_joint_batch *batch, double *score, double *by_outputs,
                       mv_error *error);
} mv_joint_criterion_extension;

MV_END_DECLS

#endif
