#include "common/plugin_support/formula.h"
#include <stdlib.h>

typedef struct formula_criterion {
    mv_formula *formula;
    const mv_value *options;
    void *scratch;
    size_t scratch_points;
} formula_criterion;

mv_status mv_formula_create(mv_formula *formula, const mv_setup *setup, void **self,
                            mv_error *error) {
    formula_criterion *criterion = malloc(sizeof *criterion);
    if (!criterion) {
        return mv_fail_memory(error);
    }
    *criterion = (formula_criterion){.formula = formula, .options = setup->options};
    *self = criterion;
    return MV_OK;
}

void mv_formula_destroy(void *self) {
    formula_criterion *criterion = self;
    free(criterion->scratch);
    free(criterion);
}

/* Either of `scores` and `slopes` may be NULL. */
static mv_status apply(formula_criterion *criterion, const mv_score_batch *batch, double *scores,
                       double *slopes, mv_error *error) {
    if (batch->points > criterion->scratch_points) {
        void *larger = reallocarray(criterion->scratch, batch->points, 2 * sizeof(double));
        if (!larger) {
            return mv_fail_memory(error);
        }
        criterion->scratch = larger;
        criterion->scratch_points = batch->points;
    }
    for (size_t genome = 0; genome < batch->genomes; genome++) {
        const size_t first = genome * batch->points;
        const mv_formula_input input = {criterion->options, batch->outputs + first, batch->targets,
                                        batch->points, criterion->scratch};
        const double score = criterion->formula(&input, slopes ? slopes + first : NULL);
        if (scores) {
            scores[genome] = score;
        }
    }
    return MV_OK;
}

mv_status mv_formula_score(void *self, const mv_score_batch *batch, double *scores,
                           mv_error *error) {
    return apply(self, batch, scores, NULL, error);
}

/* Each call has scratch memory of its own. */
static mv_status score_part(void *self, const mv_score_batch *batch, double *scores,
                            mv_error *error) {
    const formula_criterion *shared = self;
    formula_criterion own = {.formula = shared->formula, .options = shared->options};
    const mv_status status = apply(&own, batch, scores, NULL, error);
    free(own.scratch);
    return status;
}

mv_status mv_formula_slopes(void *self, const mv_score_batch *batch, double *by_outputs,
                            double *by_controls, mv_error *error) {
    (void)by_controls;
    return apply(self, batch, NULL, by_outputs, error);
}

static const mv_criterion_gradient_extension gradient_table = {mv_formula_slopes};

const mv_parallel_criterion_extension mv_formula_in_parallel = {score_part};

const mv_extension mv_formula_plain[] = {MV_FORMULA_IN_PARALLEL, {0}};
const mv_extension mv_formula_gradient[] = {
    MV_FORMULA_IN_PARALLEL, {MV_CRITERION_GRADIENT_EXTENSION, &gradient_table}, {0}};
