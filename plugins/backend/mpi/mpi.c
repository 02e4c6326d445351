/* The backend for clusters: another backend on every rank. Without a launcher it is only that other
 * backend, and MPI is not started. */
#include "common/plugin_support/jacobian.h"
#include "common/plugin_support/scheduler.h"
#include "common/system/launch.h"
#include "common/system/pool.h"
#include "plugins/backend/mpi/workers.h"
#include <matevo/cluster.h>
#include <unistd.h>

typedef struct cluster {
    mv_workers workers;
    mv_instance *local;
    bool leading;
    /* The `local` option with a default for its `threads`. */
    mv_value choice, threads;
    GPtrArray *entries;
} cluster;

static const mv_option options[] = {{.name = "local",
                                     .type = MV_OPTION_PLUGIN,
                                     .kind = MV_BACKEND,
                                     .help = "The simulation backend that each rank uses",
                                     .fallback = "cpu"},
                                    {0}};

/* Ranks that the launcher has not bound to cores of their own would each take all of them. */
static const mv_value *share_cores(cluster *self, const mv_value *local) {
    if (!self->workers.group || mv_get(local, "threads")) {
        return local;
    }
    const size_t share = (size_t)(sysconf(_SC_NPROCESSORS_ONLN) / self->workers.group->node->size);
    const size_t threads = MIN(MAX(share, 1), mv_usable_cores());
    self->threads = (mv_value){
        .type = MV_INT, .key = "threads", .integer = (int64_t)threads, .real = (double)threads};
    self->entries = g_ptr_array_new();
    g_ptr_array_add(self->entries, &self->threads);
    for (size_t i = 0; i < local->count; i++) {
        g_ptr_array_add(self->entries, (void *)local->items[i]);
    }
    self->choice = *local;
    self->choice.items = (const mv_value *const *)self->entries->pdata;
    self->choice.count = self->entries->len;
    return &self->choice;
}

static void describe(void *self, mv_device_info *info) {
    const mv_instance *local = ((cluster *)self)->local;
    if (mv_backend_of(local)->describe) {
        mv_backend_of(local)->describe(local->self, info);
    }
}

static mv_status open_local(cluster *self, const mv_setup *setup, mv_error *error) {
    const mv_value *choice = mv_get(setup->options, "local");
    MV_TRY(setup->host->open(setup->host->context, MV_BACKEND, share_cores(self, choice), setup,
                             &self->local, error));
    const mv_plugin *plugin = self->local->plugin;
    if (mv_plugin_extension(plugin, MV_HARDWARE_EXTENSION) ||
        mv_plugin_extension(plugin, MV_CLUSTER_EXTENSION)) {
        return mv_fail_at(error, choice,
                          "backend.local must simulate in one process, as cpu does, but '%s' does "
                          "not",
                          plugin->name);
    }
    mv_device_info info = {.size = sizeof info};
    mv_model_of(setup->model)->describe(setup->model->self, &info);
    describe(self, &info);
    self->workers.local = self->local;
    self->workers.model = setup->model;
    self->workers.electrodes = info.electrodes;
    self->workers.readouts = info.readouts;
    self->workers.whole_genomes = info.noisy;
    return MV_OK;
}

static mv_status create(const mv_setup *setup, void **made, mv_error *error) {
    cluster *self = *made = g_new0(cluster, 1);
    self->workers.host = setup->host;
    MV_TRY(mv_setup_readouts(setup, &self->workers.readouts, error));
    if (mv_launch_read().size > 1) {
        void *group;
        MV_TRY(mv_group_open(&group, error));
        self->workers.group = group;
    }
    return open_local(self, setup, error);
}

static void destroy(void *made) {
    cluster *self = made;
    if (self->leading) {
        mv_workers_dismiss(&self->workers);
    }
    self->workers.host->close(self->local);
    g_clear_pointer(&self->workers.group, mv_group_close);
    g_clear_pointer(&self->entries, g_ptr_array_unref);
    g_free(self);
}

static mv_status evaluate(void *made, const mv_batch *batch, double *currents, mv_error *error) {
    const cluster *self = made;
    return self->leading
               ? mv_workers_evaluate(&self->workers, batch, currents, NULL, error)
               : mv_backend_of(self->local)->evaluate(self->local->self, batch, currents, error);
}

static mv_status differentiate(void *made, const mv_batch *batch, double *currents, float *slopes,
                               mv_error *error) {
    const cluster *self = made;
    return self->leading ? mv_workers_evaluate(&self->workers, batch, currents, slopes, error)
                         : mv_backend_differentiate(self->local, self->workers.model, batch,
                                                    currents, slopes, error);
}

static mv_status share(void *made, mv_error *error) {
    cluster *self = made;
    if (self->workers.group && self->workers.group->rank > 0) {
        return mv_workers_serve(&self->workers, error);
    }
    self->leading = self->workers.group != NULL;
    return MV_OK;
}

static void run(void *self, size_t tasks, mv_thread_task *task, void *context) {
    mv_backend_run(((cluster *)self)->local, tasks, task, context);
}

static const mv_cluster_extension sharing = {.share = share};
static const mv_backend_jacobian_extension jacobian = {.differentiate = differentiate};
static const mv_backend_threads_extension lending = {.run = run};

static const mv_transport_extension transport = {.open = mv_group_open,
                                                 .split = mv_group_split,
                                                 .close = mv_group_close,
                                                 .describe = mv_group_describe,
                                                 .barrier = mv_group_barrier,
                                                 .broadcast = mv_group_broadcast,
                                                 .gather = mv_group_gather,
                                                 .window_open = mv_window_open,
                                                 .window_close = mv_window_close,
                                                 .window_address = mv_window_address,
                                                 .fence = mv_window_fence,
                                                 .move = mv_window_move,
                                                 .file_open = mv_mpi_file_open,
                                                 .file_close = mv_mpi_file_close,
                                                 .file_move = mv_mpi_file_move,
                                                 .file_sync = mv_mpi_file_sync};

static const mv_extension extensions[] = {{MV_CLUSTER_EXTENSION, &sharing},
                                          {MV_TRANSPORT_EXTENSION, &transport},
                                          {MV_BACKEND_JACOBIAN_EXTENSION, &jacobian},
                                          {MV_BACKEND_THREADS_EXTENSION, &lending},
                                          {0}};

static const mv_backend_ops ops = {.size = sizeof ops, .describe = describe, .evaluate = evaluate};

MV_PLUGIN(.kind = MV_BACKEND, .name = "mpi",
          .help = "Divides each batch among the ranks that mpirun started", .options = options,
          .create = create, .destroy = destroy, .ops = &ops, .extensions = extensions);
