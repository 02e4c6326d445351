/* A matevo backend: runs the experiment's model on the calling thread, a few rows at a time.
 * A backend for real instruments offers the extension in <matevo/hardware.h> instead, as
 * examples/backend/resistors.c does. */
#include <matevo/backend.h>
#include <stdlib.h>

enum { WORKSPACE_ALIGNMENT = 64 };

static const mv_option options[] = {{.name = "rows",
                                     .type = MV_OPTION_INT,
                                     .fallback = "256",
                                     .min = 1,
                                     .max = INFINITY,
                                     .help = "How many rows the model gets at once"},
                                    {0}};

typedef struct backend {
    const mv_instance *model;
    size_t rows, readouts;
    void *workspace;
} backend;

/* If this fails, the host still calls `destroy` on what it stored in `*self`. */
static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    backend *made = *self = calloc(1, sizeof *made);
    if (!made) {
        return mv_fail_memory(error);
    }
    const mv_model_ops *model = mv_model_of(setup->model);
    mv_device_info info = {.size = sizeof info};
    model->describe(setup->model->self, &info);
    made->model = setup->model;
    made->rows = mv_get_size(setup->options, "rows");
    made->readouts = info.readouts;

    const size_t bytes = model->workspace_size ? model->workspace_size(setup->model->self) : 0;
    const size_t blocks = bytes / WORKSPACE_ALIGNMENT + 1;
    made->workspace = aligned_alloc(WORKSPACE_ALIGNMENT, blocks * WORKSPACE_ALIGNMENT);
    return made->workspace ? MV_OK : mv_fail_memory(error);
}

static void destroy(void *self) {
    free(((backend *)self)->workspace);
    free(self);
}

/* Writes rows x readouts currents in nA. The core adds noise and clipping afterwards. */
static mv_status evaluate(void *self, const mv_batch *batch, double *currents, mv_error *error) {
    const backend *runner = self;
    const mv_instance *model = runner->model;
    for (size_t first = 0; first < mv_batch_rows(batch); first += runner->rows) {
        const size_t left = mv_batch_rows(batch) - first;
        const size_t count = left < runner->rows ? left : runner->rows;
        MV_TRY(mv_model_of(model)->evaluate(model->self, batch, first, count, runner->workspace,
                                            currents + first * runner->readouts, error));
    }
    return MV_OK;
}

static const mv_backend_ops ops = {.size = sizeof ops, .evaluate = evaluate};

MV_PLUGIN(.kind = MV_BACKEND, .name = "@NAME@", .help = "Runs the model on one thread",
          .options = options, .create = create, .destroy = destroy, .ops = &ops);
