/* The sweep. Every rank runs this; whatever can fail on one rank alone is followed by an agreement,
 * so that all leave together. */
#include "core/jobs/job.h"

#include "common/system/file.h"
#include "common/system/text.h"
#include "core/device/guard/rig.h"
#include "core/jobs/sweep/footprint.h"
#include "core/jobs/sweep/sweep.h"
#include "core/runtime/launch/cluster.h"
#include "core/runtime/plugin/runtime.h"
#include <glib/gstdio.h>
#include <matevo/cluster.h>

/* The fitness of the cells so far. It takes the name fitness.npy once it holds them all. */
#define DRAFT_NAME "fitness.part"

enum { STATE_VERSION = 1, MOST_HARDWARE_CELLS = 1000000 };

static void mv_sweep_clear(mv_sweep *sweep) {
    mv_grid_scan_clear(&sweep->scan);
    for (size_t measure = 0; measure < MV_MEASURES; measure++) {
        g_clear_pointer(&sweep->peaks[measure], g_array_unref);
    }
    g_free(sweep->draft_path);
    g_free(sweep->fitness_path);
    g_free(sweep->robustness_path);
    mv_team_free(sweep->team);
    mv_experiment_free(sweep->experiment);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_sweep, mv_sweep_clear)

static mv_rig *rig_of(const mv_sweep *sweep) {
    return mv_device_rig(sweep->experiment->device);
}

static mv_status read_grid(mv_sweep *sweep, const mv_value *section, mv_error *error) {
    const mv_experiment *experiment = sweep->experiment;
    const mv_value *task = mv_config_get(experiment->config, "task");
    if (!experiment->task->train.targets || experiment->stages > 1) {
        return mv_fail_at(error, task,
                          "a sweep scores one set of targets, but this task has several; use one "
                          "gate, a table, or a ring with one gap");
    }
    MV_TRY(mv_grid_read(section, experiment->layout.control_count, experiment->control_ranges,
                        &sweep->grid, error));
    if (rig_of(sweep) && sweep->grid.cells > MOST_HARDWARE_CELLS) {
        return mv_fail_at(error, section,
                          "a grid of %" PRIu64 " cells is more than the %d that a sweep measures "
                          "on hardware; take fewer steps, or pin some controls",
                          sweep->grid.cells, MOST_HARDWARE_CELLS);
    }
    sweep->most_peaks = mv_get_size(section, "peaks");
    return MV_OK;
}

static mv_status open_sweep(mv_sweep *sweep, mv_config *config, mv_error *error) {
    const mv_value *section = mv_config_get(config, "sweep");
    MV_TRY(mv_experiment_open(sweep->runtime, config, MV_DEVICE_ON_EVERY_RANK, &sweep->experiment,
                              error));
    mv_device_record(sweep->experiment->device, config);
    MV_TRY(mv_team_of_backend(mv_device_backend(sweep->experiment->device)->plugin, &sweep->team,
                              error));
    return mv_team_agree(sweep->team, read_grid(sweep, section, error), error);
}

static void transfer(void *owner, mv_state *state) {
    mv_sweep *sweep = owner;
    mv_grid_scan *scan = &sweep->scan;
    mv_state_version(state, STATE_VERSION);
    MV_STATE_FIELD(state, scan->tally);
    MV_STATE_ARRAY(state, scan->best_outputs, scan->output_count);
    mv_device_transfer(sweep->experiment->device, state);
    state->failed = state->failed || scan->tally.cells > sweep->grid.cells;
}

static uint64_t bytes_written(const mv_folder *folder) {
    static const char *const names[] = {DRAFT_NAME, "fitness.npy"};
    uint64_t bytes = 0;
    for (size_t i = 0; mv_folder_resuming(folder) && i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = mv_folder_file(folder, names[i]);
        GStatBuf info;
        bytes += g_stat(path, &info) == 0 ? (uint64_t)info.st_size : 0;
    }
    return bytes;
}

static mv_status claim_folder(mv_sweep *sweep, mv_error *error) {
    mv_folder *folder = sweep->folder;
    const char *path = mv_folder_path(folder);
    MV_TRY(
        mv_footprint_check_disk(path ? path : "runs", &sweep->grid, bytes_written(folder), error));
    MV_TRY(mv_folder_claim(folder, sweep->experiment->config, error));
    MV_TRY(mv_device_keep_journal(sweep->experiment->device, mv_folder_path(folder), error));
    return mv_folder_restore(folder, transfer, sweep, error);
}

static mv_status share_paths(mv_sweep *sweep, mv_error *error) {
    char folder[PATH_MAX] = "";
    if (sweep->team->rank == 0) {
        g_autofree char *absolute = mv_file_absolute(mv_folder_path(sweep->folder));
        g_strlcpy(folder, absolute, sizeof folder);
    }
    MV_TRY(mv_team_broadcast(sweep->team, 0, folder, sizeof folder, error));
    sweep->draft_path = g_build_filename(folder, DRAFT_NAME, NULL);
    sweep->fitness_path = g_build_filename(folder, "fitness.npy", NULL);
    sweep->robustness_path = g_build_filename(folder, "robustness.npy", NULL);
    return MV_OK;
}

static mv_status open_draft(const mv_sweep *sweep, mv_array_file **draft, mv_error *error) {
    return mv_array_file_open(sweep->team, sweep->draft_path, true, MV_DTYPE_FLOAT32,
                              &sweep->partition, draft, error);
}

/* Leaves a draft that holds all the cells of the tally. */
static mv_status prepare_draft(mv_sweep *sweep, mv_error *error) {
    mv_tally *tally = &sweep->scan.tally;
    g_rename(sweep->fitness_path, sweep->draft_path);
    g_autoptr(mv_array_file) draft = NULL;
    if (tally->cells > 0 &&
        (open_draft(sweep, &draft, error) != MV_OK || mv_array_file_cells(draft) < tally->cells)) {
        mv_warn(sweep->runtime, "%s is missing or damaged, so the sweep starts from its beginning",
                sweep->draft_path);
        *tally = MV_EMPTY_TALLY;
        MV_TRY(mv_folder_save(sweep->folder, transfer, sweep, error));
    }
    if (tally->cells == 0) {
        MV_TRY(mv_array_file_create(sweep->draft_path, MV_DTYPE_FLOAT32, &sweep->partition, error));
    }
    return mv_sweep_write_result(sweep, NULL, error);
}

static mv_status checkpoint(mv_sweep *sweep, mv_array_file *draft, mv_error *error) {
    mv_team *team = sweep->team;
    MV_TRY(mv_team_agree(team, mv_array_file_sync(draft, error), error));
    MV_TRY(MV_ON_FIRST_RANK(team, mv_folder_save(sweep->folder, transfer, sweep, error), error));
    return MV_ON_FIRST_RANK(team, mv_sweep_write_result(sweep, NULL, error), error);
}

static void show_progress(const mv_sweep *sweep) {
    const mv_tally *tally = &sweep->scan.tally;
    g_autofree char *best =
        isnan(tally->best_fitness) ? NULL : g_strdup_printf("best %.4g", tally->best_fitness);
    mv_runtime_progress(sweep->runtime, &(mv_progress){.unit = "cells",
                                                       .done = (double)tally->cells,
                                                       .total = (double)sweep->grid.cells,
                                                       .detail = best});
}

static mv_status advance_to_the_end(mv_sweep *sweep, mv_array_file *draft, mv_error *error) {
    while (sweep->scan.tally.cells < sweep->grid.cells) {
        show_progress(sweep);
        bool due = sweep->team->rank == 0 && mv_folder_checkpoint_due(sweep->folder);
        MV_TRY(mv_team_broadcast(sweep->team, 0, &due, sizeof due, error));
        MV_TRY(due ? checkpoint(sweep, draft, error) : MV_OK);
        MV_TRY(mv_grid_scan_advance(&sweep->scan, draft, error));
    }
    show_progress(sweep);
    return MV_OK;
}

static mv_status evaluate_cells(mv_sweep *sweep, mv_error *error) {
    mv_team *team = sweep->team;
    MV_TRY(MV_ON_FIRST_RANK(team, prepare_draft(sweep, error), error));
    MV_TRY(mv_team_broadcast(team, 0, &sweep->scan.tally, sizeof(mv_tally), error));
    g_autoptr(mv_array_file) draft = NULL;
    MV_TRY(mv_team_agree(team, open_draft(sweep, &draft, error), error));
    const mv_status status = advance_to_the_end(sweep, draft, error);
    if (status == MV_OK) {
        MV_TRY(checkpoint(sweep, draft, error));
        return mv_team_agree(team, mv_device_park(sweep->experiment->device, error), error);
    }
    /* A journal has moved on into the unfinished round, and will replay from the last checkpoint.
     */
    if (!rig_of(sweep)) {
        checkpoint(sweep, draft, &(mv_error){0});
    }
    return status;
}

static mv_status analyse_on(mv_sweep *sweep, mv_team *team, mv_error *error) {
    const mv_direction direction = sweep->experiment->direction;
    g_autoptr(mv_array) fitness = NULL;
    g_autoptr(mv_array) robustness = NULL;
    MV_TRY(mv_array_new(team, MV_DTYPE_FLOAT32, &sweep->partition, MV_PROCESS_LOCALE, &fitness,
                        error));
    MV_TRY(mv_array_load(fitness, sweep->fitness_path, error));
    MV_TRY(mv_landscape_robustness(fitness, direction, &robustness, error));
    MV_TRY(mv_array_save(robustness, sweep->robustness_path, error));
    mv_array *const arrays[MV_MEASURES] = {fitness, robustness};
    for (mv_measure measure = 0; measure < MV_MEASURES; measure++) {
        MV_TRY(mv_team_agree(team, mv_runtime_check_stop(sweep->runtime, error), error));
        MV_TRY(mv_landscape_peaks(arrays, measure, direction, sweep->most_peaks,
                                  sweep->peaks[measure], error));
    }
    return MV_ON_FIRST_RANK(team, mv_sweep_write_peaks(sweep, error), error);
}

/* Shared memory would gain nothing for a few halo updates, and containers offer little of it. */
static mv_status analyse(mv_sweep *sweep, mv_error *error) {
    g_autoptr(mv_team) apart = NULL;
    MV_TRY(mv_team_split(sweep->team, 0, 1, &apart, error));
    return analyse_on(sweep, apart, error);
}

static mv_status map_landscape(mv_sweep *sweep, mv_error *error) {
    MV_TRY(share_paths(sweep, error));
    MV_TRY(evaluate_cells(sweep, error));
    MV_TRY(MV_ON_FIRST_RANK(
        sweep->team, mv_array_file_publish(sweep->draft_path, sweep->fitness_path, error), error));
    return analyse(sweep, error);
}

static mv_status report_end(mv_sweep *sweep, mv_status status, mv_error *error) {
    mv_sweep_summarise(sweep);
    if (status == MV_OK) {
        return mv_sweep_write_result(sweep, "complete", error);
    }
    mv_sweep_write_result(sweep, mv_stop_reason_of(status), &(mv_error){0});
    return status == MV_BAD_INPUT ? MV_FAILED : status;
}

static mv_status perform(mv_sweep *sweep, mv_config *config, mv_error *error) {
    MV_TRY(open_sweep(sweep, config, error));
    mv_team *team = sweep->team;
    MV_TRY(mv_team_agree(team, mv_footprint_check_memory(team, &sweep->grid, error), error));
    sweep->partition = mv_grid_partition(&sweep->grid, team->size);
    mv_grid_scan_init(&sweep->scan, sweep->experiment, team, &sweep->grid);
    for (size_t measure = 0; measure < MV_MEASURES; measure++) {
        sweep->peaks[measure] = g_array_new(FALSE, FALSE, sizeof(mv_peak));
    }
    MV_TRY(MV_ON_FIRST_RANK(team, claim_folder(sweep, error), error));
    const mv_status status = map_landscape(sweep, error);
    return team->rank == 0 ? report_end(sweep, status, error) : status;
}

static mv_status work(mv_runtime *runtime, mv_config *config, mv_folder *folder, mv_error *error) {
    g_auto(mv_sweep) sweep = {.runtime = runtime, .folder = folder};
    const mv_status status = perform(&sweep, config, error);
    return sweep.team ? mv_cluster_conclude(sweep.team, status) : status;
}

static mv_status explain(mv_sweep *sweep, mv_config *config, GString *notes, mv_error *error) {
    MV_TRY(open_sweep(sweep, config, error));
    const mv_plugin *backend = mv_device_backend(sweep->experiment->device)->plugin;
    if (!mv_plugin_extension(backend, MV_CLUSTER_EXTENSION)) { /* a cluster may be elsewhere */
        MV_TRY(mv_footprint_check_memory(sweep->team, &sweep->grid, error));
    }
    const uint64_t cells = sweep->grid.cells;
    g_autofree char *size = mv_format_bytes(cells * MV_SWEEP_CELL_BYTES);
    g_string_append_printf(notes,
                           "# The sweep has %" PRIu64 " cells. Its arrays take %s, on disk and in "
                           "memory.\n",
                           cells, size);
    if (rig_of(sweep)) {
        mv_rig_explain(rig_of(sweep), cells * sweep->experiment->task->train.count, notes);
    }
    return MV_OK;
}

static mv_status check(mv_runtime *runtime, mv_config *config, GString *notes, mv_error *error) {
    g_auto(mv_sweep) sweep = {.runtime = runtime};
    const mv_status status = explain(&sweep, config, notes, error);
    return sweep.team ? mv_cluster_conclude(sweep.team, status) : status;
}

const mv_job mv_sweep_job = {.name = "sweep", .work = work, .check = check};
