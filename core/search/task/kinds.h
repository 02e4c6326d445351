/* The kinds of task, each of which makes the points that task.c then splits and maps to volts. */
#ifndef MV_TASK_KINDS_H
#define MV_TASK_KINDS_H

#include "core/search/task/task.h"
#include <math.h>

typedef struct mv_task_source {
    mv_runtime *runtime;
    const mv_value *section;
    size_t stage;
} mv_task_source;

/* Each puts all its points in `task->train`, without their volts. */
typedef mv_status mv_task_maker(const mv_task_source *source, mv_task *task, mv_error *error);
mv_task_maker mv_make_boolean, mv_make_table, mv_make_ring, mv_make_capacity;

void mv_points_allocate(mv_points *points, size_t count, size_t input_count, bool targets);
void mv_points_clear(mv_points *points);

/* Refuses a task whose points have another number of inputs than device.inputs has. */
mv_status mv_task_expect_inputs(const mv_task *task, const mv_value *blamed, size_t count,
                                mv_error *error);

/* Maps a user's row of inputs from the section's `input_range` onto [-1, 1]. */
mv_status mv_task_scale_row(const mv_value *section, mv_place place, const double *row,
                            size_t count, double *inputs, mv_error *error);

/* Moves shares of `task->train` to validation and test, as the section's `split` asks. */
mv_status mv_task_split(const mv_task_source *source, mv_task *task, mv_error *error);

#endif
