/* Trains a network on a twin, and judges it on the chip. A round fits the twin, descends on it from
 * what the chip has borne out so far, and tries the outcome on more rows than the last. */
#include "common/system/text.h"
#include "core/jobs/network/network_run.h"
#include "core/jobs/twin/twin.h"

#include <inttypes.h>

enum { STATE_VERSION = 1, FEWEST_ROWS = 8, FIRST_ROWS = 64, TWIN_ROWS = 4096, SURVEY = 1000 };

/* Of a round's rows, so many times fewer set the statistics; a later descent is so many times
 * shorter than the first; and the conclusion may take one part in so many of the budget. */
enum { STATISTICS_PART = 4, REFINEMENT_PART = 3, CONCLUSION_PART = 7 };

/* The first rate of a later descent, as a share of the first's; and the twin's noise while it is
 * descended on, as a multiple of its error on the readings that it was last given, or before it was
 * given them if that is more. */
static const double FIRST_TRUST = 0.2, DOUBT = 1.5, SURPRISE = 0.4;

/* Of the rows, from one round to the next. */
static const double GROWTH = 1.5;

typedef struct twinned {
    mv_network_run run;
    mv_twin twin;
    mv_descent descent;
    struct {
        uint64_t descending, trials;
        double doubt, trust;
        double accuracy, rows; /* of the solution on the chip, and the rows that this is of */
        double top, top_rows;  /* the best accuracy, or score, of those kept on the most rows */
        double predicted_fitness, predicted_accuracy;
    } at;
} twinned;

static bool applies(const mv_config *config) {
    return mv_config_get(config, "network") && mv_config_get(config, "twin");
}

static uint64_t readings_a_row(const twinned *self) {
    return MAX(self->run.experiment.network->evaluations, 1);
}

static size_t conclusion_rows(const twinned *self) {
    return self->run.work.measurements / CONCLUSION_PART / MV_SHARES / readings_a_row(self);
}

/* Those that the budget has left, once the conclusion's are set aside. */
static uint64_t rows_left(const twinned *self) {
    const mv_work *work = &self->run.work;
    const uint64_t kept = work->measurements - work->measurements / CONCLUSION_PART;
    return (kept - MIN(mv_device_count(work->device).measurements, kept)) / readings_a_row(self);
}

static mv_status open_twinned(mv_work *work, mv_error *error) {
    twinned *self = (twinned *)work;
    MV_TRY(mv_network_run_open(work, error));
    MV_TRY(mv_twin_open(&self->twin, work, error));
    const uint64_t least =
        MAX(SURVEY, FEWEST_ROWS * CONCLUSION_PART * MV_SHARES * readings_a_row(self));
    if (work->measurements < least) {
        return mv_fail_at(
            error, self->twin.given,
            "with a twin, this network needs a stop.measurements of at least %" PRIu64, least);
    }
    self->at.trust = FIRST_TRUST;
    return mv_descent_open(&self->descent, &self->run.experiment, self->run.plan,
                           self->run.experiment.seed, error);
}

static void close_twinned(mv_work *work) {
    mv_descent_close(&((twinned *)work)->descent);
    mv_twin_close(&((twinned *)work)->twin);
    mv_network_run_close(work);
}

static mv_status explain(mv_work *work, GString *notes, uint64_t *readings,
                         G_GNUC_UNUSED mv_error *error) {
    mv_network_explain(((twinned *)work)->run.experiment.network, notes);
    *readings = work->measurements;
    return MV_OK;
}

static mv_status attach(mv_work *work, mv_error *error) {
    MV_TRY(mv_twin_attach(&((twinned *)work)->twin, error));
    return mv_network_run_attach((mv_network_run *)work,
                                 "round,rows,fitness,accuracy,twin_fitness,twin_accuracy,kept\n",
                                 error);
}

static void transfer(void *owner, mv_state *state) {
    twinned *self = owner;
    mv_state_version(state, STATE_VERSION);
    mv_network_run_transfer(&self->run, state);
    mv_twin_transfer(&self->twin, state);
    MV_STATE_FIELD(state, self->at);
    MV_STATE_FIELD(state, self->descent.plan.epochs);
    MV_STATE_FIELD(state, self->descent.plan.rate);
    mv_descent_transfer(&self->descent, state);
}

static void recap(mv_work *work, G_GNUC_UNUSED const json_t *result, GString *text) {
    g_string_append_printf(text,
                           "This run has already finished. To extend it, raise its goal or its "
                           "budget, as with --set stop.measurements=%" PRIu64 "\n",
                           2 * work->measurements);
}

static mv_status begin(mv_work *work, mv_error *error) {
    return mv_twin_begin(&((twinned *)work)->twin, error);
}

/* Any voltages will do, as the survey goes everywhere. */
static void probe(mv_work *work, size_t index, double *volts) {
    const mv_device_info *info = mv_device_describe(work->device);
    mv_random random = mv_random_stream(mv_runtime_host(work->runtime),
                                        ((twinned *)work)->run.experiment.seed, "probe");
    random.purpose += index;
    for (size_t i = 0; i < info->electrodes; i++) {
        volts[i] = mv_random_between(&random, info->ranges[i].low, info->ranges[i].high);
    }
}

static const char *stop_reason(mv_work *work) {
    const twinned *self = (twinned *)work;
    return mv_network_run_met(&self->run)                                   ? "goal"
           : (double)rows_left(self) < fmax(2 * FEWEST_ROWS, self->at.rows) ? "measurements"
                                                                            : NULL;
}

static void put_on_twin(twinned *self, double noise) {
    self->run.experiment.network->device = self->twin.device;
    mv_device_set_noise(self->twin.device, noise);
}

static void put_on_chip(twinned *self) {
    self->run.experiment.network->device = self->run.work.device;
}

static mv_status begin_round(twinned *self, mv_error *error) {
    mv_twin *twin = &self->twin;
    if (twin->at.rounds == 0) {
        MV_TRY(mv_twin_survey(twin,
                              MIN(SURVEY * (mv_twin_is_new(twin) ? 2U : 1U),
                                  rows_left(self) * readings_a_row(self) / 4),
                              error));
    }
    const size_t known = twin->at.fitted;
    MV_TRY(mv_twin_refit(twin, NULL, error));
    MV_TRY(mv_twin_error(twin, known, twin->at.fitted - known, &self->at.doubt, error));
    self->at.doubt = fmax(fmax(DOUBT * self->at.doubt, SURPRISE * twin->at.error), 0);
    self->at.descending = true;
    put_on_twin(self, self->at.doubt);
    if (self->at.trials == 0) {
        return mv_descent_begin(&self->descent, error);
    }
    mv_descent_restart(&self->descent, self->run.values,
                       MAX(self->run.plan.epochs / REFINEMENT_PART, 1),
                       self->at.trust * self->run.plan.rate);
    return MV_OK;
}

static mv_status descend(twinned *self, mv_error *error) {
    put_on_twin(self, self->at.doubt);
    return mv_descent_step(&self->descent, error);
}

/* Statistics from a few rows would bend the network by their luck. So the twin's, of all rows, are
 * moved by as much as the chip's differ from the twin's on the same few. */
static mv_status take_statistics(twinned *self, size_t rows, mv_solution *scratch,
                                 mv_error *error) {
    mv_network_experiment *experiment = &self->run.experiment;
    mv_network *network = experiment->network;
    const size_t size = network->count * sizeof(float);
    g_autofree float *of_all = g_memdup2(network->values, size);
    MV_TRY(mv_network_calibrate(experiment, rows, true, 2 * self->at.trials, scratch, error));
    g_autofree float *of_few = g_memdup2(network->values, size);
    put_on_chip(self);
    MV_TRY(mv_network_calibrate(experiment, rows, true, 2 * self->at.trials, scratch, error));
    for (size_t k = 0; k < network->parameters->len; k++) {
        const mv_parameter *tensor = &g_array_index(network->parameters, mv_parameter, k);
        for (size_t i = tensor->offset;
             tensor->role == MV_STATISTIC && i < tensor->offset + tensor->count; i++) {
            float *value = &network->values[i];
            *value = g_str_has_suffix(tensor->name, "mean") ? *value + of_all[i] - of_few[i]
                     : of_few[i] > 0                        ? *value * of_all[i] / of_few[i]
                                                            : of_all[i];
        }
    }
    return MV_OK;
}

static size_t trial_rows(const twinned *self) {
    const double all = (double)self->run.experiment.task->train.count,
                 left = (double)rows_left(self) * STATISTICS_PART / (STATISTICS_PART + 1),
                 planned = fmin(FIRST_ROWS, fmax(left / 8, FEWEST_ROWS)) *
                           pow(GROWTH, (double)self->at.trials);
    return (size_t)fmin(left < (1 + GROWTH) * fmin(planned, all) ? left : planned, all);
}

/* A later network has had a truer twin, so it is taken unless the chip says otherwise. It is set
 * against the best that was kept, or small losses would add up. */
static bool is_worse(const twinned *self, const mv_solution *trial, double rows) {
    if (!self->run.solution.found || !trial->found) {
        return !trial->found;
    }
    const double all = (double)self->run.experiment.task->train.count,
                 now = trial->shares[MV_TRAINING].accuracy,
                 luck = sqrt(1 / rows + 1 / self->at.top_rows - 2 / all),
                 mean = (self->at.top + now) / 2;
    return isnan(now)
               ? self->at.top - self->run.experiment.direction * trial->fitness >
                     (2 * luck + 1 / sqrt(all)) * fabs(self->at.top)
               : self->at.top - now > 2 * sqrt(mean * (1 - mean)) * luck + 2 / self->at.top_rows;
}

static void note_top(twinned *self, const mv_solution *trial, double rows) {
    const double accuracy = trial->shares[MV_TRAINING].accuracy,
                 merit =
                     isnan(accuracy) ? self->run.experiment.direction * trial->fitness : accuracy;
    if (!self->run.solution.found || merit >= self->at.top || rows > self->at.top_rows) {
        self->at.top = merit;
        self->at.top_rows = rows;
    }
}

/* A threshold fitted to few rows is too coarse for a high accuracy. */
static mv_status try_goal(twinned *self, mv_error *error) {
    mv_network_run *run = &self->run;
    const mv_solution *solution = &run->solution;
    const mv_requirements seeming = {solution->quality.correlation, solution->quality.gap,
                                     run->experiment.direction * solution->fitness,
                                     self->at.accuracy, NAN};
    const bool coarse = self->at.rows * (1 - run->required.accuracy) < 5 &&
                        self->at.rows < (double)run->experiment.task->train.count;
    return coarse || rows_left(self) < FIRST_ROWS || !mv_requirements_any(&run->required) ||
                   !mv_requirements_met(&run->required, &seeming)
               ? MV_OK
               : mv_network_confirm(&run->experiment, &run->required, ++run->claims,
                                    rows_left(self), false, &run->solution, error);
}

static mv_status end_round(twinned *self, mv_error *error) {
    mv_network_run *run = &self->run;
    const size_t rows = trial_rows(self);
    g_auto(mv_solution) trial;
    mv_solution_init(&trial, 0, 0);
    mv_descent_take_best(&self->descent);
    put_on_twin(self, 0);
    MV_TRY(mv_network_calibrate(&run->experiment, TWIN_ROWS, true, 0, &trial, error));
    const double fitness = trial.fitness, accuracy = trial.shares[MV_TRAINING].accuracy;
    if (run->experiment.network->counts[MV_STATISTIC] > 0) {
        MV_TRY(take_statistics(self, MAX(rows / STATISTICS_PART, 2), &trial, error));
    }
    put_on_chip(self);
    MV_TRY(mv_network_calibrate(&run->experiment, rows, false, 2 * self->at.trials++ + 1, &trial,
                                error));
    self->at.descending = false;
    const bool kept = !is_worse(self, &trial, (double)rows);
    const double cells[] = {(double)rows, trial.fitness, trial.shares[MV_TRAINING].accuracy,
                            fitness,      accuracy,      kept};
    g_autoptr(GString) row = g_string_new(NULL);
    g_string_printf(row, "%" PRIu64, self->at.trials);
    mv_append_cells(row, cells, G_N_ELEMENTS(cells));
    g_string_append_c(row, '\n');
    MV_TRY(mv_log_file_append(run->history, row->str, row->len, error));
    MV_TRY(mv_twin_log(&self->twin, trial.shares[MV_TRAINING].accuracy, error));
    if (!kept && run->solution.found) {
        self->at.trust /= 2;
        return MV_OK;
    }
    note_top(self, &trial, (double)rows);
    self->at.accuracy = trial.shares[MV_TRAINING].accuracy;
    self->at.rows = (double)rows;
    self->at.predicted_fitness = fitness;
    self->at.predicted_accuracy = accuracy;
    mv_solution_copy(&run->solution, &trial);
    mv_network_run_keep(run);
    return try_goal(self, error);
}

static mv_status step(mv_work *work, mv_error *error) {
    twinned *self = (twinned *)work;
    const mv_status status = !self->at.descending ? begin_round(self, error)
                             : self->descent.at.epochs < self->descent.plan.epochs
                                 ? descend(self, error)
                                 : end_round(self, error);
    put_on_chip(self);
    return status;
}

static void progress(mv_work *work) {
    const twinned *self = (twinned *)work;
    char detail[64];
    const int length = snprintf(detail, sizeof detail, "round %" PRIu64, self->at.trials + 1);
    if (self->run.solution.found && !isnan(self->at.accuracy)) {
        snprintf(detail + length, sizeof detail - (size_t)length, ", %.1f%% on the device",
                 100 * self->at.accuracy);
    }
    mv_runtime_progress(work->runtime,
                        &(mv_progress){.unit = "measurements",
                                       .done = (double)mv_device_count(work->device).measurements,
                                       .total = (double)work->measurements,
                                       .detail = detail});
}

static mv_status flush(mv_work *work, bool durable, mv_error *error) {
    MV_TRY(mv_twin_flush(&((twinned *)work)->twin, durable, error));
    return mv_network_run_flush(work, durable, error);
}

static mv_status conclude(mv_work *work, mv_error *error) {
    twinned *self = (twinned *)work;
    mv_network_run *run = &self->run;
    if (!run->solution.found || run->solution.concluded) {
        return MV_OK;
    }
    mv_network_run_load(run);
    const uint64_t left =
        work->measurements - MIN(mv_device_count(work->device).measurements, work->measurements);
    uint64_t whole = 0;
    for (mv_share share = MV_TRAINING; share < MV_SHARES; share++) {
        whole += mv_figures_cost(run->experiment.task, share, mv_device_is_noisy(work->device)) *
                 readings_a_row(self);
    }
    return mv_network_conclude(
        &run->experiment,
        whole <= left ? SIZE_MAX
                      : MIN(conclusion_rows(self), left / MV_SHARES / readings_a_row(self)),
        self->at.trials, &run->solution, error);
}

static mv_status publish(mv_work *work, const char *reason, json_t *result, mv_error *error) {
    twinned *self = (twinned *)work;
    mv_twin_describe(&self->twin,
                     !self->run.solution.found
                         ? NULL
                         : json_pack("{so so}", "fitness", mv_json_real(self->at.predicted_fitness),
                                     "accuracy", mv_json_real(self->at.predicted_accuracy)),
                     result);
    return mv_network_run_publish(&self->run, reason, result, error);
}

static void summarise(mv_work *work, const json_t *result, GString *text) {
    const twinned *self = (twinned *)work;
    g_string_append_printf(text, "%s %s in round %" PRIu64 ", after %zu measurements, in %.3g s\n",
                           mv_text_at(result, "name"),
                           mv_ending_words(mv_text_at(result, "stop_reason"),
                                           mv_requirements_any(&self->run.required)),
                           self->at.trials, mv_size_at(result, "measurements"),
                           mv_real_at(result, "seconds"));
    mv_network_run_summarise(&self->run, result, text);
    mv_twin_summarise(result, text);
}

const mv_job mv_twinned_network_job = {
    .info = {.name = "run"},
    .applies = applies,
    .trigger = "network",
    .size = sizeof(twinned),
    .open = open_twinned,
    .record = mv_network_run_record,
    .explain = explain,
    .attach = attach,
    .transfer = transfer,
    .recap = recap,
    .begin = begin,
    .probe = probe,
    .stop_reason = stop_reason,
    .step = step,
    .progress = progress,
    .flush = flush,
    .conclude = conclude,
    .publish = publish,
    .summarise = summarise,
    .close = close_twinned,
};
