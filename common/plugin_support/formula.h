/* A criterion made from a formula for one genome. The shipped criteria are all of this form. */
#ifndef MV_PLUGIN_SUPPORT_FORMULA_H
#define MV_PLUGIN_SUPPORT_FORMULA_H

#include "common/numeric/sort.h"
#include "common/numeric/statistics.h"
#include <matevo/criterion.h>

typedef struct mv_formula_input {
    const mv_value *options;
    const double *outputs, *targets;
    size_t points;
    void *scratch; /* two doubles, or one mv_keyed, a point */
} mv_formula_input;

/* Returns the score. Unless `slope` is NULL, it arrives zeroed and receives the score's derivative
 * by each output. */
typedef double mv_formula(const mv_formula_input *input, double *slope);

/* The slots of the criterion. */
mv_status mv_formula_create(mv_formula *formula, const mv_setup *setup, void **self,
                            mv_error *error);
void mv_formula_destroy(void *self);
mv_status mv_formula_score(void *self, const mv_score_batch *batch, double *scores,
                           mv_error *error);
mv_status mv_formula_slopes(void *self, const mv_score_batch *batch, double *by_outputs,
                            double *by_controls, mv_error *error);

/* An entry for any formula's extensions. */
extern const mv_parallel_criterion_extension mv_formula_in_parallel;
#define MV_FORMULA_IN_PARALLEL                                                                     \
    { MV_PARALLEL_CRITERION_EXTENSION, &mv_formula_in_parallel }

/* All the extensions of a criterion whose formula leaves `slope` alone, or fills it in. */
extern const mv_extension mv_formula_plain[], mv_formula_gradient[];

/* Defines the plugin; the remaining arguments are members of mv_plugin. */
#define MV_FORMULA_PLUGIN(formula, direction, targets, ...)                                        \
    static mv_status create(const mv_setup *setup, void **self, mv_error *error) {                 \
        return mv_formula_create((formula), setup, self, error);                                   \
    }                                                                                              \
    static const mv_criterion_ops ops = {sizeof ops, (direction), (targets), mv_formula_score};    \
    MV_PLUGIN(.kind = MV_CRITERION, .create = create, .destroy = mv_formula_destroy, .ops = &ops,  \
              __VA_ARGS__)

#endif
