/* `matevo train`: runs a fit epoch by epoch, with its history and checkpoints. */
#include "core/jobs/job.h"

#include "common/system/launch.h"
#include "common/system/text.h"
#include "core/jobs/train/results.h"
#include "core/runtime/folder/log.h"

enum { STATE_VERSION = 1 };

extern const mv_option mv_train_options[];

typedef struct training {
    mv_work work;
    mv_fit fit;
    mv_log_file *history;
    bool data_changed; /* since the checkpoint was saved */
} training;

/* One config may describe both a sampling and the training that follows it. */
static bool awaits_samples(const mv_config *config) {
    const mv_value *data = mv_config_get(config, "train.data");
    bool missing = false;
    for (size_t i = 0; i < data->count; i++) {
        missing = missing || !g_file_test(data->items[i]->text, G_FILE_TEST_EXISTS);
    }
    return missing && mv_config_get(config, "sample");
}

static mv_status open_training(mv_work *work, mv_error *error) {
    if (work->folder && mv_launch_read().size > 1) {
        return mv_fail(error, MV_BAD_INPUT,
                       "training works in one process: start it without mpirun, and set "
                       "train.threads");
    }
    return !work->folder && awaits_samples(work->config)
               ? MV_OK
               : mv_fit_open(work->runtime, work->config, &((training *)work)->fit, error);
}

static void close_training(mv_work *work) {
    training *self = (training *)work;
    g_clear_pointer(&self->history, mv_log_file_free);
    mv_fit_close(&self->fit);
}

static void record(const mv_work *work, mv_config *config) {
    const mv_fit *fit = &((const training *)work)->fit;
    if (fit->trainer) {
        mv_tree *tree = mv_config_tree(config);
        mv_config_set(config, "train.block", mv_tree_int(tree, (int64_t)fit->split.block));
        if (mv_get(fit->options, "start")) {
            mv_config_set(config, "train.hidden", NULL);
        }
        if (mv_get(fit->options, "start") &&
            mv_tree_marked(mv_get(fit->options, "activation"), MV_MARK_DEFAULT)) {
            mv_config_set(config, "train.activation", NULL);
        }
        mv_config_set(config, "train.learning_rate", mv_tree_real(tree, fit->rate));
        mv_config_set(config, "train.schedule_epochs",
                      mv_tree_int(tree, (int64_t)fit->schedule_epochs));
    }
}

static mv_status explain(mv_work *work, GString *notes, G_GNUC_UNUSED uint64_t *readings,
                         G_GNUC_UNUSED mv_error *error) {
    const mv_fit *fit = &((training *)work)->fit;
    if (!fit->trainer) {
        g_string_append(notes, "# train: its data do not exist yet, so they were not checked\n");
        return MV_OK;
    }
    g_autofree char *data = mv_fit_describe_data(fit);
    g_string_append_printf(notes, "# train: %zu parameters; %s\n",
                           fit->plugin->parameter_count(fit->trainer), data);
    return MV_OK;
}

static mv_status attach(mv_work *work, mv_error *error) {
    static const char header[] = "epoch,learning_rate,train_rmse,validation_rmse\n";
    training *self = (training *)work;
    g_autofree char *path = mv_folder_file(work->folder, "history.csv");
    self->history = mv_log_file_new(path);
    return mv_log_file_append(self->history, header, strlen(header), error);
}

static void transfer(void *owner, mv_state *state) {
    training *self = owner;
    mv_fit *fit = &self->fit;
    uint64_t fingerprint = fit->readings.fingerprint;
    mv_state_version(state, STATE_VERSION);
    MV_STATE_FIELD(state, fingerprint);
    self->data_changed = fingerprint != fit->readings.fingerprint;
    MV_STATE_FIELD(state, fit->progress);
    mv_log_file_transfer(self->history, state);
    fit->plugin->transfer(fit->trainer, state);
}

static mv_status restored(mv_work *work, mv_error *error) {
    const training *self = (training *)work;
    return self->data_changed
               ? mv_fail_at(error, mv_get(self->fit.options, "data"),
                            "the readings have changed since this training began; start a new one")
               : MV_OK;
}

static void recap(G_GNUC_UNUSED mv_work *work, G_GNUC_UNUSED const json_t *result, GString *text) {
    g_string_append(text, "This training has ended. To go on, raise its bounds with --set "
                          "train.epochs=N and --set train.patience=N.\n");
}

static const char *stop_reason(mv_work *work) {
    return mv_fit_stop_reason(&((training *)work)->fit);
}

static mv_status end_epoch(training *self, mv_error *error) {
    const mv_epoch epoch = mv_fit_end_epoch(&self->fit);
    g_autoptr(GString) row = g_string_new(NULL);
    g_string_append_printf(row, "%" G_GUINT64_FORMAT, self->fit.progress.epochs);
    mv_append_cells(row, (const double[]){epoch.rate, epoch.training_error, epoch.validation_error},
                    3);
    g_string_append_c(row, '\n');
    MV_TRY(mv_log_file_append(self->history, row->str, row->len, error));
    if (!isfinite(epoch.training_error)) {
        return mv_fail(error, MV_FAILED,
                       "the training diverged in epoch %" G_GUINT64_FORMAT
                       "; start again with a lower train.learning_rate",
                       self->fit.progress.epochs);
    }
    return MV_OK;
}

static mv_status step(mv_work *work, mv_error *error) {
    training *self = (training *)work;
    return mv_fit_step(&self->fit) ? MV_OK : end_epoch(self, error);
}

static void progress(mv_work *work) {
    const mv_fit *fit = &((training *)work)->fit;
    char detail[64] = "";
    if (fit->progress.best_epoch > 0) {
        g_snprintf(detail, sizeof detail, "RMSE %.3g nA", fit->progress.best_error);
    }
    const double part = (double)fit->progress.position / (double)fit->lessons.count;
    mv_runtime_progress(fit->runtime, &(mv_progress){sizeof(mv_progress), "epochs",
                                                     (double)fit->progress.epochs + part,
                                                     mv_get_real(fit->options, "epochs"),
                                                     *detail ? detail : NULL});
}

static mv_status flush(mv_work *work, bool durable, mv_error *error) {
    return mv_log_file_flush(((training *)work)->history, durable, error);
}

static mv_status publish(mv_work *work, const char *reason, json_t *result, mv_error *error) {
    return mv_fit_publish(&((training *)work)->fit, work->folder, reason != NULL, result, error);
}

static void summarise(mv_work *work, const json_t *result, GString *text) {
    mv_fit_summarise(&((training *)work)->fit, work->folder, result, text);
}

const mv_job mv_train_job = {
    .info = {"train", "Fits a surrogate to readings, and reports its error in nA.",
             "matevo train configs/hopping-surrogate.yaml --set train.epochs=10"},
    .section = {"train", MV_OPTION_GROUP, "What matevo train fits, and how.",
                .fields = mv_train_options},
    .size = sizeof(training),
    .open = open_training,
    .record = record,
    .explain = explain,
    .attach = attach,
    .transfer = transfer,
    .restored = restored,
    .recap = recap,
    .stop_reason = stop_reason,
    .step = step,
    .progress = progress,
    .flush = flush,
    .publish = publish,
    .summarise = summarise,
    .close = close_training,
};
