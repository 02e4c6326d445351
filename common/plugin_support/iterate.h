/* The bounded loop from which the shipped loop plugins are made. */
#ifndef MV_PLUGIN_SUPPORT_ITERATE_H
#define MV_PLUGIN_SUPPORT_ITERATE_H

#include <matevo/loop.h>

typedef struct mv_iterate_style {
    bool save_each; /* ask for a checkpoint after every iteration, and do not watch the clock */
    bool keep;      /* fill every slot of the work's `kept`, if it has one */
} mv_iterate_style;

/* As mv_loop_ops.run. */
mv_status mv_iterate(const mv_loop_work *work, mv_iterate_style style, int64_t *iterations,
                     mv_error *error);

#endif
