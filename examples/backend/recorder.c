/* A backend that hands each batch to another one, and appends every point to a CSV file. */
#include <errno.h>
#include <matevo/backend.h>
#include <stdlib.h>

static const mv_option options[] = {{.name = "file",
                                     .type = MV_OPTION_PATH,
                                     .required = true,
                                     .help = "Gets a row a point: the voltages, then the currents"},
                                    {.name = "inner",
                                     .type = MV_OPTION_PLUGIN,
                                     .kind = MV_BACKEND,
                                     .fallback = "cpu",
                                     .help = "The simulation backend that does the work"},
                                    {0}};

typedef struct recorder {
    const mv_host *host;
    const char *path;
    mv_instance *inner;
    mv_device_info device;
} recorder;

/* `matevo check` creates plugins too, so the file is left alone until there is a batch. */
static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    recorder *backend = *self = calloc(1, sizeof *backend);
    if (!backend) {
        return mv_fail_memory(error);
    }
    backend->host = setup->host;
    backend->path = mv_get_text(setup->options, "file");
    backend->device.size = sizeof backend->device;
    mv_model_of(setup->model)->describe(setup->model->self, &backend->device);

    const mv_value *choice = mv_get(setup->options, "inner");
    MV_TRY(
        setup->host->open(setup->host->context, MV_BACKEND, choice, setup, &backend->inner, error));
    if (!mv_backend_of(backend->inner)->evaluate) {
        return mv_fail_at(error, choice, "the recorder cannot wrap a hardware backend");
    }
    return MV_OK;
}

static void destroy(void *self) {
    recorder *backend = self;
    backend->host->close(backend->inner);
    free(backend);
}

static void describe(void *self, mv_device_info *info) {
    const mv_instance *inner = ((const recorder *)self)->inner;
    if (mv_backend_of(inner)->describe) {
        mv_backend_of(inner)->describe(inner->self, info);
    }
}

static void write_rows(FILE *file, const mv_device_info *device, const mv_batch *batch,
                       const double *currents) {
    double volts[MV_MAX_ELECTRODES] = {0};
    for (size_t row = 0; row < mv_batch_rows(batch); row++) {
        mv_batch_row(batch, row, volts);
        for (size_t i = 0; i < device->electrodes; i++) {
            fprintf(file, "%.17g,", volts[i]);
        }
        for (size_t i = 0; i < device->readouts; i++) {
            fprintf(file, "%.17g%c", *currents++, i + 1 < device->readouts ? ',' : '\n');
        }
    }
}

static mv_status evaluate(void *self, const mv_batch *batch, double *currents, mv_error *error) {
    const recorder *backend = self;
    MV_TRY(mv_backend_of(backend->inner)->evaluate(backend->inner->self, batch, currents, error));
    FILE *file = fopen(backend->path, "a");
    if (file) {
        write_rows(file, &backend->device, batch, currents);
        const bool failed = ferror(file);
        if (fclose(file) == 0 && !failed) {
            return MV_OK;
        }
    }
    return mv_fail(error, MV_FAILED, "cannot write %s: %s", backend->path, strerror(errno));
}

static const mv_backend_ops ops = {.size = sizeof ops, .describe = describe, .evaluate = evaluate};

MV_PLUGIN(.kind = MV_BACKEND, .name = "recorder", .help = "Logs what another backend evaluates",
          .options = options, .create = create, .destroy = destroy, .ops = &ops);
