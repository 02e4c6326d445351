/* The kinds of task, each of which makes the points that task.c then splits and maps to volts. */
#ifndef MV_TASK_KINDS_H
#define MV_TASK_KINDS_H

#include "core/search/task/task.h"
#include <math.h>

typedef struct mv_task_source {
    mv_runtime *runtime;
    const mv_value *section;
    size_t stage;
    mv_wanted_targets wanted;
    const mv_layout *layout; /* of the one node; NULL for a network */
    const mv_range *ranges;  /* of its electrodes */
} mv_task_source;

/* Each shapes the task, sets its classes, and puts all its points in `task->train`, with their
 * inputs as they come: task.c maps them from `task->spans` onto [-1, 1]. */
typedef mv_status mv_task_maker(const mv_task_source *source, mv_task *task, mv_error *error);
mv_task_maker mv_make_boolean, mv_make_table, mv_make_ring, mv_make_capacity, mv_make_images;

/* The same for a capacity task's file, all of whose columns are inputs. */
mv_task_maker mv_task_read_points;

static inline void mv_set_text(char **place, const char *text) {
    g_free(*place);
    *place = g_strdup(text);
}

/* Gives the task the usual names, no units, and spans of [-1, 1]. */
void mv_task_shape(mv_task *task, size_t input_count, size_t target_count);
/* The same from its `height` and `width`, with spans of a byte. */
void mv_task_shape_images(mv_task *task);
/* What does not fit in memory is refused, with its size. */
mv_status mv_points_allocate(mv_points *points, size_t count, size_t input_count,
                             size_t target_count, mv_error *error);

/* Refuses points with another number of inputs than one node's device.inputs has. */
mv_status mv_task_expect_inputs(const mv_task_source *source, const mv_value *blamed, size_t count,
                                mv_error *error);

/* Sets the `scalings` of a user's inputs from their units and the section's `input_range`. */
mv_status mv_task_plan_scaling(const mv_task_source *source, mv_task *task, mv_error *error);
/* Refuses a row outside a span that is given, or outside an electrode's range. */
mv_status mv_task_check_row(const mv_task *task, mv_place place, const double *row,
                            mv_error *error);
void mv_task_find_spans(mv_task *task);
/* Maps inputs from the task's spans onto [-1, 1] and, if it has a layout, adds their volts. */
mv_status mv_points_scale(const mv_task *task, mv_points *points, mv_error *error);

/* Moves shares of `task->train` to validation and test, as the section's `split` asks. */
mv_status mv_task_split(const mv_task_source *source, mv_task *task, mv_error *error);

#endif
