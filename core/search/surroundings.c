#include "core/search/surroundings.h"

#include "common/numeric/sort.h"
#include "core/runtime/plugin/runtime.h"
#include "core/search/genome_reader.h"

enum {
    COARSEST_SIDE = 7,
    MOST_SECONDS = 10,
    SCOUTS = 16,
    MOST_DRAWS = 400,
    FEWEST_DRAWS = 40,
    USUAL_ROWS = 20000,
    CURVE_STEPS = 20
};

/* Volts: the error that the first draws try, and the largest that is looked into. */
static const double FIRST_ERROR = 0.005, LARGEST_ERROR = 1;

/* A draw of many points may lose this share of them. */
static const double LOST_SHARE = 0.01;

/* The error at which one random direction of it first spoils the reading, taking each output to
 * move in a straight line through where an error of `volts` puts it. */
static mv_status spoiling_error(mv_genome_reader *reader, const mv_points *points,
                                const double *exact, double volts, double *spoiling,
                                mv_error *error) {
    const mv_decoder *decoder = &reader->base.decoder;
    const size_t count = points->count * decoder->width;
    g_autofree double *outputs = g_new(double, count);
    g_autofree mv_keyed *sorted = g_new(mv_keyed, count);
    MV_TRY(reader->base.read_astray(&reader->base, points, volts, outputs, error));
    for (size_t i = 0; i < count; i++) {
        const mv_decoder own = {1, 2, &decoder->thresholds[i % decoder->width]};
        const double reach = (own.thresholds->level - exact[i]) / (outputs[i] - exact[i]);
        const bool right =
            mv_decoder_rightness(&own, &exact[i], points->targets[i / decoder->width]) > 0;
        outputs[i] = right && reach >= 0 ? fmin(reach * volts, LARGEST_ERROR) : LARGEST_ERROR;
    }
    mv_sort_values(outputs, count, sorted);
    *spoiling = sorted[(size_t)(LOST_SHARE * (double)count)].key;
    return MV_OK;
}

static mv_status draw_errors(mv_genome_reader *reader, const mv_points *points, const double *exact,
                             double volts, size_t draws, mv_keyed *errors, mv_error *error) {
    for (size_t i = 0; i < draws; i++) {
        errors[i].index = i;
        MV_TRY(spoiling_error(reader, points, exact, volts, &errors[i].key, error));
    }
    mv_sort_keyed(errors, draws);
    return MV_OK;
}

/* A few draws find about how large an error matters, and the rest are made at that size. */
static mv_status describe_tolerance(mv_genome_reader *reader, const mv_points *points, size_t draws,
                                    json_t *result, mv_error *error) {
    g_autofree double *exact = g_new(double, points->count * reader->base.decoder.width);
    mv_keyed errors[MOST_DRAWS];
    MV_TRY(reader->base.read_astray(&reader->base, points, 0, exact, error));
    MV_TRY(draw_errors(reader, points, exact, FIRST_ERROR, SCOUTS, errors, error));
    MV_TRY(draw_errors(reader, points, exact, CLAMP(errors[0].key, 1e-5, 0.05), SCOUTS, errors,
                       error));
    MV_TRY(
        draw_errors(reader, points, exact, CLAMP(errors[0].key, 1e-5, 0.2), draws, errors, error));
    json_t *curve = json_array();
    for (size_t step = 0; step <= CURVE_STEPS / 2; step++) {
        json_array_append_new(
            curve, json_pack("[ff]", step ? errors[step * draws / CURVE_STEPS - 1].key : 0,
                             1 - (double)step / CURVE_STEPS));
    }
    json_object_set_new(result, "tolerance",
                        json_pack("{sf sI so}", "volts", mv_real_in(json_array_get(curve, 1), 0),
                                  "draws", (json_int_t)draws, "yields", curve));
    return MV_OK;
}

static mv_status write_map(mv_genome_reader *reader, const mv_task *task, size_t side,
                           mv_folder *folder, mv_error *error) {
    const size_t *inputs = task->layout.inputs;
    const mv_range ranges[2] = {reader->experiment->info->ranges[inputs[0]],
                                reader->experiment->info->ranges[inputs[1]]};
    g_autoptr(json_t) axes =
        json_pack("[{so sI} {so sI}]", "name", mv_json_text(task->names[0]), "electrode",
                  (json_int_t)inputs[0], "name", mv_json_text(task->names[1]), "electrode",
                  (json_int_t)inputs[1]);
    return mv_decision_map_write(&reader->base, task, side, axes, ranges, folder, error);
}

mv_status mv_surroundings_publish(mv_experiment *experiment, const mv_task *task,
                                  const mv_solution *solution, mv_folder *folder, json_t *result,
                                  mv_error *error) {
    g_autofree char *map = mv_folder_file(folder, "decision-map.json");
    g_autofree char *figure = mv_folder_file(folder, "figures/decision-map.svg");
    remove(map); /* they are of an earlier solution */
    remove(figure);
    if (!solution->found ||
        solution->output_count != task->train.count * experiment->info->readouts) {
        return MV_OK;
    }
    g_auto(mv_genome_reader) reader;
    mv_genome_reader_init(&reader, experiment, solution->controls, &task->train, solution->outputs,
                          experiment->seed, "surroundings", 0);
    if (!mv_genome_reader_step_aside(&reader, &task->train, solution->outputs)) {
        return MV_OK;
    }
    const double rows =
        MOST_SECONDS * mv_real_at(result, "measurements") / mv_folder_seconds(folder);
    const size_t side = (size_t)fmin(sqrt(rows), MV_DECISION_MAP_SIDE);
    const size_t draws =
        CLAMP(USUAL_ROWS / task->train.count, FEWEST_DRAWS, MOST_DRAWS) / CURVE_STEPS * CURVE_STEPS;
    /* A gate with one wrong row has nothing to lose. */
    const bool works =
        task->two_classes &&
        (task->train.count > MV_FEW_POINTS ||
         mv_experiment_assess(experiment, task->train.count, task->train.targets, solution->outputs)
                 .threshold.accuracy == 1);
    const bool wanted = works && rows >= (double)(FEWEST_DRAWS * task->train.count) &&
                        !mv_stop_reason_is_early(mv_text_at(result, "stop_reason"));
    /* A model that fails away from the solution has not spoilt it. */
    if ((task->input_count == 2 && side >= COARSEST_SIDE &&
         write_map(&reader, task, side, folder, error) != MV_OK) ||
        (wanted && describe_tolerance(&reader, &task->train, draws, result, error) != MV_OK)) {
        mv_note(experiment->runtime, "the decision map or the tolerance is left out: %s",
                error->message);
    }
    return MV_OK;
}
