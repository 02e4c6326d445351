/* What a network does as it stands, on the device that it is on. */
#include "core/search/network/experiment.h"

mv_status mv_network_calibrate(mv_network_experiment *experiment, size_t rows, bool statistics,
                               uint64_t number, mv_solution *solution, mv_error *error) {
    const mv_task *task = experiment->task;
    const size_t count = MIN(rows, task->train.count);
    g_auto(mv_network_reader) reader;
    mv_network_reader_of(&reader, experiment, solution->quality.threshold, "calibration", number);
    reader.pass.learning = statistics;
    g_autofree double *outputs = NULL, *targets = NULL;
    MV_TRY(mv_network_reader_sample(&reader, &task->train, count, &outputs, &targets, error));
    MV_TRY(mv_network_score(experiment, count, outputs, targets, &solution->fitness, NULL, NULL,
                            error));
    solution->quality = (mv_quality){NAN, NAN, {NAN, false, NAN}};
    solution->found = true;
    for (size_t i = 0; i < count * reader.base.decoder.width; i++) {
        solution->found &= isfinite(outputs[i]) != 0;
    }
    if (solution->found && reader.base.decoder.width == 1) {
        g_autofree double *scratch = g_new(double, 2 * count);
        solution->quality.correlation = mv_correlation(outputs, targets, count);
        solution->quality.gap = task->two_classes ? mv_gap(outputs, targets, count) : NAN;
        solution->quality.threshold = task->two_classes
                                          ? mv_threshold_fit(outputs, targets, count, scratch)
                                          : solution->quality.threshold;
    }
    reader.threshold = solution->quality.threshold;
    solution->shares[MV_TRAINING] =
        solution->found
            ? mv_figures_of(&reader.base.decoder, count, outputs, targets, task->target_count)
            : MV_NO_FIGURES;
    return MV_OK;
}

static mv_status measure_sample(mv_network_reader *reader, mv_share share, size_t count,
                                mv_figures *figures, mv_error *error) {
    const mv_task *task = reader->experiment->task;
    g_autofree double *outputs = NULL, *targets = NULL;
    MV_TRY(
        mv_network_reader_sample(reader, &task->shares[share], count, &outputs, &targets, error));
    *figures = mv_figures_of(&reader->base.decoder, count, outputs, targets, task->target_count);
    return MV_OK;
}

mv_status mv_network_conclude(mv_network_experiment *experiment, size_t rows, uint64_t number,
                              mv_solution *solution, mv_error *error) {
    const mv_task *task = experiment->task;
    g_auto(mv_network_reader) reader;
    mv_network_reader_of(&reader, experiment, solution->quality.threshold, "conclusion", number);
    bool whole = true;
    for (mv_share share = MV_TRAINING; share < MV_SHARES; share++) {
        whole = whole && rows >= mv_figures_cost(task, share, reader.base.noisy);
    }
    g_autofree double *readings =
        g_new(double, whole ? mv_task_rows(task) * reader.base.decoder.width : 0);
    mv_figures shares[MV_SHARES];
    for (mv_share share = MV_TRAINING; share < MV_SHARES; share++) {
        MV_TRY(whole
                   ? mv_figures_measure(&reader.base, task, share, readings, &shares[share], error)
                   : measure_sample(&reader, share, MIN(rows, task->shares[share].count),
                                    &shares[share], error));
    }
    memcpy(solution->shares, shares, sizeof shares);
    g_array_append_vals(g_array_set_size(solution->readings, 0), readings,
                        whole ? (guint)(mv_task_rows(task) * reader.base.decoder.width) : 0);
    solution->concluded = true;
    return MV_OK;
}

mv_status mv_network_confirm(mv_network_experiment *experiment, const mv_requirements *required,
                             uint64_t number, uint64_t most_rows, bool impartial,
                             mv_solution *solution, mv_error *error) {
    const mv_task *task = experiment->task;
    const mv_share judged = mv_task_judged_share(task);
    g_auto(mv_network_reader) reader;
    mv_network_reader_of(&reader, experiment, solution->quality.threshold, "verdict", number);
    reader.pass.kind = MV_REQUEST_PATIENT;
    if (reader.base.noisy) {
        const mv_claim claim = {.points = &task->train,
                                .judged = &task->shares[judged],
                                .required = *required,
                                .risk = mv_claim_risk(number),
                                .most = most_rows,
                                .impartial = impartial};
        mv_verdict verdict;
        MV_TRY(mv_verdict_reach(&reader.base, &claim, &verdict, error));
        solution->verdict = verdict;
    } else {
        mv_figures figures = MV_NO_FIGURES;
        MV_TRY(isnan(required->accuracy)
                   ? MV_OK
                   : measure_sample(&reader, judged, task->shares[judged].count, &figures, error));
        const mv_requirements exact = {solution->quality.correlation, solution->quality.gap,
                                       experiment->direction * solution->fitness, figures.accuracy,
                                       NAN};
        solution->verdict = (mv_verdict){
            .answer = mv_requirements_met(required, &exact) ? MV_HOLDS : MV_FAILS, .noise = NAN};
    }
    solution->confirmed = solution->verdict.answer == MV_HOLDS ? *required : MV_NO_REQUIREMENTS;
    return MV_OK;
}
