#include "core/search/task/kinds.h"

enum { USUAL_POINTS = 4, MOST_POINTS = 16 };

/* The points of brainspy-tasks. */
static const double standard[][2] = {
    {-0.5, -0.5},    {-0.5, 1},        {1, -0.5},       {1, 1},       {-0.0625, 0.375},
    {0.6875, 0.375}, {0.375, -0.0625}, {0.375, 0.6875}, {-1, 0.8125}, {0.8125, -1}};

static mv_status take_coordinates(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *list = mv_get(source->section, "coordinates");
    const size_t width = source->layout->input_count;
    mv_task_shape(task, width, 1);
    MV_TRY(mv_task_plan_scaling(source, task, error));
    MV_TRY(mv_points_allocate(&task->train, list->count, width, 0, error));
    for (size_t i = 0; i < list->count; i++) {
        const mv_value *point = list->items[i];
        MV_TRY(mv_task_expect_inputs(source, point, point->count, error));
        double *row = task->train.inputs + i * width;
        for (size_t k = 0; k < width; k++) {
            row[k] = point->items[k]->real;
        }
        MV_TRY(mv_task_check_row(task, point->place, row, error));
    }
    return MV_OK;
}

static mv_status take_points(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *section = source->section;
    const mv_value *coordinates = mv_get(section, "coordinates"), *file = mv_get(section, "file");
    if (!source->layout) {
        return mv_fail_at(error, section, "a capacity task is for one node, and not a network");
    }
    if (coordinates && file) {
        return mv_fail_at(error, file, "give task.coordinates or task.file, not both");
    }
    if (coordinates || file) {
        return file ? mv_task_read_points(source, task, error)
                    : take_coordinates(source, task, error);
    }
    MV_TRY(mv_task_expect_inputs(source, section, 2, error));
    mv_task_shape(task, 2, 1);
    MV_TRY(mv_points_allocate(&task->train, G_N_ELEMENTS(standard), 2, 0, error));
    memcpy(task->train.inputs, standard, sizeof standard);
    return MV_OK;
}

static mv_status refuse_twins(const mv_value *section, const mv_task *task, mv_error *error) {
    const size_t width = task->input_count;
    for (size_t i = 0; i < task->train.count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (memcmp(task->train.inputs + i * width, task->train.inputs + earlier * width,
                       width * sizeof(double)) == 0) {
                return mv_fail_at(error, section,
                                  "points %zu and %zu, counted from 0, are the same, so no device "
                                  "can tell them apart",
                                  earlier, i);
            }
        }
    }
    return MV_OK;
}

mv_status mv_make_capacity(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *section = source->section, *counts = mv_get(section, "points");
    MV_TRY(take_points(source, task, error));
    const bool own = mv_get(section, "coordinates") || mv_get(section, "file");
    const size_t available = task->train.count;
    const size_t wanted = counts ? (size_t)counts->items[source->stage]->integer
                          : own  ? available
                                 : USUAL_POINTS;
    if (wanted > available) {
        return mv_fail_at(error, counts,
                          "task.points is %zu, but %s %zu; list all the points under "
                          "task.coordinates, or in task.file",
                          wanted, own ? "your own points are" : "the standard points are",
                          available);
    }
    if (wanted < 2 || wanted > MOST_POINTS) {
        return mv_fail_at(error, section, "a capacity task takes 2 to %d points, not %zu",
                          MOST_POINTS, wanted);
    }
    task->train.count = wanted;
    task->classes = 2;
    task->labelling_gap = mv_get_real(section, "gap");
    return refuse_twins(section, task, error);
}
