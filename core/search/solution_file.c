/* A solution as result.json holds it. */
#include "core/search/solution.h"

json_t *mv_solution_describe(const mv_solution *solution, const mv_task *task) {
    if (!solution->found) {
        return json_null();
    }
    const mv_quality *quality = &solution->quality;
    json_t *object = json_pack(
        "{so so so so sn so sb so}", "controls",
        mv_json_reals(solution->controls, solution->control_count), "fitness",
        mv_json_real(solution->fitness), "correlation", mv_json_real(quality->correlation), "gap",
        mv_json_real(quality->gap), "accuracy", "threshold", mv_json_real(quality->threshold.level),
        "inverted", quality->threshold.inverted, "outputs",
        mv_json_reals(solution->outputs, solution->output_count));
    mv_figures_describe(task, solution->shares, object);
    if (solution->times > 0) {
        json_object_set_new(
            object, "remeasured",
            json_pack("{sI so so}", "times", (json_int_t)solution->times, "fitness_std",
                      mv_json_real(solution->fitness_std), "outputs_std",
                      mv_json_reals(solution->outputs_std, solution->output_count)));
    }
    const mv_verdict *verdict = &solution->verdict;
    if (verdict->answer != MV_UNTRIED) {
        json_object_set_new(object, "verdict", mv_verdict_describe(verdict));
    }
    return object;
}

static void read_reals(const json_t *list, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        values[i] = mv_real_in(list, i);
    }
}

void mv_solution_read(const json_t *object, mv_solution *solution) {
    const json_t *controls = json_object_get(object, "controls"),
                 *outputs = json_object_get(object, "outputs");
    const json_t *spreads = json_object_get(object, "outputs_std"); /* a validation's */
    mv_solution_init(solution, json_array_size(controls), json_array_size(outputs));
    read_reals(controls, solution->control_count, solution->controls);
    read_reals(outputs, solution->output_count, solution->outputs);
    read_reals(spreads ? spreads : mv_json_at(object, "remeasured.outputs_std"),
               solution->output_count, solution->outputs_std);
    solution->found = json_is_object(object);
    solution->times = mv_size_at(object, "remeasured.times");
    solution->fitness = mv_real_at(object, "fitness");
    solution->fitness_std = mv_real_at(object, "remeasured.fitness_std");
    solution->quality = (mv_quality){mv_real_at(object, "correlation"),
                                     mv_real_at(object, "gap"),
                                     {mv_real_at(object, "threshold"),
                                      json_is_true(json_object_get(object, "inverted")),
                                      mv_real_at(object, "accuracy")}};
    mv_figures_read(object, solution->shares);
    const json_t *holds = json_object_get(json_object_get(object, "verdict"), "holds");
    solution->verdict = (mv_verdict){.answer = !holds                ? MV_UNTRIED
                                               : json_is_null(holds) ? MV_UNDECIDED
                                               : json_is_true(holds) ? MV_HOLDS
                                                                     : MV_FAILS,
                                     .readings = mv_size_at(object, "verdict.readings"),
                                     .noise = mv_real_at(object, "verdict.noise")};
}
