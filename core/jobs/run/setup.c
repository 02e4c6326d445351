#include "core/jobs/run/run.h"

#include "core/jobs/twin/guide.h"

#include <matevo/hasher.h>

/* Readings: for a survey, and for a round with each choice of inputs. */
enum { LEAST_FOR_A_TWIN = 400, LEAST_FOR_A_RIVAL = 250 };

/* A hasher may refuse rows of this length, and should do so before a folder is made. */
static mv_status try_hasher(const mv_run *run, const mv_value *choice, mv_error *error) {
    const size_t length = run->experiment->task->layout.control_count;
    g_autofree double *genome = g_new0(double, length);
    const mv_rows rows = {sizeof rows, MV_FLOAT64, 1, length, genome};
    if (mv_hash(run->hasher, &rows, &(uint64_t){0}, error) != MV_OK) {
        return mv_fail_at(error, choice, "the hasher cannot key genomes of %zu controls: %s",
                          length, error->message);
    }
    return MV_OK;
}

static mv_status check_budget(const mv_run *run, const mv_value *budget, mv_error *error) {
    const mv_search *search = run->studies->stages->search;
    const uint64_t rivals = run->rules.goal->rivals ? run->experiment->stages : 0;
    const uint64_t twin =
        run->twin.given ? LEAST_FOR_A_TWIN + rivals * (LEAST_FOR_A_RIVAL + search->points.count)
                        : 0;
    const uint64_t least =
        run->count * (twin + search->points.count + search->task->validation.count +
                      mv_search_conclusion_cost(search));
    return run->work.measurements >= least
               ? MV_OK
               : mv_fail_at(error, budget,
                            "stop.measurements must be at least %" G_GUINT64_FORMAT
                            ", to %sevaluate one genome and measure its figures",
                            least, twin ? "teach the twin, " : "");
}

static mv_status check_twin(const mv_run *run, mv_error *error) {
    const mv_value *choice = mv_config_get(run->experiment->config, "optimizer");
    const mv_plugin *optimizer;
    MV_TRY(mv_plugin_load(run->work.runtime, MV_OPTIMIZER, mv_get_text(choice, "plugin"),
                          &optimizer, error));
    return mv_plugin_extension(optimizer, MV_ARCHIVE_EXTENSION)
               ? mv_fail_at(error, choice,
                            "'%s' keeps many answers, and a twin tries one at a time; leave the "
                            "optimizer out",
                            optimizer->name)
               : MV_OK;
}

mv_status mv_run_open(mv_work *work, mv_error *error) {
    mv_run *run = (mv_run *)work;
    const mv_value *root = mv_config_root(work->config), *stop = mv_get(root, "stop");
    const mv_value *stray =
        mv_get(stop, "epochs") ? mv_get(stop, "epochs") : mv_get(root, "descent");
    if (stray) {
        return mv_fail_at(error, stray,
                          "stop.epochs and descent are for a network, and there is none; one "
                          "device has loop.max_iterations and an optimizer");
    }
    MV_TRY(mv_experiment_open(work->runtime, work->config, MV_DEVICE_AS_CONFIGURED,
                              &run->experiment, error));
    work->device = run->experiment->device;
    mv_work_take_budgets(work);
    MV_TRY(mv_twin_open(&run->twin, work, error));
    run->experiment->guide = run->twin.given ? &mv_twin_guide : NULL;
    run->experiment->guide_owner = &run->twin;

    const mv_setup setup = {.size = sizeof setup, .seed = run->experiment->seed};
    MV_TRY(mv_instance_create(work->runtime, MV_LOOP, mv_get(root, "loop"), &setup, &run->loop,
                              error));
    MV_TRY(mv_instance_create(work->runtime, MV_HASHER, mv_get(root, "hasher"), &setup,
                              &run->hasher, error));
    MV_TRY(try_hasher(run, mv_get(root, "hasher"), error));
    MV_TRY(run->twin.given ? check_twin(run, error) : MV_OK);
    MV_TRY(mv_rules_read(run->experiment, run->hasher, &run->rules, error));

    run->count = mv_get_size(root, "repeats");
    run->studies = g_new0(mv_study, run->count);
    run->stages = g_new(mv_stage *, run->count);
    run->requests = g_new(mv_request, run->count);
    for (size_t i = 0; i < run->count; i++) {
        MV_TRY(mv_study_open(&run->studies[i], &run->rules, setup.seed + i, error));
    }
    work->stateless = !mv_search_can_transfer(run->studies->stages->search);
    return check_budget(run, mv_get(stop, "measurements"), error);
}

void mv_run_close(mv_work *work) {
    mv_run *run = (mv_run *)work;
    for (size_t i = 0; i < run->count; i++) {
        mv_study_clear(&run->studies[i]);
    }
    g_free(run->studies);
    g_free((void *)run->stages);
    g_free(run->requests);
    mv_instance_close(run->loop);
    mv_instance_close(run->hasher);
    mv_twin_close(&run->twin);
    mv_experiment_free(run->experiment);
}
