#include "common/plugin_support/iterate.h"

static const mv_option options[] = {
    {.name = "keep",
     .type = MV_OPTION_BOOL,
     .fallback = "false",
     .help = "Keep the state after every slot, for a caller of mv_loop_run that gives room for it"},
    {0}};

static mv_status run(void *self, const mv_loop_work *work, int64_t *iterations, mv_error *error) {
    const mv_iterate_style style = {.keep = mv_get_bool(self, "keep")};
    return mv_iterate(work, style, iterations, error);
}

static const mv_loop_ops ops = {.size = sizeof ops, .lock_step = true, .run = run};

MV_PLUGIN(.kind = MV_LOOP, .name = "scan",
          .help = "A fixed number of slots; repeats advance in lock-step and share batches",
          .options = options, .ops = &ops);
