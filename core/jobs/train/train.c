/* `matevo train`: runs a fit epoch by epoch, with its history and checkpoints. */
#include "core/jobs/job.h"

#include "common/system/text.h"
#include "core/jobs/train/results.h"
#include "core/runtime/folder/log.h"
#include "core/runtime/plugin/runtime.h"

enum { STATE_VERSION = 1 };

typedef struct training {
    mv_fit fit;
    mv_folder *folder;
    mv_log_file *history;
    bool data_changed; /* since the checkpoint was saved */
} training;

static void training_clear(training *self) {
    g_clear_pointer(&self->history, mv_log_file_free);
    mv_fit_close(&self->fit);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(training, training_clear)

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

static mv_status restore(training *self, mv_error *error) {
    static const char header[] = "epoch,learning_rate,train_rmse,validation_rmse\n";
    const mv_status status = mv_folder_restore(self->folder, transfer, self, error);
    if (self->data_changed) {
        return mv_fail_at(error, mv_get(self->fit.options, "data"),
                          "the readings have changed since this training began; start a new one");
    }
    return status == MV_OK && mv_log_file_length(self->history) == 0
               ? mv_log_file_append(self->history, header, strlen(header), error)
               : status;
}

static mv_status save_checkpoint(training *self, mv_error *error) {
    MV_TRY(mv_log_file_flush(self->history, true, error));
    return mv_folder_save(self->folder, transfer, self, error);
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

static void show_progress(const mv_fit *fit) {
    char detail[64] = "";
    if (fit->progress.best_epoch > 0) {
        g_snprintf(detail, sizeof detail, "RMSE %.3g nA", fit->progress.best_error);
    }
    const double part = (double)fit->progress.position / (double)fit->split.rows[MV_TRAINING].count;
    mv_runtime_progress(fit->runtime, &(mv_progress){sizeof(mv_progress), "epochs",
                                                     (double)fit->progress.epochs + part,
                                                     mv_get_real(fit->options, "epochs"),
                                                     *detail ? detail : NULL});
}

static mv_status learn(training *self, mv_error *error) {
    mv_fit *fit = &self->fit;
    while (!mv_fit_stop_reason(fit)) {
        MV_TRY(mv_runtime_check_stop(fit->runtime, error));
        if (!mv_fit_step(fit)) {
            MV_TRY(end_epoch(self, error));
        }
        show_progress(fit);
        if (mv_folder_checkpoint_due(self->folder)) {
            MV_TRY(save_checkpoint(self, error));
            MV_TRY(mv_fit_write_progress(fit, self->folder, error));
        }
    }
    return MV_OK;
}

static mv_status save_all(training *self, const char *stop_reason, mv_error *error) {
    MV_TRY(save_checkpoint(self, error));
    return mv_fit_write_result(&self->fit, self->folder, stop_reason, error);
}

static mv_status work(mv_runtime *runtime, mv_config *config, mv_folder *folder, mv_error *error) {
    g_auto(training) self = {.folder = folder};
    MV_TRY(mv_fit_open(runtime, config, &self.fit, error));
    MV_TRY(mv_folder_claim(folder, config, error));
    g_autofree char *history = mv_folder_file(folder, "history.csv");
    self.history = mv_log_file_new(history);
    MV_TRY(restore(&self, error));
    if (mv_folder_ended(folder) && !mv_folder_amended(folder)) {
        mv_runtime_summary(runtime,
                           "This training has ended. To go on, raise its bounds with --set "
                           "train.epochs=N and --set train.patience=N.\n");
        return MV_OK;
    }
    MV_TRY(mv_fit_write_progress(&self.fit, folder, error));

    const mv_status status = learn(&self, error);
    mv_error later;
    const mv_status saved = save_all(
        &self, status == MV_OK ? mv_fit_stop_reason(&self.fit) : mv_stop_reason_of(status), &later);
    return saved == MV_OK || status == MV_FAILED ? status
                                                 : mv_fail(error, saved, "%s", later.message);
}

/* One config may describe both a sampling and the training that follows it. */
static bool awaits_samples(mv_config *config) {
    const mv_value *data = mv_config_get(config, "train.data");
    bool missing = false;
    for (size_t i = 0; i < data->count; i++) {
        missing = missing || !g_file_test(data->items[i]->text, G_FILE_TEST_EXISTS);
    }
    return missing && mv_config_get(config, "sample");
}

static mv_status check(mv_runtime *runtime, mv_config *config, GString *notes, mv_error *error) {
    if (awaits_samples(config)) {
        g_string_append(notes, "# train: its data do not exist yet, so they were not checked\n");
        return MV_OK;
    }
    g_auto(training) self = {0};
    MV_TRY(mv_fit_open(runtime, config, &self.fit, error));
    g_autofree char *data = mv_fit_describe_data(&self.fit);
    g_string_append_printf(notes, "# train: %zu parameters; %s\n",
                           self.fit.plugin->parameter_count(self.fit.trainer), data);
    return MV_OK;
}

const mv_job mv_train_job = {.name = "train", .work = work, .check = check};
