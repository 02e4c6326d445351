#include "core/search/task/kinds.h"

enum { CORNERS = 4 };

mv_status mv_make_boolean(const mv_task_source *source, mv_task *task, mv_error *error) {
    static const double corners[CORNERS][2] = {{-1, -1}, {-1, 1}, {1, -1}, {1, 1}};
    static const struct {
        const char *name;
        double truth[CORNERS];
    } gates[] = {{"and", {0, 0, 0, 1}}, {"or", {0, 1, 1, 1}},  {"nand", {1, 1, 1, 0}},
                 {"nor", {1, 0, 0, 0}}, {"xor", {0, 1, 1, 0}}, {"xnor", {1, 0, 0, 1}}};
    MV_TRY(mv_task_expect_inputs(source, source->section, 2, error));
    mv_task_shape(task, 2, 1);
    const char *gate = mv_get_text(source->section, "gate");
    const bool all = strcmp(gate, "all") == 0;
    task->classes = 2;
    task->labelling_gap = all ? mv_get_real(source->section, "gap") : 0;
    MV_TRY(mv_points_allocate(&task->train, CORNERS, 2, !all, error));
    memcpy(task->train.inputs, corners, sizeof corners);
    for (size_t i = 0; i < G_N_ELEMENTS(gates); i++) {
        if (strcmp(gate, gates[i].name) == 0) {
            memcpy(task->train.targets, gates[i].truth, sizeof gates[i].truth);
        }
    }
    return MV_OK;
}
