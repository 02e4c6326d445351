#include "driver.h"

#include "common/system/state.h"

static mv_status first_output(void *context, size_t genomes, const double *controls,
                              const double *outputs, double *scores, mv_error *error) {
    const mv_problem *problem = context;
    for (size_t i = 0; i < genomes; i++) {
        scores[i] = outputs[i * problem->points * problem->readouts];
    }
    return MV_OK;
}

void driver_aim(driver *search, const double *targets, double gap) {
    mv_problem *problem = search->problem.score_context = &search->problem;
    problem->score = first_output;
    problem->targets = targets;
    problem->two_classes = true;
    problem->goals = gap > 0 ? MV_GOAL_GAP | MV_GOAL_CORRELATION : 0;
    problem->goal_gap = gap;
    problem->goal_correlation = 0.95;
}

mv_status driver_try_open(driver *search, const char *yaml, mv_error *error) {
    mv_problem *problem = &search->problem;
    for (size_t i = 0; i < problem->control_count; i++) {
        search->ranges[i] = search->range;
    }
    MV_TRY(mv_instance_open(test_runtime(), MV_HASHER, "siphash", NULL, &search->hasher, error));
    problem->size = sizeof *problem;
    problem->ranges = search->ranges;
    problem->points = problem->points ? problem->points : 2;
    problem->readouts = MAX(problem->readouts, 1);
    problem->noisy = search->noise > 0;
    problem->hasher = search->hasher;
    search->optimizer = NULL;
    search->random = test_random("noise");
    search->evaluations = search->digest = 0;
    search->best = -INFINITY;
    const mv_setup setup = {.size = sizeof setup, .seed = search->seed, .problem = problem};
    const mv_status status =
        mv_instance_open(test_runtime(), MV_OPTIMIZER, yaml, &setup, &search->optimizer, error);
    if (status != MV_OK) {
        driver_close(search);
    }
    return status;
}

void driver_open(driver *search, const char *yaml) {
    mv_error error;
    assert_ok(driver_try_open(search, yaml, &error));
}

void driver_close(driver *search) {
    mv_instance_close(search->optimizer);
    mv_instance_close(search->hasher);
}

static double evaluate(driver *search, const double *controls, double *outputs, double *gradient) {
    const mv_problem *problem = &search->problem;
    for (size_t i = 0; i < problem->control_count; i++) {
        assert_true(controls[i] >= search->range.low && controls[i] <= search->range.high);
        search->digest = 31 * search->digest + g_double_hash(&controls[i]);
    }
    const double score = search->device(search, controls, outputs, gradient);
    for (size_t i = 0; problem->noisy && i < problem->points * problem->readouts; i++) {
        outputs[i] += search->noise * mv_random_normal(&search->random);
    }
    search->evaluations++;
    if (score > search->best) {
        search->best = score;
        memcpy(search->best_controls, controls, problem->control_count * sizeof *controls);
    }
    return score;
}

bool driver_step(driver *search) {
    const mv_optimizer_ops *ops = mv_optimizer_of(search->optimizer);
    mv_ask *ask = &search->ask;
    mv_error error;
    *ask = (mv_ask){.size = sizeof *ask};
    assert_ok(ops->ask(search->optimizer->self, ask, &error));
    if (ask->genomes == 0) {
        return false;
    }
    const bool wants_gradients = ask->flags & MV_ASK_GRADIENT;
    assert_true(search->problem.gradients || !wants_gradients);
    const size_t controls = search->problem.control_count;
    const size_t width = search->problem.points * search->problem.readouts;
    g_autofree bool *usable = g_new(bool, ask->genomes);
    g_autofree double *scores = g_new(double, ask->genomes);
    g_autofree double *outputs = g_new0(double, (ask->genomes * width));
    g_autofree double *gradients = g_new0(double, (ask->genomes * controls));
    for (size_t i = 0; i < ask->genomes; i++) {
        scores[i] = evaluate(search, ask->controls + i * controls, outputs + i * width,
                             gradients + i * controls);
        usable[i] = !isnan(scores[i]);
        scores[i] = usable[i] ? scores[i] : 1e300; /* to catch an optimizer that reads it */
    }
    const mv_tell tell = {.size = sizeof tell,
                          .genomes = ask->genomes,
                          .points = ask->subset ? ask->subset_count : search->problem.points,
                          .usable = usable,
                          .scores = scores,
                          .outputs = outputs,
                          .gradients = wants_gradients ? gradients : NULL};
    assert_ok(ops->tell(search->optimizer->self, &tell, &error));
    return true;
}

bool driver_reach(driver *search, double goal, size_t budget) {
    while (search->best < goal && search->evaluations < budget && driver_step(search)) {
    }
    return search->best >= goal;
}

static mv_transfer_function *transfer_of(const driver *search) {
    const mv_state_extension *state =
        mv_plugin_extension(search->optimizer->plugin, MV_STATE_EXTENSION);
    return state->transfer;
}

GBytes *driver_save(const driver *search) {
    return mv_state_save(transfer_of(search), search->optimizer->self);
}

bool driver_load(driver *search, GBytes *saved) {
    return mv_state_load(saved, transfer_of(search), search->optimizer->self);
}

static double quadratic(const driver *search, double condition, const double *controls,
                        double *gradient) {
    const size_t count = search->problem.control_count;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double weight = pow(condition, (double)i / (double)MAX(count - 1, 1));
        sum -= weight * (controls[i] - 1) * (controls[i] - 1);
        gradient[i] = -2 * weight * (controls[i] - 1);
    }
    return sum;
}

double sphere(driver *search, const double *controls, double *outputs, double *gradient) {
    return outputs[0] = quadratic(search, 1, controls, gradient);
}

double ellipsoid(driver *search, const double *controls, double *outputs, double *gradient) {
    return quadratic(search, 1e6, controls, gradient);
}

double rosenbrock(driver *search, const double *controls, double *outputs, double *gradient) {
    double sum = 0;
    for (size_t i = 0; i + 1 < search->problem.control_count; i++) {
        sum -= 100 * pow(controls[i + 1] - controls[i] * controls[i], 2) + pow(controls[i] - 1, 2);
    }
    return sum;
}

double rastrigin(driver *search, const double *controls, double *outputs, double *gradient) {
    double sum = quadratic(search, 1, controls, gradient);
    for (size_t i = 0; i < search->problem.control_count; i++) {
        sum -= 10 * (1 - cos(2 * M_PI * controls[i]));
        gradient[i] -= 20 * M_PI * sin(2 * M_PI * controls[i]);
    }
    return sum;
}

double waves(driver *search, const double *controls, double *outputs, double *gradient) {
    const mv_problem *problem = &search->problem;
    for (size_t point = 0; point < problem->points; point++) {
        double phase = (double)point;
        for (size_t i = 0; i < problem->control_count; i++) {
            phase += 1.2 * controls[i] * sin((double)((point + 1) * (i + 2) * (i + point + 5)));
        }
        for (size_t readout = 0; readout < problem->readouts; readout++) {
            outputs[point * problem->readouts + readout] = 5 * sin(phase + 0.2 * (double)readout);
        }
    }
    return outputs[0];
}
