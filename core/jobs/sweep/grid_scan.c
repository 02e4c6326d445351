#include "core/jobs/sweep/grid_scan.h"

#include "core/runtime/plugin/runtime.h"
#include <matevo/batch_plan.h>

enum {
    /* Ranks meet this often: to stop, to report an error or to save a checkpoint. */
    ROUND_MICROSECONDS = 250000,
    /* A round's batches are dealt in turn, as the cost of a cell varies across the grid. */
    BATCHES_PER_ROUND = 8,
    MOST_OUTPUTS_PER_BATCH = 1 << 16,
    FASTEST_GROWTH = 8
};

typedef struct round_report {
    mv_tally tally;
    int64_t microseconds;
} round_report;

void mv_grid_scan_init(mv_grid_scan *scan, mv_experiment *experiment, mv_team *team,
                       const mv_grid *grid) {
    const size_t outputs = experiment->task->train.count * experiment->info->readouts;
    const size_t largest_batch = MAX(MOST_OUTPUTS_PER_BATCH / outputs, 1);
    *scan = (mv_grid_scan){.experiment = experiment,
                           .team = team,
                           .grid = grid,
                           .tally = MV_EMPTY_TALLY,
                           .output_count = outputs,
                           .best_outputs = g_new0(double, outputs),
                           .quota = 1,
                           .largest_batch = largest_batch,
                           .controls = g_new(double, largest_batch * grid->axes),
                           .round_outputs = g_new0(double, outputs),
                           .fitness = g_new(float, largest_batch)};
}

void mv_grid_scan_clear(mv_grid_scan *scan) {
    mv_trial_clear(&scan->trial);
    g_free(scan->best_outputs);
    g_free(scan->controls);
    g_free(scan->round_outputs);
    g_free(scan->fitness);
}

/* True if the other's best cell became the tally's. */
static inline bool merge(mv_tally *tally, const mv_tally *other, mv_direction direction) {
    tally->cells += other->cells;
    tally->unusable += other->unusable;
    const float held = (float)(direction * tally->best_fitness);
    const float offered = (float)(direction * other->best_fitness);
    const bool wins =
        isnan(held) ? !isnan(offered)
                    : offered > held || (offered == held && other->best_cell < tally->best_cell);
    if (wins) {
        tally->best_cell = other->best_cell;
        tally->best_fitness = other->best_fitness;
    }
    return wins;
}

static mv_status evaluate_batch(mv_grid_scan *scan, uint64_t first, size_t count, mv_tally *tally,
                                mv_error *error) {
    mv_experiment *experiment = scan->experiment;
    mv_trial *trial = &scan->trial;
    mv_grid_controls(scan->grid, first, count, scan->controls);
    MV_TRY(mv_trial_prepare(trial, experiment, &experiment->task->train, count, scan->controls,
                            first, error));
    MV_TRY(mv_trial_run(trial, experiment, error));
    for (size_t i = 0; i < count; i++) {
        const mv_tally cell = {1, !trial->usable[i], first + i, trial->fitness[i]};
        scan->fitness[i] = trial->usable[i] ? (float)trial->fitness[i] : NAN;
        if (merge(tally, &cell, experiment->direction)) {
            memcpy(scan->round_outputs, trial->outputs + i * scan->output_count,
                   scan->output_count * sizeof(double));
        }
    }
    return MV_OK;
}

static mv_status work_share(mv_grid_scan *scan, mv_array_file *file, mv_tally *tally,
                            mv_error *error) {
    const size_t ranks = scan->team->size;
    const uint64_t done = scan->tally.cells;
    const size_t cells = MIN(scan->quota * ranks, scan->grid->cells - done);
    const size_t turns = mv_divide_up(scan->quota, scan->largest_batch);
    mv_batch_plan plan;
    MV_TRY(mv_batch_plan_make(cells, mv_divide_up(cells, ranks * MAX(turns, BATCHES_PER_ROUND)), 1,
                              &plan, error));
    for (size_t batch = scan->team->rank; batch < plan.batches; batch += ranks) {
        const mv_row_span span = mv_batch_plan_span(&plan, 0, batch);
        MV_TRY(mv_runtime_check_stop(scan->experiment->runtime, error));
        MV_TRY(evaluate_batch(scan, done + span.first, span.count, tally, error));
        MV_TRY(mv_array_file_move(file, true, done + span.first, span.count, scan->fitness, error));
    }
    return MV_OK;
}

/* Every rank comes to the same quota, as all have the same timings. */
static void adapt_quota(mv_grid_scan *scan, int64_t slowest) {
    const double growth = (double)ROUND_MICROSECONDS / (double)MAX(slowest, 1);
    scan->quota = (size_t)MAX((double)scan->quota * MIN(growth, FASTEST_GROWTH), 1);
}

mv_status mv_grid_scan_advance(mv_grid_scan *scan, mv_array_file *file, mv_error *error) {
    mv_team *team = scan->team;
    const int64_t began = g_get_monotonic_time();
    round_report mine = {.tally = MV_EMPTY_TALLY};
    const mv_status status = work_share(scan, file, &mine.tally, error);
    mine.microseconds = g_get_monotonic_time() - began;
    MV_TRY(mv_team_agree(team, status, error));

    g_autofree round_report *reports = g_new(round_report, team->size);
    MV_TRY(mv_team_gather(team, &mine, sizeof mine, reports, error));
    mv_tally tally = scan->tally;
    size_t winner = team->size;
    int64_t slowest = 0;
    for (size_t rank = 0; rank < team->size; rank++) {
        winner = merge(&tally, &reports[rank].tally, scan->experiment->direction) ? rank : winner;
        slowest = MAX(slowest, reports[rank].microseconds);
    }
    if (winner < team->size) {
        const size_t size = scan->output_count * sizeof(double);
        MV_TRY(mv_team_broadcast(team, winner, scan->round_outputs, size, error));
        memcpy(scan->best_outputs, scan->round_outputs, size);
    }
    scan->tally = tally;
    /* Hardware stays at one cell, or the speed of a replayed journal would set its pace. */
    if (!mv_device_is_hardware(scan->experiment->device)) {
        adapt_quota(scan, slowest);
    }
    return MV_OK;
}
