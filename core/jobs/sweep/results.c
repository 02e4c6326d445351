/* What a sweep tells: peaks.csv, result.json and the summary. */
#include "common/system/text.h"
#include "core/jobs/sweep/sweep.h"
#include "core/runtime/plugin/runtime.h"
#include "core/search/describe.h"
#include "core/search/surroundings.h"

static const char *const measure_names[MV_MEASURES] = {"fitness", "robustness"};

typedef struct place {
    uint64_t index[MV_MAX_AXES];
    double controls[MV_MAX_AXES];
} place;

static place place_of(const mv_grid *grid, uint64_t cell) {
    place found;
    mv_index_unflatten(grid->axes, grid->shape, cell, found.index);
    mv_grid_controls(grid, cell, 1, found.controls);
    return found;
}

static void append_peak(GString *text, const mv_grid *grid, const mv_peak *peak) {
    const place at = place_of(grid, peak->cell);
    const double values[] = {peak->values[MV_BY_FITNESS], peak->values[MV_BY_ROBUSTNESS]};
    mv_append_cells(text, values, G_N_ELEMENTS(values));
    mv_append_cells(text, at.controls, grid->axes);
    for (size_t axis = 0; axis < grid->axes; axis++) {
        g_string_append_printf(text, ",%" PRIu64, at.index[axis]);
    }
    g_string_append_c(text, '\n');
}

mv_status mv_sweep_write_peaks(const mv_sweep *sweep, mv_error *error) {
    g_autoptr(GString) text = g_string_new("measure,rank,fitness,robustness");
    const size_t axes = sweep->grid.axes;
    for (size_t i = 0; i < 2 * axes; i++) {
        g_string_append_printf(text, ",%s_%zu", i < axes ? "control" : "index",
                               i < axes ? i : i - axes);
    }
    g_string_append_c(text, '\n');
    for (size_t measure = 0; measure < MV_MEASURES; measure++) {
        const GArray *peaks = sweep->peaks[measure];
        for (size_t i = 0; i < MIN(peaks->len, sweep->most_peaks); i++) {
            g_string_append_printf(text, "%s,%zu", measure_names[measure], i + 1);
            append_peak(text, &sweep->grid, &g_array_index(peaks, mv_peak, i));
        }
    }
    return mv_folder_write(sweep->work.folder, "peaks.csv", text, error);
}

static json_t *json_grid(const mv_sweep *sweep) {
    const mv_grid *grid = &sweep->grid;
    return json_pack("{so so sI sI}", "shape", mv_json_sizes(grid->shape, grid->axes), "ranges",
                     mv_json_ranges(grid->ranges, grid->axes), "cells", (json_int_t)grid->cells,
                     "unusable", (json_int_t)sweep->scan.tally.unusable);
}

static json_t *json_best(mv_sweep *sweep) {
    const mv_grid_scan *scan = &sweep->scan;
    if (isnan(scan->tally.best_fitness)) {
        return json_null();
    }
    const place at = place_of(&sweep->grid, scan->tally.best_cell);
    const mv_task *task = sweep->experiment->task;
    g_auto(mv_solution) solution;
    mv_solution_init(&solution, sweep->grid.axes, scan->output_count);
    solution.found = true;
    solution.fitness = scan->tally.best_fitness;
    memcpy(solution.controls, at.controls, sweep->grid.axes * sizeof(double));
    memcpy(solution.outputs, scan->best_outputs, scan->output_count * sizeof(double));
    mv_solution_assess(&solution, sweep->experiment, &task->train);
    json_t *best = mv_solution_describe(&solution, &(mv_task){.train = task->train});
    json_object_set_new(best, "index", mv_json_sizes(at.index, sweep->grid.axes));
    return best;
}

static const mv_peak *top_peak(const mv_sweep *sweep, mv_measure measure) {
    const GArray *peaks = sweep->peaks[measure];
    return measure == MV_BY_ROBUSTNESS ? (sweep->has_most_robust ? &sweep->most_robust : NULL)
           : peaks->len > 0            ? &g_array_index(peaks, mv_peak, 0)
                                       : NULL;
}

static json_t *json_most_robust(const mv_sweep *sweep) {
    const mv_peak *peak = top_peak(sweep, MV_BY_ROBUSTNESS);
    if (!peak) {
        return json_null();
    }
    const place at = place_of(&sweep->grid, peak->cell);
    return json_pack("{so so so so}", "index", mv_json_sizes(at.index, sweep->grid.axes),
                     "controls", mv_json_reals(at.controls, sweep->grid.axes), "fitness",
                     mv_json_real(peak->values[MV_BY_FITNESS]), "robustness",
                     mv_json_real(peak->values[MV_BY_ROBUSTNESS]));
}

mv_status mv_sweep_publish(mv_work *work, const char *stop_reason, json_t *result,
                           mv_error *error) {
    mv_sweep *sweep = (mv_sweep *)work;
    const mv_points *points = &sweep->experiment->task->train;
    const json_int_t cells = (json_int_t)sweep->scan.tally.cells;
    json_object_update_new(result,
                           json_pack("{sI sI so so so so}", "evaluations", cells, "measurements",
                                     mv_device_is_hardware(work->device)
                                         ? (json_int_t)mv_device_count(work->device).measurements
                                         : cells * (json_int_t)points->count,
                                     "sweep", json_grid(sweep), "best", json_best(sweep),
                                     "most_robust", json_most_robust(sweep), "targets",
                                     mv_json_reals(points->targets, points->count)));
    mv_describe_experiment(sweep->experiment, sweep->experiment->task, result);
    g_auto(mv_solution) best;
    mv_solution_read(json_object_get(result, "best"), &best);
    return stop_reason ? mv_surroundings_publish(sweep->experiment, sweep->experiment->task, &best,
                                                 work->folder, result, error)
                       : MV_OK;
}

static void append_summary_row(GString *text, const mv_sweep *sweep, const char *title,
                               const mv_peak *peak) {
    const place at = place_of(&sweep->grid, peak->cell);
    g_string_append_printf(text, "%-12s %10.4g ", title, peak->values[MV_BY_FITNESS]);
    if (isnan(peak->values[MV_BY_ROBUSTNESS])) {
        g_string_append_printf(text, "%11s ", "none");
    } else {
        g_string_append_printf(text, "%11.4g ", peak->values[MV_BY_ROBUSTNESS]);
    }
    for (size_t axis = 0; axis < sweep->grid.axes; axis++) {
        g_string_append_printf(text, " %7.4f", at.controls[axis]);
    }
    g_string_append_c(text, '\n');
}

void mv_sweep_summarise(mv_work *work, const json_t *result, GString *text) {
    const mv_sweep *sweep = (mv_sweep *)work;
    static const char *const titles[MV_MEASURES] = {"best", "most robust"};
    const mv_tally *tally = &sweep->scan.tally;

    g_string_append_printf(text, "Swept %" PRIu64 " of %" PRIu64 " cells in %.1f s", tally->cells,
                           sweep->grid.cells, mv_real_at(result, "seconds"));
    if (tally->unusable > 0) {
        g_string_append_printf(text, "; %" PRIu64 " are unusable", tally->unusable);
    }
    g_string_append(text, ".\n");
    if (top_peak(sweep, MV_BY_FITNESS)) {
        g_string_append_printf(text, "\n%-12s %10s %11s  %s\n", "", "fitness", "robustness",
                               "controls (V)");
    }
    for (mv_measure measure = 0; measure < MV_MEASURES; measure++) {
        if (top_peak(sweep, measure)) {
            append_summary_row(text, sweep, titles[measure], top_peak(sweep, measure));
        }
    }

    if (top_peak(sweep, MV_BY_FITNESS) && !sweep->has_most_robust) {
        g_string_append(
            text,
            "No peak with usable neighbours computes the function, so none is the most robust.\n");
    }
    if (tally->unusable == sweep->grid.cells) {
        mv_warn(sweep->work.runtime,
                "no cell is usable: the outputs of each were clipped, not finite "
                "or all equal");
    }
}
