#include "core/jobs/train/results.h"

#include "common/formats/surrogate.h"
#include "common/system/text.h"

enum { MOST_PREDICTIONS = 2000 };

static const char SURROGATE_FILE[] = "surrogate.safetensors";
static const char *const SHARE_NAMES[MV_SHARES] = {"train", "validation", "test"};

static json_t *describe_network(const mv_fit *fit) {
    const mv_value *widths = mv_get(fit->options, "hidden"), *start = mv_get(fit->options, "start");
    g_autoptr(mv_surrogate) old = NULL;
    if (start) {
        (void)mv_surrogate_load(start->text, &old, &(mv_error){0});
    }
    json_t *hidden = json_array();
    for (size_t i = 0; i < (old ? old->network.depth - 1 : widths->count); i++) {
        json_array_append_new(hidden, json_integer(old ? (json_int_t)old->network.layers[i].outputs
                                                       : widths->items[i]->integer));
    }
    return json_pack("{sI sI so ss sI}", "electrodes", (json_int_t)fit->readings.electrodes,
                     "readouts", (json_int_t)fit->readings.readouts, "hidden", hidden, "activation",
                     old ? mv_activation_name(old->network.activation)
                         : mv_get_text(fit->options, "activation"),
                     "parameters", (json_int_t)fit->plugin->parameter_count(fit->trainer));
}

static json_t *describe_fit(const mv_fit *fit, const double errors[MV_SHARES]) {
    const mv_readings *data = &fit->readings;
    const mv_fit_progress *progress = &fit->progress;
    const uint64_t read = data->count + data->clipped + data->not_finite;
    json_t *rmse = json_object();
    json_t *readings =
        json_pack("{sI sI sI}", "read", (json_int_t)read, "clipped", (json_int_t)data->clipped,
                  "not_finite", (json_int_t)data->not_finite);
    for (size_t share = 0; share < MV_SHARES; share++) {
        json_object_set_new(rmse, SHARE_NAMES[share], mv_json_real(errors[share]));
        json_object_set_new(readings, SHARE_NAMES[share],
                            json_integer((json_int_t)fit->split.rows[share].count));
    }
    const uint64_t learnt = progress->epochs * fit->lessons.count + progress->position;
    return json_pack("{sI sI so so so sI so so}", "epochs", (json_int_t)progress->epochs,
                     "best_epoch", (json_int_t)progress->best_epoch, "rmse", rmse, "current_std",
                     mv_json_real(mv_readings_current_scale(data)), "readings", readings, "block",
                     (json_int_t)fit->split.block, "samples_per_second",
                     mv_json_real((double)learnt / progress->seconds), "network",
                     describe_network(fit));
}

/* The share whose error says most about new points. */
static mv_share most_telling_share(const mv_fit *fit) {
    if (fit->split.rows[MV_TESTING].count > 0) {
        return MV_TESTING;
    }
    return fit->split.rows[MV_VALIDATION].count > 0 ? MV_VALIDATION : MV_TRAINING;
}

static mv_status write_predictions(const mv_fit *fit, mv_folder *folder, mv_error *error) {
    const mv_readings *data = &fit->readings;
    const mv_training_rows rows = fit->split.rows[most_telling_share(fit)];
    const size_t count = MIN(rows.count, MOST_PREDICTIONS);
    uint32_t picks[MOST_PREDICTIONS];
    for (size_t i = 0; i < count; i++) {
        picks[i] = rows.picks[i * rows.count / count];
    }
    g_autofree float *predicted = g_new(float, count * data->readouts);
    fit->plugin->predict(fit->trainer, (mv_training_rows){rows.table, picks, count}, true,
                         predicted);

    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < data->readouts; i++) {
        g_string_append_printf(text, "%smeasured_%zu,predicted_%zu", i ? "," : "", i, i);
    }
    const double scale = mv_readings_current_scale(data);
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < data->readouts; i++) {
            const double offset = data->offsets[data->electrodes + i];
            const double measured = offset + scale * mv_readings_currents(data, picks[row])[i];
            const double guessed = offset + scale * predicted[row * data->readouts + i];
            g_string_append_printf(text, "%c%s", i ? ',' : '\n', mv_format_real(measured).text);
            mv_append_cells(text, &guessed, 1);
        }
    }
    g_string_append_c(text, '\n');
    return mv_folder_write(folder, "predictions.csv", text, error);
}

char *mv_fit_describe_data(const mv_fit *fit) {
    const mv_training_rows *rows = fit->split.rows;
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "%zu readings for training, %zu for validation, %zu for test",
                           rows[MV_TRAINING].count, rows[MV_VALIDATION].count,
                           rows[MV_TESTING].count);
    if (fit->split.block > 1) {
        g_string_append_printf(text, ", in blocks of %zu", fit->split.block);
    }
    if (fit->rehearsed > 0) {
        g_string_append_printf(text, "; %zu points far from them keep the old surrogate's values",
                               fit->rehearsed);
    }
    if (fit->readings.clipped > 0) {
        g_string_append_printf(text, "; %" G_GUINT64_FORMAT " clipped ones left out",
                               fit->readings.clipped);
    }
    return g_string_free(text, FALSE);
}

void mv_fit_summarise(const mv_fit *fit, const mv_folder *folder, const json_t *result,
                      GString *text) {
    if (fit->progress.best_epoch == 0) {
        return;
    }
    g_autofree char *data = mv_fit_describe_data(fit);
    g_autofree char *path = mv_folder_file(folder, SURROGATE_FILE);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t share = MV_SHARES; share-- > 0;) {
        if (fit->split.rows[share].count > 0) {
            g_string_append_printf(list, "%s%s %.3g nA", list->len ? ", " : "", SHARE_NAMES[share],
                                   mv_real_at(json_object_get(result, "rmse"), SHARE_NAMES[share]));
        }
    }
    const bool stalled = strcmp(mv_text_at(result, "stop_reason"), "patience") == 0;
    g_string_append_printf(
        text,
        "trained for %" G_GUINT64_FORMAT " epochs in %.3g s%s; the best was number "
        "%" G_GUINT64_FORMAT "\n%s\nRMSE: %s (the currents' deviation is %.3g nA)\n"
        "surrogate: %s\n",
        fit->progress.epochs, mv_folder_seconds(folder),
        stalled ? ", until the error stopped falling" : "", fit->progress.best_epoch, data,
        list->str, mv_readings_current_scale(&fit->readings), path);
    if (fit->progress.best_error > mv_readings_current_scale(&fit->readings)) {
        g_string_append(text, "This surrogate is worse than a constant; do not search on it.\n");
    }
}

mv_status mv_fit_publish(const mv_fit *fit, mv_folder *folder, bool end, json_t *result,
                         mv_error *error) {
    double errors[MV_SHARES] = {NAN, NAN, NAN};
    if (fit->progress.best_epoch > 0) {
        errors[fit->split.rows[MV_VALIDATION].count > 0 ? MV_VALIDATION : MV_TRAINING] =
            fit->progress.best_error;
        for (size_t share = 0; end && share < MV_SHARES; share++) {
            errors[share] = mv_fit_error(fit, (mv_share)share, true);
        }
        g_autofree char *path = mv_folder_file(folder, SURROGATE_FILE);
        MV_TRY(fit->plugin->save(fit->trainer, path, error));
        MV_TRY(end ? write_predictions(fit, folder, error) : MV_OK);
    }
    json_object_update_new(result, describe_fit(fit, errors));
    return MV_OK;
}
