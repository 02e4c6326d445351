#include "core/search/task/kinds.h"

mv_status mv_make_ring(const mv_task_source *source, mv_task *task, mv_error *error) {
    MV_TRY(mv_task_expect_inputs(source, source->section, 2, error));
    mv_task_shape(task, 2, 1);
    task->classes = 2;
    task->ring_gap = mv_get(source->section, "gap")->items[source->stage]->real;
    const double width = (1 - task->ring_gap) / 2;
    mv_random random = mv_random_stream(mv_runtime_host(source->runtime),
                                        (uint64_t)mv_get_int(source->section, "seed"), "ring");
    mv_points *points = &task->train;
    MV_TRY(mv_points_allocate(points, mv_get_size(source->section, "samples"), 2, 1, error));
    for (size_t i = 0; i < points->count; i++) {
        const bool outer = i % 2;
        const double near = outer ? 1 - width : 0, far = outer ? 1 : width;
        /* Uniform in the square of the radius is uniform in area. */
        const double radius = sqrt(mv_random_between(&random, near * near, far * far));
        const double angle = mv_random_between(&random, 0, 2 * G_PI);
        points->inputs[2 * i] = radius * cos(angle);
        points->inputs[2 * i + 1] = radius * sin(angle);
        points->targets[i] = outer;
    }
    return MV_OK;
}
