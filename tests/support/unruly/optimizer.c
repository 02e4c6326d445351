/* Walks both of two controls up from 0 by `step`, heedless of their ranges, and saves no state. */
#include <matevo/optimizer.h>

static const mv_option options[] = {
    {"step", MV_OPTION_REAL, "Volts an iteration", .fallback = "0.01"},
    {"end", MV_OPTION_REAL, "Where it has nothing left to try", .fallback = "10"},
    {0}};

static double controls[2];

static mv_status ask(void *self, mv_ask *request, mv_error *error) {
    controls[0] = controls[1] += mv_get_real(self, "step");
    request->genomes = controls[0] < mv_get_real(self, "end");
    request->controls = controls;
    return MV_OK;
}

static mv_status tell(void *self, const mv_tell *results, mv_error *error) {
    return MV_OK;
}

static const mv_optimizer_ops ops = {sizeof ops, ask, tell};

MV_PLUGIN(.kind = MV_OPTIMIZER, .name = "unruly", .help = "For tests", .options = options,
          .ops = &ops);
