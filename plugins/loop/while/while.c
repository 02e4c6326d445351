#include "common/plugin_support/iterate.h"

static mv_status run(void *self, const mv_loop_work *work, int64_t *iterations, mv_error *error) {
    (void)self;
    return mv_iterate(work, (mv_iterate_style){0}, iterations, error);
}

static const mv_loop_ops ops = {.size = sizeof ops, .run = run};

MV_PLUGIN(.kind = MV_LOOP, .name = "while",
          .help = "Ends as soon as the condition fails, and consults the host by the clock",
          .ops = &ops);
