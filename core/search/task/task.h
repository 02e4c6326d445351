/* Tasks: the points to evaluate, and what the outputs should be. */
#ifndef MV_TASK_TASK_H
#define MV_TASK_TASK_H

#include "core/runtime/config/config.h"
#include <matevo/model.h>

typedef struct mv_points {
    size_t count;
    double *inputs;  /* count x input_count, in [-1, 1] */
    double *volts;   /* the same, mapped onto the input electrodes' ranges */
    double *targets; /* NULL when all labellings are sought */
    size_t *rows;    /* each point's number before the split, from 0 */
} mv_points;

typedef struct mv_task {
    size_t input_count;
    char *
        *names; /* of the inputs and then the target: a table's headings, or x0, x1... and target */
    mv_range *spans; /* one an input: its values that `inputs` holds as -1 and 1 */
    mv_points train, validation, test; /* the last two may be empty */
    bool two_classes;                  /* targets are 0 and 1 */
    double labelling_gap;              /* above 0: all labellings are sought, with this gap in nA */
    double ring_gap;                   /* a ring's room between its classes */
    char *words[2];                    /* a table's names for the classes, or NULL */
} mv_task;

extern const mv_option mv_task_kinds[];

#define MV_MAX_STAGES 100

/* A task whose `points` or `gap` is a list has one stage for each entry; any other has one. */
size_t mv_task_stages(const mv_value *section);

/* `ranges` holds one range for each electrode of `layout`. */
mv_status mv_task_new(mv_runtime *runtime, const mv_value *section, size_t stage,
                      const mv_layout *layout, const mv_range *ranges, mv_task **task,
                      mv_error *error);
/* One of a point's `inputs`, as the user's table gives it. */
double mv_task_unscale(const mv_task *task, size_t input, double scaled);
void mv_task_free(mv_task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_task, mv_task_free)

#endif
