#include "merit.h"

#include "common/numeric/cholesky.h"
#include "common/numeric/statistics.h"
#include "common/plugin_support/genomes.h"
#include <float.h>
#include <glib.h>

static void point_at_targets(bayes_merit *merit) {
    const mv_problem *problem = &merit->problem;
    double *direction = merit->direction, mean = 0.0;
    for (size_t i = 0; i < problem->points; i++) {
        mean += problem->targets[i] / (double)problem->points;
    }
    for (size_t i = 0; i < problem->points; i++) {
        direction[i] = problem->targets[i] - mean;
    }
    const double length = sqrt(mv_dot(direction, direction, problem->points)) + DBL_MIN;
    for (size_t i = 0; i < problem->points; i++) {
        direction[i] /= length;
    }
}

void merit_init(bayes_merit *merit, const mv_problem *problem, size_t most_draws) {
    *merit = (bayes_merit){.knee = 1.0,
                           .direction = g_new0(double, problem->points),
                           .controls = g_new(double, (most_draws * problem->control_count)),
                           .scores = g_new(double, most_draws)};
    problem = memcpy(&merit->problem, problem, MIN(problem->size, sizeof *problem));
    const bool allows_errors = (problem->goals & MV_GOAL_ACCURACY) && problem->goal_accuracy < 1.0;
    merit->needs_gap =
        (problem->goals & MV_GOAL_GAP) || (problem->robust_volts > 0.0 && !allows_errors);
    merit->by_margin =
        problem->score && (merit->needs_gap || (problem->goals & MV_GOAL_CORRELATION));
    merit->by_score = !merit->by_margin || (problem->goals & (MV_GOAL_FITNESS | MV_GOAL_ACCURACY));
    if (merit->by_margin) {
        point_at_targets(merit);
    }
}

void merit_clear(bayes_merit *merit) {
    g_free(merit->direction);
    g_free(merit->controls);
    g_free(merit->scores);
}

/* Outputs that correlate well enough fill a cone around the targets. */
static double margin_of_readout(const bayes_merit *merit, double gap, double room,
                                const double *outputs) {
    const mv_problem *problem = &merit->problem;
    const double points = (double)problem->points;
    double sum = 0.0, squares = 0.0, along = 0.0, lowest[2] = {INFINITY, INFINITY};
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < problem->points; i++) {
        const double output = outputs[i * problem->readouts], shifted = output - outputs[0];
        const size_t side = mv_class(problem->targets[i]);
        sum += shifted;
        squares += shifted * shifted;
        along += shifted * merit->direction[i];
        lowest[side] = MIN(lowest[side], side ? output : -output);
        least = MIN(least, output);
        most = MAX(most, output);
    }
    squares = MAX(squares - sum * sum / points, 0.0);
    double margin = INFINITY;
    if (problem->goals & MV_GOAL_CORRELATION) {
        const double cosine = problem->goal_correlation,
                     across = sqrt(MAX(squares - along * along, 0.0));
        margin = along * sqrt(1.0 - cosine * cosine) - across * cosine - room;
    }
    if (merit->needs_gap) {
        const double spare = (lowest[0] + lowest[1] - gap) / G_SQRT2 - room;
        margin = MIN(margin, spare * sqrt(points / 4.0));
    }
    if (problem->clipping) {
        margin =
            MIN(margin, MIN(least - problem->clipping->low, problem->clipping->high - most) - room);
    }
    return margin / sqrt(squares + points * merit->knee * merit->knee);
}

static double margin_of(const bayes_merit *merit, double robust_gap, double room,
                        const double *outputs) {
    const double gap =
        robust_gap > 0.0 ? MAX(merit->problem.goal_gap, robust_gap) : merit->problem.goal_gap;
    double margin = margin_of_readout(merit, gap, room, outputs);
    for (size_t readout = 1; readout < merit->problem.readouts; readout++) {
        margin = fmin(margin, margin_of_readout(merit, gap, room, outputs + readout));
    }
    return margin;
}

/* Where no score is offered, the one output that is modelled is the score itself. */
static mv_status score(bayes_merit *merit, const double *position, size_t draws,
                       const double *outputs, mv_error *error) {
    const mv_problem *problem = &merit->problem;
    if (!problem->score) {
        memcpy(merit->scores, outputs, draws * sizeof *outputs);
        return MV_OK;
    }
    for (size_t i = 0; i < draws; i++) {
        mv_genomes_place(problem, position, 1, merit->controls + i * problem->control_count);
    }
    return problem->score(problem->score_context, draws, merit->controls, outputs, merit->scores,
                          error);
}

mv_status merit_rate(bayes_merit *merit, const double *position, double robust_gap, size_t draws,
                     const double *outputs, double *merits, mv_error *error) {
    const size_t width = merit->problem.points * merit->problem.readouts;
    MV_TRY(merit->by_score ? score(merit, position, draws, outputs, error) : MV_OK);
    for (size_t i = 0; i < draws; i++) {
        merits[i] = merit->by_margin
                        ? margin_of(merit, robust_gap, merit->room, outputs + i * width)
                        : merit->scores[i];
        if (merit->by_margin && merit->by_score && merits[i] >= 0.0) {
            merits[i] = 1.0 + merit->scores[i] / (1.0 + fabs(merit->scores[i]));
        }
    }
    return MV_OK;
}

static void take_column(const mv_problem *problem, const double *outputs, size_t readout,
                        double *column) {
    for (size_t i = 0; i < problem->points; i++) {
        column[i] = outputs[i * problem->readouts + readout];
    }
}

static double accuracy_of(const mv_problem *problem, const double *outputs) {
    g_autofree double *column = g_new(double, 3 * problem->points);
    double sum = 0.0;
    for (size_t readout = 0; readout < problem->readouts; readout++) {
        take_column(problem, outputs, readout, column);
        sum += mv_threshold_fit(column, problem->targets, problem->points, column + problem->points)
                   .accuracy;
    }
    return sum / (double)problem->readouts;
}

mv_status merit_meets(bayes_merit *merit, const double *position, const double *outputs,
                      double room, bool *met, mv_error *error) {
    const mv_problem *problem = &merit->problem;
    *met = problem->score &&
           (merit->by_margin ? margin_of(merit, 0.0, room, outputs) >= 0.0 : problem->goals != 0);
    if (*met && (problem->goals & MV_GOAL_FITNESS)) {
        MV_TRY(score(merit, position, 1, outputs, error));
        *met = merit->scores[0] >= problem->goal_fitness;
    }
    if (*met && (problem->goals & MV_GOAL_ACCURACY)) {
        *met = accuracy_of(problem, outputs) >= problem->goal_accuracy;
    }
    return MV_OK;
}

double merit_gap(const bayes_merit *merit, const double *outputs) {
    const mv_problem *problem = &merit->problem;
    g_autofree double *column = g_new(double, problem->points);
    double gap = INFINITY;
    for (size_t readout = 0; readout < problem->readouts; readout++) {
        take_column(problem, outputs, readout, column);
        gap = fmin(gap, mv_gap(column, problem->targets, problem->points));
    }
    return gap;
}
