/* A search whose caller measures: it asks as a run does, but is told, and confirms nothing. */
#include "core/runtime/plugin/runtime.h"
#include "core/search/describe.h"
#include "core/search/goal/goal.h"
#include "core/search/gradient.h"
#include <matevo/ask_tell.h>

struct mv_ask_tell {
    mv_experiment *experiment;
    mv_instance *hasher;
    mv_allowance allowance;
    mv_search *search;
    bool asked;
    mv_trial scored;
    mv_buffer numbers;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_ask_tell, mv_ask_tell_free)

mv_status mv_ask_tell_open(mv_runtime *runtime, const mv_config *config, mv_ask_tell **search,
                           mv_error *error) {
    if (mv_config_get(config, "network")) {
        return mv_fail_at(error, mv_config_get(config, "network"),
                          "ask and tell are for one device; a network is trained by run");
    }
    g_autoptr(mv_ask_tell) self = g_new0(mv_ask_tell, 1);
    self->allowance.most = UINT64_MAX;
    MV_TRY(mv_experiment_open(runtime, config, MV_DEVICE_AS_CONFIGURED, &self->experiment, error));
    mv_experiment *experiment = self->experiment;
    if (!experiment->task->train.targets || experiment->stages > 1) {
        return mv_fail_at(error, mv_config_get(config, "task"),
                          "ask and tell need one set of targets, but this task has several");
    }
    const mv_setup setup = {.size = sizeof setup, .seed = experiment->seed};
    MV_TRY(mv_instance_create(runtime, MV_HASHER, mv_config_get(config, "hasher"), &setup,
                              &self->hasher, error));
    mv_rules rules;
    MV_TRY(mv_rules_read(experiment, self->hasher, &rules, error));
    const mv_aim aim = {.required = rules.required,
                        .seed = experiment->seed,
                        .start = rules.start_layout ? rules.start : NULL};
    MV_TRY(mv_search_new(experiment, experiment->task, &aim, &self->allowance, self->hasher,
                         &self->search, error));
    *search = g_steal_pointer(&self);
    return MV_OK;
}

void mv_ask_tell_free(mv_ask_tell *search) {
    if (search) {
        mv_search_free(search->search);
        mv_instance_close(search->hasher);
        mv_experiment_free(search->experiment);
        mv_trial_clear(&search->scored);
        mv_buffer_clear(&search->numbers);
        g_free(search);
    }
}

mv_ask_tell_shape mv_ask_tell_shape_of(const mv_ask_tell *search) {
    const mv_problem *problem = &search->search->problem;
    return (mv_ask_tell_shape){problem->control_count, problem->points,
                               search->experiment->info->electrodes, problem->readouts};
}

mv_status mv_ask_tell_ask(mv_ask_tell *search, size_t *genomes, const double **controls,
                          mv_error *error) {
    mv_search *inner = search->search;
    if (!search->asked && !inner->exhausted) {
        MV_TRY(mv_search_ask(inner, UINT64_MAX, error));
        search->asked = !inner->exhausted;
    }
    *genomes = inner->ask.genomes;
    *controls = inner->trial.request.batch.controls;
    return MV_OK;
}

void mv_ask_tell_volts(const mv_ask_tell *search, size_t genomes, const double *controls,
                       double *volts) {
    const mv_ask_tell_shape shape = mv_ask_tell_shape_of(search);
    for (size_t row = 0; row < genomes * shape.points; row++) {
        mv_points_volts(&search->search->points, row,
                        controls + row / shape.points * shape.controls,
                        volts + row * shape.electrodes);
    }
}

mv_status mv_ask_tell_score(mv_ask_tell *search, size_t genomes, const double *controls,
                            const double *outputs, double *fitness, mv_error *error) {
    if (genomes > 0) {
        MV_TRY(mv_trial_imagine(&search->scored, search->experiment, &search->search->points,
                                genomes, controls, outputs, fitness, error));
        memcpy(fitness, search->scored.fitness, genomes * sizeof *fitness);
    }
    return MV_OK;
}

/* The caller measures every point, also where the optimizer wants only some. */
static void pick_outputs(const mv_search *inner, const double *outputs, double *picked) {
    const size_t points = inner->trial.request.batch.points, readouts = inner->problem.readouts;
    for (size_t row = 0; row < inner->ask.genomes * points; row++) {
        const size_t point = inner->ask.subset ? inner->ask.subset[row % points] : row % points;
        const size_t source = (row / points * inner->points.count + point) * readouts;
        for (size_t i = 0; i < readouts; i++) {
            picked[row * readouts + i] = outputs ? outputs[source + i] : NAN;
        }
    }
}

/* Fills `scored` as if the asked genomes had been evaluated. */
static mv_status take_answers(mv_ask_tell *search, const double *outputs, const double *fitness,
                              double *picked, double *scores, mv_error *error) {
    const mv_search *inner = search->search;
    const mv_batch *asked = &inner->trial.request.batch;
    const mv_points points = {.count = asked->points,
                              .layout = inner->points.layout,
                              .volts = (double *)asked->inputs,
                              .targets = (double *)inner->trial.targets};
    mv_trial *scored = &search->scored;
    pick_outputs(inner, outputs, picked);
    if (!fitness) {
        return mv_trial_imagine(scored, search->experiment, &points, asked->genomes,
                                asked->controls, picked, scores, error);
    }
    MV_TRY(mv_trial_prepare(scored, search->experiment, &points, asked->genomes, asked->controls, 0,
                            error));
    memcpy(scored->outputs, picked,
           mv_batch_rows(asked) * inner->problem.readouts * sizeof *picked);
    for (size_t i = 0; i < asked->genomes; i++) {
        scored->usable[i] = isfinite(fitness[i]);
        scored->fitness[i] = scored->usable[i] ? fitness[i] : NAN;
        scores[i] = search->experiment->direction * scored->fitness[i];
    }
    return MV_OK;
}

static void keep_fittest(mv_ask_tell *search, const double *outputs, const double *scores) {
    mv_search *inner = search->search;
    mv_solution *best = &inner->best;
    for (size_t i = 0; !inner->ask.subset && i < inner->ask.genomes; i++) {
        if (search->scored.usable[i] &&
            (!best->found || scores[i] > search->experiment->direction * best->fitness)) {
            mv_solution_take(best, &search->scored, i, NAN);
            best->quality = (mv_quality){NAN, NAN, {.level = NAN, .accuracy = NAN}};
            if (outputs) {
                mv_solution_assess(best, search->experiment, &inner->points);
                best->shares[MV_TRAINING].accuracy = best->quality.threshold.accuracy;
            }
        }
    }
}

static mv_status check_answers(const mv_ask_tell *search, const double *outputs,
                               const double *fitness, mv_error *error) {
    const mv_plugin *optimizer = search->search->optimizer->plugin;
    if (!search->asked || (!outputs && !fitness)) {
        return mv_fail(error, MV_BAD_INPUT, "tell needs %s",
                       search->asked ? "outputs or fitness" : "genomes to answer: ask first");
    }
    if (fitness && (search->search->ask.flags & MV_ASK_GRADIENT)) {
        return mv_fail(
            error, MV_BAD_INPUT,
            "the optimizer '%s' follows the criterion's gradient, so tell it only outputs",
            optimizer->name);
    }
    if (!outputs && (mv_plugin_extension(optimizer, MV_ARCHIVE_EXTENSION) ||
                     mv_plugin_extension(optimizer, MV_CLAIM_EXTENSION))) {
        return mv_fail(error, MV_BAD_INPUT,
                       "the optimizer '%s' learns from the outputs; tell it those, or choose cmaes "
                       "or genetic",
                       optimizer->name);
    }
    return MV_OK;
}

mv_status mv_ask_tell_tell(mv_ask_tell *search, const double *outputs, const double *fitness,
                           mv_error *error) {
    MV_TRY(check_answers(search, outputs, fitness, error));
    mv_search *inner = search->search;
    const mv_batch *asked = &inner->trial.request.batch;
    const size_t genomes = asked->genomes, controls = inner->problem.control_count;
    MV_TRY(mv_buffer_reserve(
        &search->numbers, genomes,
        (1 + controls + asked->points * inner->problem.readouts) * sizeof(double), error));
    double *scores = search->numbers.data, *gradients = scores + genomes;
    MV_TRY(take_answers(search, outputs, fitness, gradients + genomes * controls, scores, error));
    const bool sloped = inner->ask.flags & MV_ASK_GRADIENT;
    if (inner->trial.request.slopes) { /* the model gives them along with its currents */
        MV_TRY(mv_device_evaluate(search->experiment->device, &inner->trial.request, 1, error));
        search->scored.request.slopes = inner->trial.request.slopes;
    }
    if (sloped) {
        MV_TRY(mv_trial_gradients(&search->scored, search->experiment, &inner->gradient_scratch,
                                  gradients, error));
    }
    keep_fittest(search, outputs, scores);
    const mv_tell tell = {.size = sizeof tell,
                          .genomes = genomes,
                          .points = asked->points,
                          .usable = search->scored.usable,
                          .scores = scores,
                          .outputs = search->scored.outputs,
                          .gradients = sloped ? gradients : NULL,
                          .controls = inner->problem.resolution > 0 ? asked->controls : NULL};
    const bool unasked = mv_search_tries_start(inner);
    search->asked = false;
    inner->iterations++;
    inner->evaluations += genomes;
    if (unasked) {
        return MV_OK;
    }
    MV_TRY_SLOT(inner->optimizer, error,
                mv_optimizer_of(inner->optimizer)->tell(inner->optimizer->self, &tell, error));
    return MV_OK;
}

char *mv_ask_tell_describe(const mv_ask_tell *search) {
    const mv_search *inner = search->search;
    g_autoptr(json_t) result =
        json_pack("{sI sI so so}", "iterations", (json_int_t)inner->iterations, "evaluations",
                  (json_int_t)inner->evaluations, "targets",
                  mv_json_reals(inner->points.targets, inner->points.count), "best",
                  mv_solution_describe(&inner->best, inner->task));
    mv_describe_experiment(search->experiment, search->experiment->task, result);
    return json_dumps(result, 0);
}
