/* Lends the backend's threads to the rest of the core. */
#include "common/plugin_support/scheduler.h"
#include "core/device/device_private.h"
#include <matevo/batch_plan.h>

typedef struct spans {
    size_t total, grain;
    mv_span_work *work;
    void *context;
} spans;

static void work_on_span(void *context, size_t task, size_t thread G_GNUC_UNUSED) {
    const spans *all = context;
    const size_t first = task * all->grain;
    all->work(all->context, first, MIN(all->grain, all->total - first));
}

void mv_device_share(const mv_device *device, size_t total, size_t grain, mv_span_work *work,
                     void *context) {
    mv_backend_run(device->backend, mv_divide_up(total, grain), work_on_span,
                   &(spans){total, grain, work, context});
}
