#include "core/search/search.h"

#include "common/plugin_support/genomes.h"
#include "core/runtime/plugin/runtime.h"
#include "core/search/gradient.h"

static mv_status score_outputs(void *context, size_t genomes, const double *controls,
                               const double *outputs, double *scores, mv_error *error) {
    mv_search *search = context;
    return mv_trial_imagine(&search->aside, search->experiment, &search->points, genomes, controls,
                            outputs, scores, error);
}

static double stated(mv_problem *problem, uint32_t goal, double value) {
    problem->goals |= isnan(value) ? 0 : goal;
    return isnan(value) ? 0 : value;
}

static void state_goal(mv_problem *problem, const mv_requirements *required) {
    problem->goal_correlation = stated(problem, MV_GOAL_CORRELATION, required->correlation);
    problem->goal_gap = stated(problem, MV_GOAL_GAP, required->gap);
    problem->goal_fitness = stated(problem, MV_GOAL_FITNESS, required->score);
    problem->goal_accuracy = stated(problem, MV_GOAL_ACCURACY, required->accuracy);
    problem->robust_volts = stated(problem, 0, required->volts);
}

mv_status mv_search_new(mv_experiment *experiment, const mv_task *task, const mv_aim *aim,
                        mv_allowance *allowance, const mv_instance *hasher, mv_search **search,
                        mv_error *error) {
    g_autoptr(mv_search) made = g_new(mv_search, 1);
    *made = (mv_search){.experiment = experiment,
                        .task = task,
                        .points = task->train,
                        .by_gap = aim->targets != NULL,
                        .required = aim->required,
                        .seed = aim->seed,
                        .ranges = mv_experiment_ranges(experiment, &task->layout),
                        .allowance = allowance};
    if (aim->ranges) {
        memcpy(made->ranges, aim->ranges, task->layout.control_count * sizeof *aim->ranges);
    }
    if (experiment->guide) {
        made->guided = experiment->guide->open(experiment->guide_owner);
        made->once = task->train.count > MV_FEW_POINTS;
    }
    if (aim->targets) {
        made->points.targets = g_memdup2(aim->targets, task->train.count * sizeof *aim->targets);
    }
    const bool scored = made->points.targets != NULL;
    made->problem = (mv_problem){.size = sizeof(mv_problem),
                                 .control_count = task->layout.control_count,
                                 .ranges = made->ranges,
                                 .points = task->train.count,
                                 .readouts = experiment->info->readouts,
                                 .targets = made->points.targets,
                                 .two_classes = task->two_classes,
                                 .labelling_gap = scored ? 0 : aim->required.gap,
                                 .noisy = mv_device_is_noisy(experiment->device),
                                 .gradients = scored && isnan(aim->required.volts) &&
                                              (made->guided || mv_has_gradients(experiment)),
                                 .validation = task->validation.count > 0,
                                 .hasher = hasher,
                                 .clipping = experiment->info->clipping,
                                 .score = scored ? score_outputs : NULL,
                                 .score_context = made,
                                 .noise_std = experiment->info->noise_std,
                                 .resolution = mv_device_resolution(experiment->device)};
    if (aim->start) {
        made->problem.start = made->start = g_new(double, task->layout.control_count);
        mv_genomes_round(&made->problem, 1, aim->start, made->start);
    }
    if (scored) {
        state_goal(&made->problem, &aim->required);
    }
    const size_t outputs = task->train.count * experiment->info->readouts;
    mv_solution_init(&made->best, task->layout.control_count, outputs);
    mv_solution_init(&made->challenger, task->layout.control_count, outputs);
    const mv_setup setup = {.size = sizeof setup, .seed = aim->seed, .problem = &made->problem};
    MV_TRY(mv_instance_create(experiment->runtime, MV_OPTIMIZER,
                              mv_config_get(experiment->config, "optimizer"), &setup,
                              &made->optimizer, error));
    if (scored && !made->guided && mv_requirements_any(&aim->required)) {
        made->claimer = mv_plugin_extension(made->optimizer->plugin, MV_CLAIM_EXTENSION);
    }
    *search = g_steal_pointer(&made);
    return MV_OK;
}

void mv_search_free(mv_search *search) {
    if (!search) {
        return;
    }
    if (search->guided) {
        search->experiment->guide->close(search->guided);
    }
    mv_instance_close(search->optimizer);
    if (search->points.targets != search->task->train.targets) {
        g_free(search->points.targets);
    }
    mv_solution_clear(&search->best);
    mv_solution_clear(&search->challenger);
    mv_trial_clear(&search->trial);
    mv_trial_clear(&search->aside);
    g_free(search->ranges);
    g_free(search->start);
    mv_buffer_clear(&search->applied);
    mv_buffer_clear(&search->tolerances);
    mv_buffer_clear(&search->subset);
    mv_buffer_clear(&search->copies);
    mv_buffer_clear(&search->told);
    mv_buffer_clear(&search->gradient_scratch);
    g_free(search);
}

/* No plugin is trusted to stay in range, in simulation or not. */
static mv_status check_ask(const mv_search *search, mv_error *error) {
    const mv_ask *ask = &search->ask;
    const mv_problem *problem = &search->problem;
    const char *name = search->optimizer->plugin->name;
    if (!ask->controls || ((ask->flags & MV_ASK_GRADIENT) && !problem->gradients)) {
        return mv_fail(error, MV_FAILED, "the optimizer '%s' %s", name,
                       ask->controls ? "asked for gradients, which this experiment does not offer"
                                     : "gave no controls");
    }
    const double *volts = ask->controls;
    for (size_t genome = 0; genome < ask->genomes; genome++) {
        for (size_t i = 0; i < problem->control_count; i++, volts++) {
            const mv_range range = problem->ranges[i];
            if (!(*volts >= range.low && *volts <= range.high)) {
                return mv_fail(error, MV_FAILED,
                               "the optimizer '%s' asked for %g V on control %zu, outside its "
                               "range of %g to %g V",
                               name, *volts, i, range.low, range.high);
            }
        }
    }
    return MV_OK;
}

static mv_status pick_subset(mv_search *search, mv_points *picked, mv_error *error) {
    const mv_points *all = &search->points;
    const size_t count = search->ask.subset_count, width = search->task->input_count;
    MV_TRY(mv_buffer_reserve(&search->subset, count, (width + 1) * sizeof(double), error));
    double *volts = search->subset.data;
    *picked = (mv_points){.count = count,
                          .layout = all->layout,
                          .volts = volts,
                          .targets = all->targets ? volts + count * width : NULL};
    for (size_t i = 0; i < count; i++) {
        const size_t point = search->ask.subset[i];
        if (point >= all->count) {
            return mv_fail(error, MV_FAILED, "the optimizer '%s' asked for point %zu of %zu",
                           search->optimizer->plugin->name, point, all->count);
        }
        memcpy(volts + i * width, all->volts + point * width, width * sizeof *volts);
        if (all->targets) {
            picked->targets[i] = all->targets[point];
        }
    }
    return MV_OK;
}

uint64_t mv_search_readings_left(const mv_search *search) {
    const mv_allowance *allowance = search->allowance;
    const uint64_t spoken_for = allowance->used + mv_search_conclusion_cost(search);
    return allowance->most - MIN(spoken_for, allowance->most);
}

bool mv_search_can_afford(const mv_search *search) {
    return mv_search_readings_left(search) >= search->points.count + search->task->validation.count;
}

static uint64_t affordable_evaluations(const mv_search *search) {
    const bool validated = (search->ask.flags & MV_ASK_VALIDATE) || !isnan(search->best.priority);
    return mv_search_readings_left(search) /
           (search->points.count + (validated ? search->task->validation.count : 0));
}

/* Until there is a best, some of the budget is held back to make sure of one. */
static size_t affordable_genomes(const mv_search *search) {
    const uint64_t left = search->budget - search->evaluations;
    const uint64_t held = search->best.found ? 0 : MIN(mv_search_remeasures(search), left - 1);
    return MIN(search->ask.genomes, left - held);
}

bool mv_search_tries_start(const mv_search *search) {
    return search->start && search->iterations == 0 && search->points.targets &&
           (search->guided || !mv_plugin_extension(search->optimizer->plugin, MV_CLAIM_EXTENSION));
}

mv_status mv_search_ask(mv_search *search, uint64_t budget, mv_error *error) {
    mv_ask *ask = &search->ask;
    *ask = (mv_ask){.size = sizeof *ask};
    if (mv_search_tries_start(search)) {
        *ask = (mv_ask){.size = sizeof *ask, .genomes = 1, .controls = search->start};
    } else if (search->guided) {
        MV_TRY(search->experiment->guide->ask(search->guided, search, error));
    } else {
        MV_TRY_SLOT(search->optimizer, error,
                    mv_optimizer_of(search->optimizer)->ask(search->optimizer->self, ask, error));
    }
    search->budget = MIN(budget, search->evaluations + affordable_evaluations(search));
    search->exhausted = ask->genomes == 0;
    if (search->exhausted) {
        return MV_OK;
    }
    MV_TRY(check_ask(search, error));
    if (search->problem.resolution > 0) {
        MV_TRY(mv_buffer_reserve(&search->applied, ask->genomes,
                                 search->problem.control_count * sizeof(double), error));
        mv_genomes_round(&search->problem, ask->genomes, ask->controls, search->applied.data);
        ask->controls = search->applied.data;
    }
    mv_points points = search->points;
    ask->subset = ask->subset_count ? ask->subset : NULL;
    if (ask->subset) {
        MV_TRY(pick_subset(search, &points, error));
    }
    MV_TRY(mv_trial_prepare(&search->trial, search->experiment, &points, ask->genomes,
                            ask->controls, search->evaluations, error));
    mv_request *request = &search->trial.request;
    request->batch.genomes = affordable_genomes(search);
    request->seed = search->seed;
    request->kind = ask->flags & MV_ASK_FRESH ? MV_REQUEST_FRESH : 0;
    return ask->flags & MV_ASK_GRADIENT
               ? mv_trial_want_gradients(&search->trial, search->experiment, error)
               : MV_OK;
}

static mv_status fill_tell(mv_search *search, mv_tell *tell, mv_error *error) {
    mv_trial *trial = &search->trial;
    const size_t asked = search->ask.genomes, done = trial->request.batch.genomes;
    const size_t controls = search->problem.control_count;
    const size_t outputs = trial->request.batch.points * search->problem.readouts;
    MV_TRY(mv_buffer_reserve(&search->told, asked, (1 + controls) * sizeof(double), error));
    double *scores = search->told.data, *gradients = scores + asked;
    const bool robust = search->problem.robust_volts > 0;
    memset(trial->usable + done, 0, (asked - done) * sizeof *trial->usable);
    memset(trial->outputs + done * outputs, 0, (asked - done) * outputs * sizeof(double));
    for (size_t i = 0; i < asked; i++) {
        scores[i] = trial->usable[i] ? search->experiment->direction * trial->fitness[i] : NAN;
        if (robust && trial->usable[i]) {
            const double tolerance = mv_search_tolerance(search, i);
            scores[i] = isnan(tolerance) ? -1 / (1 + exp(asinh(scores[i]))) : tolerance;
        }
    }
    *tell = (mv_tell){.size = sizeof *tell,
                      .genomes = asked,
                      .points = trial->request.batch.points,
                      .usable = trial->usable,
                      .scores = scores,
                      .outputs = trial->outputs,
                      .skipped = asked - done,
                      .controls = search->problem.resolution > 0 ? search->ask.controls : NULL,
                      .tolerances = robust ? search->tolerances.data : NULL};
    if (!(search->ask.flags & MV_ASK_GRADIENT)) {
        return MV_OK;
    }
    tell->gradients = memset(gradients, 0, asked * controls * sizeof *gradients);
    return mv_trial_gradients(trial, search->experiment, &search->gradient_scratch, gradients,
                              error);
}

/* Under noise, only what an optimizer that makes claims has claimed is worth a verdict. */
static mv_status try_best(mv_search *search, mv_error *error) {
    mv_solution *best = &search->best;
    if (search->claimer && search->problem.noisy && !best->vouched) {
        return MV_OK;
    }
    MV_TRY(mv_search_confirm(search, best, &search->points, &search->required, error));
    if (search->claimed && search->claimer && search->claimer->refuse &&
        !mv_search_meets(search, best, &search->required)) {
        search->claimer->refuse(search->optimizer->self,
                                best->found && best->times > 0 ? best->outputs : NULL,
                                (double)best->times);
    }
    return MV_OK;
}

mv_status mv_search_tell(mv_search *search, mv_error *error) {
    MV_TRY(mv_trial_score(&search->trial, search->experiment, error));
    search->evaluations += search->trial.request.batch.genomes;
    search->allowance->used += mv_batch_rows(&search->trial.request.batch);
    if (search->points.targets) {
        MV_TRY(mv_search_probe(search, error));
        MV_TRY(mv_search_choose(search, error));
    }
    const bool was_asked = !mv_search_tries_start(search);
    if (was_asked && search->guided) {
        MV_TRY(search->experiment->guide->tell(search->guided, search, error));
    } else if (was_asked) {
        mv_tell tell;
        MV_TRY(fill_tell(search, &tell, error));
        MV_TRY_SLOT(
            search->optimizer, error,
            mv_optimizer_of(search->optimizer)->tell(search->optimizer->self, &tell, error));
        MV_TRY(mv_search_take_claim(search, error));
    }
    search->iterations++;
    return search->points.targets ? try_best(search, error) : MV_OK;
}

const mv_archive_extension *mv_search_archive(const mv_search *search) {
    return mv_plugin_extension(search->optimizer->plugin, MV_ARCHIVE_EXTENSION);
}

mv_archive_entry mv_search_entry(const mv_search *search, size_t index, double *controls) {
    mv_archive_entry entry = {0};
    mv_search_archive(search)->entry(search->optimizer->self, index, &entry);
    if (entry.controls) {
        mv_genomes_round(&search->problem, 1, entry.controls, controls);
        entry.controls = controls;
    }
    return entry;
}

static const mv_state_extension *saved_state(const mv_search *search) {
    return mv_plugin_extension(search->optimizer->plugin, MV_STATE_EXTENSION);
}

bool mv_search_can_transfer(const mv_search *search) {
    return search->guided || saved_state(search);
}

void mv_search_transfer(mv_search *search, uint32_t version, mv_state *state) {
    MV_STATE_FIELD(state, search->iterations);
    MV_STATE_FIELD(state, search->evaluations);
    MV_STATE_FIELD(state, search->exhausted);
    mv_solution_transfer(&search->best, version, state);
    if (search->guided) {
        search->experiment->guide->transfer(search->guided, state);
    } else {
        saved_state(search)->transfer(search->optimizer->self, state);
    }
}
