/* The sweep. Every rank runs this; whatever can fail on one rank alone is followed by an agreement,
 * so that all leave together. */
#include "core/jobs/sweep/sweep.h"

#include "common/system/file.h"
#include "common/system/text.h"
#include "core/jobs/sweep/footprint.h"
#include "core/search/defaults.h"
#include <glib/gstdio.h>
#include <matevo/cluster.h>

/* The fitness of the cells so far. It takes the name fitness.npy once it holds them all. */
#define DRAFT_NAME "fitness.part"

enum { STATE_VERSION = 1, MOST_HARDWARE_CELLS = 1000000, PEAKS_TRIED = 1000 };

extern const mv_option mv_sweep_options[];

static mv_status read_grid(mv_sweep *sweep, const mv_value *section, mv_error *error) {
    const mv_experiment *experiment = sweep->experiment;
    const mv_value *task = mv_config_get(experiment->config, "task");
    MV_TRY(mv_device_layout(experiment->device, &(mv_layout){0}, error));
    if (!experiment->task->train.targets || experiment->stages > 1) {
        return mv_fail_at(error, task,
                          "a sweep scores one set of targets, but this task has several; use one "
                          "gate, a table, or a ring with one gap");
    }
    MV_TRY(mv_grid_read(section, experiment->layout.control_count, experiment->control_ranges,
                        mv_device_resolution(experiment->device), &sweep->grid, error));
    if (mv_device_is_hardware(experiment->device) && sweep->grid.cells > MOST_HARDWARE_CELLS) {
        return mv_fail_at(error, section,
                          "a grid of %" PRIu64 " cells is more than the %d that a sweep measures "
                          "on hardware; take fewer steps, or pin some controls",
                          sweep->grid.cells, MOST_HARDWARE_CELLS);
    }
    sweep->most_peaks = mv_get_size(section, "peaks");
    return MV_OK;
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

static mv_status check_footprint(mv_sweep *sweep, mv_error *error) {
    mv_work *work = &sweep->work;
    const mv_plugin *backend = mv_device_backend(work->device)->plugin;
    if (!work->folder && mv_plugin_extension(backend, MV_CLUSTER_EXTENSION)) {
        return MV_OK; /* it is only checked here, and the cluster may be elsewhere */
    }
    MV_TRY(mv_footprint_check_memory(work->team, &sweep->grid, error));
    if (!work->folder || work->team->rank > 0) {
        return MV_OK;
    }
    const char *path = mv_folder_path(work->folder);
    return mv_footprint_check_disk(path ? path : "runs", &sweep->grid, bytes_written(work->folder),
                                   error);
}

static void record(const mv_work *work, mv_config *copy) {
    (void)mv_default_criterion(((const mv_sweep *)work)->experiment, copy, &(mv_error){0});
}

static mv_status open_sweep(mv_work *work, mv_error *error) {
    mv_sweep *sweep = (mv_sweep *)work;
    MV_TRY(mv_experiment_open(work->runtime, work->config, MV_DEVICE_ON_EVERY_RANK,
                              &sweep->experiment, error));
    work->device = sweep->experiment->device;
    work->concludes_again = !mv_device_is_hardware(work->device);
    MV_TRY(mv_team_of_backend(mv_device_backend(work->device)->plugin, &work->team, error));
    MV_TRY(mv_team_agree(work->team, read_grid(sweep, mv_config_get(work->config, "sweep"), error),
                         error));
    MV_TRY(mv_team_agree(work->team, check_footprint(sweep, error), error));
    sweep->partition = mv_grid_partition(&sweep->grid, work->team->size);
    mv_grid_scan_init(&sweep->scan, sweep->experiment, work->team, &sweep->grid);
    for (size_t measure = 0; measure < MV_MEASURES; measure++) {
        sweep->peaks[measure] = g_array_new(FALSE, FALSE, sizeof(mv_peak));
    }
    return MV_OK;
}

static void close_sweep(mv_work *work) {
    mv_sweep *sweep = (mv_sweep *)work;
    g_clear_pointer(&sweep->draft, mv_array_file_close);
    mv_grid_scan_clear(&sweep->scan);
    for (size_t measure = 0; measure < MV_MEASURES; measure++) {
        g_clear_pointer(&sweep->peaks[measure], g_array_unref);
    }
    g_free(sweep->draft_path);
    g_free(sweep->fitness_path);
    g_free(sweep->robustness_path);
    mv_team_free(work->team);
    mv_experiment_free(sweep->experiment);
}

static mv_status explain(mv_work *work, GString *notes, uint64_t *readings,
                         G_GNUC_UNUSED mv_error *error) {
    const mv_sweep *sweep = (mv_sweep *)work;
    const uint64_t cells = sweep->grid.cells;
    g_autofree char *size = mv_format_bytes(cells * MV_SWEEP_CELL_BYTES);
    g_string_append_printf(notes,
                           "# The sweep has %" PRIu64 " cells. Its arrays take %s, on disk and in "
                           "memory.\n",
                           cells, size);
    *readings = cells * sweep->experiment->task->train.count;
    return MV_OK;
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

static mv_status share_paths(mv_sweep *sweep, mv_error *error) {
    char folder[PATH_MAX] = "";
    if (sweep->work.team->rank == 0) {
        g_autofree char *absolute = mv_file_absolute(mv_folder_path(sweep->work.folder));
        g_strlcpy(folder, absolute, sizeof folder);
    }
    MV_TRY(mv_team_broadcast(sweep->work.team, 0, folder, sizeof folder, error));
    sweep->draft_path = g_build_filename(folder, DRAFT_NAME, NULL);
    sweep->fitness_path = g_build_filename(folder, "fitness.npy", NULL);
    sweep->robustness_path = g_build_filename(folder, "robustness.npy", NULL);
    return MV_OK;
}

static mv_status open_draft(const mv_sweep *sweep, mv_array_file **draft, mv_error *error) {
    return mv_array_file_open(sweep->work.team, sweep->draft_path, true, MV_DTYPE_FLOAT32,
                              &sweep->partition, draft, error);
}

/* Leaves a draft that holds all the cells of the tally. */
static mv_status prepare_draft(mv_sweep *sweep, mv_error *error) {
    mv_tally *tally = &sweep->scan.tally;
    g_rename(sweep->fitness_path, sweep->draft_path);
    g_autoptr(mv_array_file) draft = NULL;
    if (tally->cells > 0 &&
        (open_draft(sweep, &draft, error) != MV_OK || mv_array_file_cells(draft) < tally->cells)) {
        mv_warn(sweep->work.runtime,
                "%s is missing or damaged, so the sweep starts from its beginning",
                sweep->draft_path);
        *tally = MV_EMPTY_TALLY;
        g_autoptr(GBytes) state = mv_state_save(transfer, sweep);
        MV_TRY(mv_folder_save(sweep->work.folder, state, error));
    }
    if (tally->cells == 0) {
        MV_TRY(mv_array_file_create(sweep->draft_path, MV_DTYPE_FLOAT32, &sweep->partition, error));
    }
    return MV_OK;
}

static void recap(G_GNUC_UNUSED mv_work *work, G_GNUC_UNUSED const json_t *result, GString *text) {
    g_string_append(text, "This sweep is complete.\n");
}

static mv_status begin(mv_work *work, mv_error *error) {
    mv_sweep *sweep = (mv_sweep *)work;
    MV_TRY(share_paths(sweep, error));
    MV_TRY(MV_ON_FIRST_RANK(work->team, prepare_draft(sweep, error), error));
    MV_TRY(mv_team_broadcast(work->team, 0, &sweep->scan.tally, sizeof(mv_tally), error));
    return mv_team_agree(work->team, open_draft(sweep, &sweep->draft, error), error);
}

static void probe(mv_work *work, size_t index, double *volts) {
    const mv_sweep *sweep = (mv_sweep *)work;
    mv_random random = mv_random_stream(mv_runtime_host(work->runtime), index, "probe");
    double controls[MV_MAX_AXES];
    mv_grid_controls(&sweep->grid, mv_random_below(&random, sweep->grid.cells), 1, controls);
    mv_points_volts(&sweep->experiment->task->train, index, controls, volts);
}

static const char *stop_reason(mv_work *work) {
    const mv_sweep *sweep = (mv_sweep *)work;
    return sweep->scan.tally.cells < sweep->grid.cells ? NULL : "complete";
}

static mv_status step(mv_work *work, mv_error *error) {
    mv_sweep *sweep = (mv_sweep *)work;
    return mv_grid_scan_advance(&sweep->scan, sweep->draft, error);
}

static void progress(mv_work *work) {
    const mv_sweep *sweep = (mv_sweep *)work;
    const mv_tally *tally = &sweep->scan.tally;
    g_autofree char *best =
        isnan(tally->best_fitness) ? NULL : g_strdup_printf("best %.4g", tally->best_fitness);
    mv_runtime_progress(sweep->work.runtime, &(mv_progress){.unit = "cells",
                                                            .done = (double)tally->cells,
                                                            .total = (double)sweep->grid.cells,
                                                            .detail = best});
}

static mv_status flush(mv_work *work, bool durable, mv_error *error) {
    const mv_sweep *sweep = (mv_sweep *)work;
    return durable && sweep->draft ? mv_array_file_sync(sweep->draft, error) : MV_OK;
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
        MV_TRY(mv_team_agree(team, mv_runtime_check_stop(sweep->work.runtime, error), error));
        MV_TRY(mv_landscape_peaks(arrays, measure, direction, MAX(sweep->most_peaks, PEAKS_TRIED),
                                  sweep->peaks[measure], error));
    }
    return MV_ON_FIRST_RANK(team, mv_sweep_write_peaks(sweep, error), error);
}

/* Shared memory would gain nothing for a few halo updates, and containers offer little of it. */
static mv_status analyse(mv_sweep *sweep, mv_error *error) {
    g_autoptr(mv_team) apart = NULL;
    MV_TRY(mv_team_split(sweep->work.team, 0, 1, &apart, error));
    return analyse_on(sweep, apart, error);
}

static mv_status conclude(mv_work *work, mv_error *error) {
    mv_sweep *sweep = (mv_sweep *)work;
    MV_TRY(mv_work_checkpoint(work, error));
    g_clear_pointer(&sweep->draft, mv_array_file_close);
    MV_TRY(mv_team_agree(work->team, mv_device_park(work->device, error), error));
    MV_TRY(MV_ON_FIRST_RANK(
        work->team, mv_array_file_publish(sweep->draft_path, sweep->fitness_path, error), error));
    MV_TRY(analyse(sweep, error));
    return MV_ON_FIRST_RANK(work->team, mv_sweep_choose_most_robust(sweep, error), error);
}

const mv_job mv_sweep_job = {
    .info = {"sweep",
             "Maps fitness over a grid of control voltages, and finds those that tolerate drift.",
             "matevo sweep configs/sweep.yaml --set sweep.steps=5 --out runs/coarse"},
    .section = {"sweep", MV_OPTION_GROUP, "The grid for matevo sweep.", .fields = mv_sweep_options},
    .size = sizeof(mv_sweep),
    .open = open_sweep,
    .record = record,
    .explain = explain,
    .transfer = transfer,
    .recap = recap,
    .begin = begin,
    .probe = probe,
    .stop_reason = stop_reason,
    .step = step,
    .progress = progress,
    .flush = flush,
    .conclude = conclude,
    .publish = mv_sweep_publish,
    .summarise = mv_sweep_summarise,
    .close = close_sweep,
};
