/* A matevo loop: tests, then steps, and gives the host its turn every few iterations. */
#include <matevo/loop.h>

/* The core adds `max_iterations` to every loop's options. */
static const mv_option options[] = {{.name = "every",
                                     .type = MV_OPTION_INT,
                                     .fallback = "10",
                                     .min = 1,
                                     .max = INFINITY,
                                     .resumable = true,
                                     .help = "Iterations between the host's turns"},
                                    {0}};

/* `iterations` must count the completed steps however the loop ends. `self` holds the options,
 * checked and with defaults filled in. */
static mv_status run(void *self, const mv_loop_work *work, int64_t *iterations, mv_error *error) {
    const int64_t every = mv_get_int(self, "every");
    int64_t last_turn = 0;
    *iterations = 0;
    while (*iterations < work->max_iterations && work->condition(work->state)) {
        MV_TRY(work->body(work->state, error));
        ++*iterations;
        /* In its turn the host shows progress, writes checkpoints and notices Ctrl-C. */
        if (work->observe && *iterations - last_turn >= every) {
            last_turn = *iterations;
            MV_TRY(work->observe(work->state, false, error));
        }
    }
    return MV_OK;
}

static const mv_loop_ops ops = {.size = sizeof ops, .run = run};

MV_PLUGIN(.kind = MV_LOOP, .name = "@NAME@", .help = "Reports every few iterations",
          .options = options, .ops = &ops);
