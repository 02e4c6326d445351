/* Fits a twin with the trainer of `matevo train`. */
#include "core/jobs/twin/twin.h"

#include "common/formats/surrogate.h"
#include "common/numeric/sort.h"
#include "common/system/file.h"
#include "core/jobs/train/fit.h"

/* A small, smooth network learns more from few readings than the usual one. */
static const char SETTINGS[] =
    "train: {data: ., hidden: [64, 64, 64], activation: elu, split: [1], "
    "block: 1, batch_size: 64, patience: 0}";

enum { BATCH = 64, FEWEST_EPOCHS = 4, MOST_REPEATS = 6, NEAR_PART = 4, NEAR_REPEATS = 10 };

/* Volts: a surrogate has no empty range. */
static const double PINNED_WIDTH = 1e-3;

typedef struct effort {
    double steps, rate;
} effort;

/* A surrogate that was fitted to many readings keeps what it knows only at a low rate. */
static effort effort_of(const mv_twin *twin) {
    return twin->at.rounds > 0    ? (effort){1200, mv_twin_is_new(twin) ? 0.004 : 2e-4}
           : mv_twin_is_new(twin) ? (effort){6000, 0.01}
                                  : (effort){1200, 1e-4};
}

/* Orders the readings by their distance from `focus`, in shares of the ranges. */
static mv_keyed *nearest_first(const mv_twin *twin, const double *focus) {
    const size_t width = twin->info->electrodes + twin->info->readouts;
    mv_keyed *order = g_new0(mv_keyed, twin->readings->len + 1);
    for (size_t row = 0; row < twin->readings->len; row++) {
        order[row].index = row;
        for (size_t i = 0; i < twin->info->electrodes; i++) {
            const mv_range range = twin->info->ranges[i];
            const double share =
                (((const float *)twin->readings->data)[row * width + i] - focus[i]) /
                (range.high - range.low);
            order[row].key += isfinite(share) ? share * share : 0;
        }
    }
    mv_sort_keyed(order, twin->readings->len);
    return order;
}

/* Two kinds of reading are repeated. Those since the last fit lie where the search is, and show a
 * drifting chip as it is now. Those near the focus hold detail that large currents elsewhere would
 * drown. */
static mv_readings table_of(const mv_twin *twin, const double *focus) {
    const size_t size = g_array_get_element_size(twin->readings), all = twin->readings->len,
                 fresh = all - twin->at.fitted;
    GArray *table = g_array_copy(twin->readings);
    for (size_t i = 0; fresh > 0 && i < MIN(all / 3 / fresh, MOST_REPEATS); i++) {
        g_array_append_vals(table, twin->readings->data + twin->at.fitted * size, (guint)fresh);
    }
    g_autofree mv_keyed *order = focus ? nearest_first(twin, focus) : NULL;
    const size_t near = all / NEAR_PART;
    for (size_t i = 0; order && i < near * NEAR_REPEATS; i++) {
        g_array_append_vals(table, twin->readings->data + order[i % near].index * size, 1);
    }
    const mv_device_info *info = twin->info;
    const size_t count = table->len;
    mv_range *ranges = g_memdup2(info->ranges, info->electrodes * sizeof *ranges);
    for (size_t i = 0; i < info->electrodes; i++) {
        ranges[i].high += ranges[i].high == ranges[i].low ? PINNED_WIDTH : 0;
    }
    return (mv_readings){.electrodes = info->electrodes,
                         .readouts = info->readouts,
                         .count = count,
                         .cells = (float *)g_array_free(table, FALSE),
                         .ranges = ranges,
                         .clipping = g_memdup2(info->clipping, sizeof(mv_range))};
}

static mv_status settings_of(const mv_twin *twin, size_t rows, const char *path, mv_config **config,
                             mv_error *error) {
    MV_TRY(mv_config_parse(twin->work->runtime, SETTINGS, NULL, config, error));
    mv_tree *tree = mv_config_tree(*config);
    const effort spent = effort_of(twin);
    const uint64_t seed =
        (uint64_t)mv_config_get(twin->work->config, "seed")->integer + twin->at.rounds;
    mv_config_set(*config, "seed", mv_tree_int(tree, (int64_t)seed));
    mv_config_set(
        *config, "train.epochs",
        mv_tree_int(tree, (int64_t)fmax(ceil(spent.steps * BATCH / (double)MAX(rows, BATCH)),
                                        FEWEST_EPOCHS)));
    mv_config_set(*config, "train.learning_rate", mv_tree_real(tree, spent.rate));
    mv_config_set(*config, "train.threads", mv_tree_int(tree, 1));
    const mv_value *activation = mv_config_get(twin->work->config, "model.activation");
    if (activation && !mv_twin_is_new(twin)) {
        mv_config_set(*config, "train.activation", activation);
    }
    if (twin->at.rounds > 0 || !mv_twin_is_new(twin)) {
        mv_config_set(*config, "train.start",
                      mv_tree_text(tree, twin->at.rounds > 0 ? path : twin->given->text));
    }
    return MV_OK;
}

static mv_status train(mv_fit *fit, const char *path, mv_error *error) {
    while (!mv_fit_stop_reason(fit)) {
        MV_TRY(mv_runtime_check_stop(fit->runtime, error));
        while (mv_fit_step(fit)) {
        }
        mv_fit_end_epoch(fit);
    }
    return fit->progress.best_epoch > 0 ? fit->plugin->save(fit->trainer, path, error)
                                        : mv_fail(error, MV_FAILED, "the twin's fit diverged");
}

static mv_status fit_to_file(mv_twin *twin, const double *focus, const char *path,
                             mv_error *error) {
    mv_runtime *runtime = twin->work->runtime;
    mv_readings readings = table_of(twin, focus);
    g_autoptr(mv_config) config = NULL;
    mv_status status =
        readings.count > 0
            ? settings_of(twin, readings.count, path, &config, error)
            : mv_fail(error, MV_FAILED, "every reading of the device was clipped or not finite");
    if (status == MV_OK &&
        mv_readings_standardise(runtime, &readings, true, twin->given, error) != MV_OK) {
        status = MV_FAILED;
    }
    mv_fit fit = {.readings = readings};
    status = status == MV_OK ? mv_fit_open_on(runtime, config, readings, &fit, error) : status;
    status = status == MV_OK ? train(&fit, path, error) : status;
    mv_fit_close(&fit);
    return status;
}

mv_status mv_twin_refit(mv_twin *twin, const double *focus, mv_error *error) {
    g_autofree char *path = mv_folder_file(twin->work->folder, MV_TWIN_FILE);
    g_autoptr(GBytes) bytes = NULL;
    MV_TRY(mv_device_pause(twin->work->device, error));
    MV_TRY(fit_to_file(twin, focus, path, error));
    MV_TRY(mv_file_read(path, MV_SURROGATE_MAX_BYTES, &bytes, error));
    g_array_append_vals(g_array_set_size(twin->file, 0), g_bytes_get_data(bytes, NULL),
                        (guint)g_bytes_get_size(bytes));
    twin->at.rounds++;
    twin->at.fitted = twin->readings->len;
    return mv_twin_load(twin, error);
}
