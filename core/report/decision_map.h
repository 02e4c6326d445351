/* The decision map: the best genome's output over the plane of two inputs, from the model alone. */
#ifndef MV_REPORT_DECISION_MAP_H
#define MV_REPORT_DECISION_MAP_H

#include "core/device/device.h"
#include "core/report/subject.h"
#include "core/task/task.h"

/* A simulated job's model and task, opened again from its config. Start from {0}. */
typedef struct mv_replica {
    mv_runtime *runtime; /* its own, which repeats no warning and ignores a request to stop */
    mv_config *config;
    mv_device *device;
    mv_layout layout;
    mv_task *task;
} mv_replica;

/* Here and below, a failure only says why there is no map. A job on hardware has no replica. */
mv_status mv_replica_open(const mv_subject *subject, mv_replica *replica, mv_error *error);
void mv_replica_clear(mv_replica *replica);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_replica, mv_replica_clear)

mv_status mv_draw_decision_map(const mv_subject *subject, const mv_replica *replica, mv_page *page,
                               mv_error *error);

#endif
