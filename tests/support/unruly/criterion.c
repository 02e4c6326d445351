/* Scores by the first output, and fails at its UNRULY_CALLS-th call if that variable is set. */
#include <matevo/criterion.h>
#include <stdlib.h>

static mv_status score(void *self, const mv_score_batch *batch, double *scores, mv_error *error) {
    static long calls;
    const char *limit = getenv("UNRULY_CALLS");
    if (limit && ++calls >= strtol(limit, NULL, 10)) {
        return mv_fail(error, MV_FAILED, "the criterion gave up");
    }
    for (size_t i = 0; i < batch->genomes; i++) {
        scores[i] = batch->outputs[i * batch->points];
    }
    return MV_OK;
}

static const mv_criterion_ops ops = {sizeof ops, MV_LOWER_IS_BETTER, MV_NO_TARGETS, score};

MV_PLUGIN(.kind = MV_CRITERION, .name = "unruly", .help = "For tests", .ops = &ops);
