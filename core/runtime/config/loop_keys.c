/* The options that the core gives to every loop. */
#include <matevo/config.h>

static const mv_option loop_options[] = {
    {.name = "max_iterations",
     .type = MV_OPTION_INT,
     .min = 1,
     .max = 1e15,
     .fallback = "100",
     .help = "The most iterations (generations) of one search. If a run leaves it out, a budget "
             "under `stop` lifts it, or else the optimizer may set its own."},
    {.name = "unroll",
     .type = MV_OPTION_BOOL,
     .help = "With jit, another way to choose the loop: true gives scan, or step without jit."},
    {.name = "jit",
     .type = MV_OPTION_BOOL,
     .help = "With unroll, another way to choose the loop: true without unroll gives while."},
    {0},
};

const mv_option *mv_kind_options(mv_kind kind) {
    return kind == MV_LOOP ? loop_options : NULL;
}
