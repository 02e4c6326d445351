#include "core/search/defaults.h"

#include "core/runtime/plugin/runtime.h"
#include <matevo/optimizer.h>

enum { FEW_EVALUATIONS = 500 };

/* Of a search on a twin that no budget bounds. */
enum { TWIN_ROUNDS = 30, TWIN_ROUNDS_A_LABELLING = 8 };

bool mv_is_left_out(const mv_config *config, const char *key) {
    const mv_value *value = mv_config_get(config, key);
    return !value || mv_tree_marked(value, MV_MARK_DEFAULT);
}

static bool has(const mv_experiment *experiment, const char *key) {
    return mv_config_get(experiment->given, key) != NULL;
}

/* Fisher's ratio takes either polarity, which a goal of correlation or gap does not; and a goal of
 * fitness is in the units of corrsig_fit. */
static const char *criterion_for(const mv_experiment *experiment) {
    const mv_task *task = experiment->task;
    if (!task->two_classes) {
        return has(experiment, "stop.correlation") ? "corr_fit" : "mse";
    }
    const bool bound = has(experiment, "stop.correlation") || has(experiment, "stop.gap") ||
                       has(experiment, "stop.fitness");
    return task->train.count <= MV_FEW_POINTS || bound ? "corrsig_fit" : "fisher_fit";
}

mv_status mv_default_criterion(const mv_experiment *experiment, mv_config *copy, mv_error *error) {
    return mv_is_left_out(experiment->given, "criterion")
               ? mv_config_choose(copy, "criterion", criterion_for(experiment), error)
               : MV_OK;
}

typedef struct choice {
    const char *optimizer, *reason;
} choice;

static choice optimizer_for(const mv_experiment *experiment) {
    if (has(experiment, "twin")) {
        return (choice){"adam", "the default on a twin"};
    }
    if (experiment->task->labelling_gap > 0) {
        return (choice){"atlas", "the default for many labellings"};
    }
    if (mv_device_is_noisy(experiment->device)) {
        return (choice){"bayes", "the default on hardware and under noise"};
    }
    const mv_value *stop = mv_config_get(experiment->given, "stop");
    const size_t points = experiment->task->train.count;
    if (points <= MV_FEW_POINTS && (has(experiment, "stop.correlation") ||
                                    has(experiment, "stop.gap") || has(experiment, "robust"))) {
        return (choice){"bayes", "the default for a goal on a few points"};
    }
    if ((mv_get(stop, "evaluations") && mv_get_size(stop, "evaluations") <= FEW_EVALUATIONS) ||
        (mv_get(stop, "measurements") &&
         mv_get_size(stop, "measurements") <= FEW_EVALUATIONS * points)) {
        return (choice){"bayes", "the default for a small budget"};
    }
    return (choice){"adam", "the default for the best score in simulation"};
}

const char *mv_default_reason(const mv_experiment *experiment) {
    return mv_is_left_out(experiment->given, "optimizer") ? optimizer_for(experiment).reason : NULL;
}

/* Where searches follow one another under one budget, the first would take it all. */
static bool budget_bounds_search(const mv_experiment *experiment, const mv_plugin *optimizer) {
    const bool labellings = experiment->task->labelling_gap > 0;
    const bool listed = experiment->stages > 1 && !mv_device_chooses_inputs(experiment->device);
    if (labellings ? !mv_plugin_extension(optimizer, MV_ARCHIVE_EXTENSION) : listed) {
        return false;
    }
    const bool repeated = mv_config_get(experiment->given, "repeats")->integer > 1;
    return has(experiment, "stop.evaluations") ||
           (!listed && has(experiment, "stop.measurements")) ||
           (!listed && !repeated && has(experiment, "stop.seconds"));
}

/* A bound that is lifted stays left out, so that a resumed run without the budget has one again. */
mv_status mv_default_search(const mv_experiment *experiment, mv_config *copy, mv_error *error) {
    if (mv_is_left_out(experiment->given, "optimizer")) {
        MV_TRY(mv_config_choose(copy, "optimizer", optimizer_for(experiment).optimizer, error));
    }
    if (!mv_is_left_out(experiment->given, "loop.max_iterations")) {
        return MV_OK;
    }
    const mv_plugin *optimizer;
    MV_TRY(mv_plugin_load(experiment->runtime, MV_OPTIMIZER,
                          mv_config_get(copy, "optimizer.plugin")->text, &optimizer, error));
    const mv_bound_extension *bound = mv_plugin_extension(optimizer, MV_BOUND_EXTENSION);
    if (budget_bounds_search(experiment, optimizer)) {
        mv_config_set(copy, "loop.max_iterations", NULL);
    } else if (has(experiment, "twin")) {
        mv_config_set(copy, "loop.max_iterations",
                      mv_tree_int(mv_config_tree(copy), experiment->task->labelling_gap > 0
                                                            ? TWIN_ROUNDS_A_LABELLING
                                                            : TWIN_ROUNDS));
    } else if (bound) {
        mv_config_set(
            copy, "loop.max_iterations",
            mv_tree_int(mv_config_tree(copy), (int64_t)CLAMP(bound->iterations, 1, MV_NO_BOUND)));
    }
    return MV_OK;
}

/* Neither can fail, as both have succeeded on the experiment's own copy. */
void mv_defaults_record(const mv_experiment *experiment, mv_config *record) {
    if (mv_default_criterion(experiment, record, &(mv_error){0}) == MV_OK) {
        (void)mv_default_search(experiment, record, &(mv_error){0});
    }
}
