#include "common/plugin_support/iterate.h"

static mv_status run(void *self, const mv_loop_work *work, int64_t *iterations, mv_error *error) {
    (void)self;
    return mv_iterate(work, (mv_iterate_style){.save_each = true}, iterations, error);
}

static const mv_loop_ops ops = {.size = sizeof ops, .run = run};

MV_PLUGIN(.kind = MV_LOOP, .name = "step",
          .help = "Returns to the host, for a checkpoint and progress, after every iteration",
          .ops = &ops);
