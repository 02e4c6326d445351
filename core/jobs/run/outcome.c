/* What a run writes besides its history and checkpoint. */
#include "common/numeric/moments.h"
#include "common/numeric/sort.h"
#include "common/system/file.h"
#include "core/jobs/run/run.h"

#include "core/jobs/twin/guide.h"
#include "core/search/describe.h"
#include "core/search/genome_reader.h"
#include "core/search/surroundings.h"
#include <errno.h>

char *mv_run_study_file(const mv_run *run, size_t study, const char *name) {
    return run->count == 1 ? mv_folder_file(run->work.folder, name)
                           : g_strdup_printf("%s/repeats/%zu/%s", mv_folder_path(run->work.folder),
                                             study, name);
}

static void set_count(json_t *object, const char *key, uint64_t count) {
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

const mv_study *mv_run_chosen(const mv_run *run) {
    size_t chosen = 0;
    mv_standing top = run->rules.goal->standing(run->studies);
    for (size_t i = 1; i < run->count; i++) {
        const mv_standing next = run->rules.goal->standing(&run->studies[i]);
        if (next.merit > top.merit ||
            (next.merit == top.merit && next.stage &&
             mv_solution_beats(mv_stage_best(next.stage), mv_stage_best(top.stage),
                               run->experiment->direction))) {
            top = next;
            chosen = i;
        }
    }
    return &run->studies[chosen];
}

static json_t *describe_spread(const char *measure, mv_keyed *values, size_t count) {
    if (count == 0) {
        return json_null();
    }
    mv_sort_keyed(values, count);
    mv_moments moments = {0};
    for (size_t i = 0; i < count; i++) {
        mv_moments_add(&moments, values[i].key);
    }
    return json_pack("{ss so sf sf so}", "of", measure, "median",
                     mv_json_real(values[(count - 1) / 2].key / 2 + values[count / 2].key / 2),
                     "min", values[0].key, "max", values[count - 1].key, "std",
                     mv_json_real(mv_moments_sample_std(&moments)));
}

static json_t *describe_repeat(const mv_study *study, bool success, const char *cut_short) {
    const char *reason = mv_study_stop_reason(study);
    json_t *entry =
        json_pack("{so ss? sb}", "seed", json_sprintf("%" G_GUINT64_FORMAT, study->seed),
                  "stop_reason", reason ? reason : cut_short, "success", success);
    set_count(entry, "iterations", mv_study_iterations(study));
    set_count(entry, "evaluations", mv_study_evaluations(study));
    study->rules->goal->describe(study, entry);
    json_object_del(entry, "targets");
    return entry;
}

static void describe_repeats(const mv_run *run, const char *cut_short, json_t *result) {
    json_t *repeats = json_array();
    g_autofree mv_keyed *values = g_new0(mv_keyed, run->count);
    size_t successes = 0, valued = 0;
    for (const mv_study *study = run->studies; study < run->studies + run->count; study++) {
        const mv_standing standing = run->rules.goal->standing(study);
        json_array_append_new(repeats, describe_repeat(study, standing.success, cut_short));
        successes += standing.success;
        values[valued].key = standing.value;
        valued += isnan(standing.value) ? 0 : 1;
    }
    set_count(result, "chosen", (size_t)(mv_run_chosen(run) - run->studies));
    json_object_set_new(result, "success_rate", json_real((double)successes / (double)run->count));
    json_object_set_new(result, "spread",
                        describe_spread(run->rules.goal->measure, values, valued));
    json_object_set_new(result, "repeats", repeats);
}

static void describe_run(const mv_run *run, const char *cut_short, json_t *result) {
    const mv_experiment *experiment = run->experiment;
    uint64_t iterations = 0, evaluations = 0;
    for (size_t i = 0; i < run->count; i++) {
        iterations += mv_study_iterations(&run->studies[i]);
        evaluations += mv_study_evaluations(&run->studies[i]);
    }
    json_object_set_new(result, "mode", json_string(run->rules.goal->mode));
    set_count(result, "iterations", iterations);
    set_count(result, "evaluations", evaluations);
    set_count(result, "measurements", mv_device_count(experiment->device).measurements);
    set_count(result, "cache_hits", mv_device_count(experiment->device).cache_hits);
    json_object_set_new(result, "optimizer",
                        json_string(run->studies->stages->search->optimizer->plugin->name));
    const mv_stage *reported = run->rules.goal->standing(mv_run_chosen(run)).stage;
    mv_describe_experiment(experiment, reported ? reported->task : experiment->task, result);
    run->rules.goal->describe(mv_run_chosen(run), result);
    if (run->count > 1) {
        describe_repeats(run, cut_short, result);
    }
}

static mv_status copy_history(const mv_run *run, size_t study, mv_log_file *joined,
                              mv_error *error) {
    g_autofree char *path = mv_run_study_file(run, study, "history.csv"), *line = NULL;
    g_autoptr(GString) row = g_string_new(NULL);
    FILE *file = fopen(path, "re");
    mv_status status = MV_OK;
    for (size_t allocated = 0, i = 0;
         file && status == MV_OK && getline(&line, &allocated, file) > 0; i++) {
        if (i > 0) {
            g_string_printf(row, "%zu,%s", study, line);
        } else if (study == 0) {
            g_string_printf(row, "repeat,%s", line);
        }
        status = mv_log_file_append(joined, row->str, row->len, error);
    }
    if (!file || ferror(file)) {
        status = mv_fail(error, MV_FAILED, "cannot read %s: %s", path, g_strerror(errno));
    }
    if (file) {
        fclose(file);
    }
    return status;
}

/* One repeat after the other, so that the file is the same whichever loop ran them. */
static mv_status copy_histories(const mv_run *run, const char *path, mv_error *error) {
    g_autoptr(mv_log_file) joined = mv_log_file_new(path);
    for (size_t i = 0; i < run->count; i++) {
        MV_TRY(copy_history(run, i, joined, error));
    }
    return mv_log_file_flush(joined, true, error);
}

static mv_status join_histories(const mv_run *run, mv_error *error) {
    g_autofree char *path = mv_folder_file(run->work.folder, "history.csv");
    g_autofree char *draft = mv_file_draft(path);
    mv_status status = copy_histories(run, draft, error);
    if (status == MV_OK && rename(draft, path) != 0) {
        status = mv_file_fail_writing(path, error);
    }
    remove(draft);
    return status;
}

static mv_status write_atlas(const mv_study *study, const char *path, mv_error *error) {
    g_autoptr(GString) text = study->rules->goal->atlas ? study->rules->goal->atlas(study) : NULL;
    return text ? mv_file_write(path, text->str, text->len, false, error) : MV_OK;
}

static mv_status write_predictions(const mv_run *run, const mv_stage *stage, mv_error *error) {
    const mv_solution *best = mv_stage_best(stage);
    if (best->readings->len == 0) { /* those of an earlier sitting would be of another solution */
        g_autofree char *path = mv_folder_file(run->work.folder, "predictions.csv");
        remove(path);
        return MV_OK;
    }
    g_auto(mv_genome_reader) reader;
    mv_genome_reader_init(&reader, run->experiment, best->controls, &stage->task->train,
                          best->outputs, 0, "", 0);
    g_autoptr(GString) text = mv_predictions_text(stage->task, &reader.base.decoder,
                                                  (const double *)best->readings->data);
    return mv_folder_write(run->work.folder, "predictions.csv", text, error);
}

static mv_status describe_twin(mv_run *run, const mv_stage *reported, json_t *result,
                               mv_error *error) {
    json_t *predicted = NULL;
    if (run->twin.device && reported && mv_stage_best(reported)->found) {
        MV_TRY(mv_twin_predict(&run->twin, reported->search, mv_stage_best(reported)->controls,
                               &predicted, error));
    }
    mv_twin_describe(&run->twin, predicted, result);
    return MV_OK;
}

mv_status mv_run_publish(mv_work *work, const char *stop_reason, json_t *result, mv_error *error) {
    const mv_run *run = (mv_run *)work;
    const mv_study *chosen = mv_run_chosen(run);
    g_autofree char *atlas = mv_folder_file(work->folder, "atlas.csv");
    MV_TRY(write_atlas(chosen, atlas, error));
    if (stop_reason && run->count > 1) {
        for (size_t i = 0; i < run->count; i++) {
            g_autofree char *path = mv_run_study_file(run, i, "atlas.csv");
            MV_TRY(write_atlas(&run->studies[i], path, error));
        }
        MV_TRY(join_histories(run, error));
    }
    describe_run(run, stop_reason, result);
    const mv_stage *reported = run->rules.goal->standing(chosen).stage;
    MV_TRY(run->twin.given ? describe_twin((mv_run *)work, reported, result, error) : MV_OK);
    if (!stop_reason || !reported) {
        return MV_OK;
    }
    MV_TRY(write_predictions(run, reported, error));
    return mv_surroundings_publish(run->experiment, reported->task, mv_stage_best(reported),
                                   work->folder, result, error);
}
