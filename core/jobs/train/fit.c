#include "core/jobs/train/fit.h"

#include "common/system/pool.h"
#include "core/jobs/train/start.h"
#include "core/runtime/plugin/runtime.h"
#include <float.h>

enum { WARM_UP_STEPS = 100, PLATEAU_EPOCHS = 5, PREDICTED_AT_ONCE = 4096 };

static const double COSINE_FLOOR = 0.01;

/* At the rate of a fresh fit, a surrogate forgets more than a few readings teach it. */
static const double REFIT_RATE = 1e-4;

static mv_status find_plugin(mv_fit *fit, mv_error *error) {
    const mv_value *name = mv_get(fit->options, "model");
    const mv_plugin *plugin;
    if (mv_plugin_load(fit->runtime, MV_MODEL, name->text, &plugin, error) != MV_OK) {
        return mv_fail_at(error, name, "train.model: %s", error->message);
    }
    fit->plugin = mv_plugin_extension(plugin, MV_TRAINING_EXTENSION);
    return fit->plugin
               ? MV_OK
               : mv_fail_at(error, name, "the model '%s' cannot be trained; mlp can", plugin->name);
}

static mv_status prepare(mv_runtime *runtime, const mv_config *config, mv_fit *fit,
                         mv_error *error) {
    fit->runtime = runtime;
    fit->seed = (uint64_t)mv_config_get(config, "seed")->integer;
    fit->options = mv_config_get(config, "train");
    return find_plugin(fit, error);
}

static mv_status open_trainer(mv_fit *fit, mv_error *error) {
    const mv_host *host = mv_runtime_host(fit->runtime);
    const mv_readings *readings = &fit->readings;
    const mv_value *start = mv_get(fit->options, "start"),
                   *rate = mv_get(fit->options, "learning_rate");
    fit->rate = start && mv_tree_marked(rate, MV_MARK_DEFAULT) ? REFIT_RATE : rate->real;
    MV_TRY(mv_data_split_make(readings, fit->options,
                              mv_random_stream(host, fit->seed, "train split"), &fit->split,
                              error));
    fit->schedule_epochs = mv_get_size(
        fit->options, mv_get(fit->options, "schedule_epochs") ? "schedule_epochs" : "epochs");
    fit->lessons = fit->split.rows[MV_TRAINING];
    const mv_training training = {.size = sizeof training,
                                  .host = host,
                                  .options = fit->options,
                                  .seed = fit->seed,
                                  .electrodes = readings->electrodes,
                                  .readouts = readings->readouts,
                                  .offsets = readings->offsets,
                                  .scales = readings->scales,
                                  .ranges = readings->ranges,
                                  .clipping = readings->clipping,
                                  .start = start ? start->text : NULL};
    return fit->plugin->open(&training, &fit->trainer, error);
}

static mv_status make_order(mv_fit *fit, mv_error *error) {
    fit->order = g_try_new(uint32_t, fit->lessons.count);
    return fit->order ? MV_OK : mv_fail_memory(error);
}

mv_status mv_fit_open(mv_runtime *runtime, const mv_config *config, mv_fit *fit, mv_error *error) {
    *fit = (mv_fit){0};
    MV_TRY(prepare(runtime, config, fit, error));
    MV_TRY(mv_readings_load(runtime, config, &fit->readings, error));
    MV_TRY(open_trainer(fit, error));
    MV_TRY(mv_get(fit->options, "start") ? mv_start_rehearse(fit, error) : MV_OK);
    return make_order(fit, error);
}

mv_status mv_fit_open_on(mv_runtime *runtime, const mv_config *config, mv_readings readings,
                         mv_fit *fit, mv_error *error) {
    *fit = (mv_fit){.readings = readings};
    MV_TRY(prepare(runtime, config, fit, error));
    MV_TRY(open_trainer(fit, error));
    return make_order(fit, error);
}

void mv_fit_close(mv_fit *fit) {
    if (fit->trainer) {
        fit->plugin->close(fit->trainer);
    }
    g_free(fit->order);
    g_free(fit->taught);
    g_free(fit->split.picks);
    mv_readings_clear(&fit->readings);
}

/* The order depends only on the seed and the epoch, so a checkpoint need not hold it. */
static void shuffle(mv_fit *fit) {
    const mv_training_rows rows = fit->lessons;
    mv_random stream = mv_random_stream(mv_runtime_host(fit->runtime), fit->seed, "train order");
    stream.position = fit->progress.epochs * rows.count;
    for (size_t i = 0; i < rows.count; i++) {
        const size_t place = mv_random_below(&stream, i + 1);
        fit->order[i] = place < i ? fit->order[place] : 0;
        fit->order[place] = rows.picks[i];
    }
    fit->shuffled = true;
}

/* The rate for the batch that ends at the present position. */
static double rate_of(const mv_fit *fit) {
    const char *schedule = mv_get_text(fit->options, "schedule");
    const double rate = fit->rate;
    if (strcmp(schedule, "cosine") != 0) {
        return ldexp(rate, -(int)MIN(fit->progress.halvings, DBL_MAX_EXP));
    }
    const double count = (double)fit->lessons.count;
    const double epochs = (double)fit->progress.epochs + (double)fit->progress.position / count;
    const double length = (double)fit->schedule_epochs;
    const double steps_an_epoch = ceil(count / mv_get_real(fit->options, "batch_size"));
    const double warm_up = fmin(WARM_UP_STEPS / steps_an_epoch, length / 10);
    const double fall = (1 + cos(G_PI * fmin(epochs / length, 1))) / 2;
    return rate * fmin(epochs / warm_up, 1) * (COSINE_FLOOR + (1 - COSINE_FLOOR) * fall);
}

bool mv_fit_step(mv_fit *fit) {
    mv_fit_progress *progress = &fit->progress;
    const size_t count = fit->lessons.count;
    const int64_t began = mv_nanoseconds();
    if (!fit->shuffled) {
        shuffle(fit);
    }
    const mv_training_rows batch = {
        fit->readings.cells, fit->order + progress->position,
        MIN(mv_get_size(fit->options, "batch_size"), count - progress->position)};
    progress->position += batch.count;
    progress->squares += fit->plugin->learn(fit->trainer, batch, rate_of(fit));
    progress->seconds += (double)(mv_nanoseconds() - began) * 1e-9;
    return progress->position < count;
}

static double rms_of(const mv_fit *fit, double squares, size_t rows) {
    return rows ? mv_readings_current_scale(&fit->readings) *
                      sqrt(squares / (double)(rows * fit->readings.readouts))
                : NAN;
}

double mv_fit_error(const mv_fit *fit, mv_share share, bool kept) {
    const mv_readings *readings = &fit->readings;
    const mv_training_rows rows = fit->split.rows[share];
    g_autofree float *predicted = g_new(float, PREDICTED_AT_ONCE * readings->readouts);
    double squares = 0;
    for (size_t first = 0; first < rows.count; first += PREDICTED_AT_ONCE) {
        const mv_training_rows some = {rows.table, rows.picks + first,
                                       MIN(rows.count - first, PREDICTED_AT_ONCE)};
        fit->plugin->predict(fit->trainer, some, kept, predicted);
        for (size_t row = 0; row < some.count; row++) {
            const float *measured = mv_readings_currents(readings, some.picks[row]);
            for (size_t i = 0; i < readings->readouts; i++) {
                const double miss = predicted[row * readings->readouts + i] - measured[i];
                squares += miss * miss;
            }
        }
    }
    return rms_of(fit, squares, rows.count);
}

mv_epoch mv_fit_end_epoch(mv_fit *fit) {
    mv_fit_progress *progress = &fit->progress;
    const mv_epoch epoch = {.rate = rate_of(fit),
                            .training_error = rms_of(fit, progress->squares, progress->position),
                            .validation_error = mv_fit_error(fit, MV_VALIDATION, false)};
    progress->epochs++;
    progress->position = 0;
    progress->squares = 0;
    fit->shuffled = false;

    const double error = fit->split.rows[MV_VALIDATION].count > 0
                             ? epoch.validation_error
                             : mv_fit_error(fit, MV_TRAINING, false);
    if (isfinite(error) && (progress->best_epoch == 0 || error < progress->best_error)) {
        progress->best_epoch = progress->epochs;
        progress->best_error = error;
        fit->plugin->keep(fit->trainer);
    }
    if (strcmp(mv_get_text(fit->options, "schedule"), "plateau") == 0 &&
        progress->epochs - MAX(progress->best_epoch, progress->last_halving) >= PLATEAU_EPOCHS) {
        progress->halvings++;
        progress->last_halving = progress->epochs;
    }
    return epoch;
}

const char *mv_fit_stop_reason(const mv_fit *fit) {
    const uint64_t patience = mv_get_size(fit->options, "patience");
    if (fit->progress.epochs >= mv_get_size(fit->options, "epochs")) {
        return "epochs";
    }
    const bool stalled = fit->progress.epochs - fit->progress.best_epoch >= patience;
    return patience > 0 && stalled ? "patience" : NULL;
}
