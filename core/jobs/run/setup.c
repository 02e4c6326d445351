#include "core/jobs/run/run.h"
#include <matevo/hasher.h>

static double real_or(const mv_value *section, const char *key, double otherwise) {
    return mv_get(section, key) ? mv_get_real(section, key) : otherwise;
}

static mv_status choose_plan(mv_run *run, mv_error *error) {
    const mv_experiment *experiment = run->experiment;
    if (experiment->task->labelling_gap == 0) {
        run->rules.plan = experiment->stages > 1 ? &mv_ladder_plan : &mv_single_plan;
        return MV_OK;
    }
    const mv_plugin *optimizer;
    MV_TRY(mv_plugin_load(run->runtime, MV_OPTIMIZER,
                          mv_config_get(experiment->config, "optimizer.plugin")->text, &optimizer,
                          error));
    run->rules.plan = mv_plugin_extension(optimizer, MV_ARCHIVE_EXTENSION) ? &mv_archive_plan
                                                                           : &mv_labelling_plan;
    return MV_OK;
}

static mv_status read_rules(mv_run *run, const mv_value *root, mv_error *error) {
    const mv_value *stop = mv_get(root, "stop"), *task = mv_get(root, "task");
    run->seconds = real_or(stop, "seconds", INFINITY);
    run->rules = (mv_rules){.experiment = run->experiment,
                            .hasher = run->hasher,
                            .goals = {real_or(stop, "correlation", NAN), real_or(stop, "gap", NAN),
                                      real_or(stop, "fitness", NAN)},
                            .max_iterations = mv_get_size(mv_get(root, "loop"), "max_iterations"),
                            .budget = mv_get(stop, "evaluations") ? mv_get_size(stop, "evaluations")
                                                                  : UINT64_MAX,
                            .attempts = mv_get_size(task, "attempts"),
                            .accuracy = mv_get_real(task, "accuracy")};
    if (mv_get(stop, "gap") && !run->experiment->task->two_classes) {
        return mv_fail_at(error, mv_get(stop, "gap"),
                          "stop.gap needs two classes, but the targets hold other values");
    }
    if (run->experiment->task->labelling_gap > 0 && mv_goals_any(&run->rules.goals)) {
        mv_warn(run->runtime, "the goals under stop are not used when all labellings are sought: "
                              "task.gap says when one is solved");
    }
    return choose_plan(run, error);
}

/* A hasher may refuse rows of this length, and should do so before a folder is made. */
static mv_status try_hasher(const mv_run *run, const mv_value *choice, mv_error *error) {
    const size_t length = run->experiment->layout.control_count;
    g_autofree double *genome = g_new0(double, length);
    const mv_rows rows = {sizeof rows, MV_FLOAT64, 1, length, genome};
    if (mv_hash(run->hasher, &rows, &(uint64_t){0}, error) != MV_OK) {
        return mv_fail_at(error, choice, "the hasher cannot key genomes of %zu controls: %s",
                          length, error->message);
    }
    return MV_OK;
}

mv_status mv_run_open(mv_runtime *runtime, mv_config *config, mv_run **run, mv_error *error) {
    const mv_value *root = mv_config_root(config);
    g_autoptr(mv_run) made = g_new0(mv_run, 1);
    made->runtime = runtime;
    MV_TRY(mv_experiment_open(runtime, config, MV_DEVICE_AS_CONFIGURED, &made->experiment, error));
    mv_device_record(made->experiment->device, config);
    const mv_setup setup = {.size = sizeof setup, .seed = made->experiment->seed};
    MV_TRY(mv_instance_create(runtime, MV_LOOP, mv_get(root, "loop"), &setup, &made->loop, error));
    MV_TRY(mv_instance_create(runtime, MV_HASHER, mv_get(root, "hasher"), &setup, &made->hasher,
                              error));
    MV_TRY(try_hasher(made, mv_get(root, "hasher"), error));
    MV_TRY(read_rules(made, root, error));
    made->count = mv_get_size(root, "repeats");
    made->studies = g_new0(mv_study, made->count);
    for (size_t i = 0; i < made->count; i++) {
        MV_TRY(mv_study_open(&made->studies[i], &made->rules, setup.seed + i, error));
    }
    *run = g_steal_pointer(&made);
    return MV_OK;
}

void mv_run_free(mv_run *run) {
    if (!run) {
        return;
    }
    for (size_t i = 0; i < run->count; i++) {
        mv_study_clear(&run->studies[i]);
    }
    g_free(run->studies);
    mv_instance_close(run->loop);
    mv_instance_close(run->hasher);
    mv_experiment_free(run->experiment);
    g_free(run);
}
