#include "core/device/guard/rig.h"

#include "core/device/guard/estimate.h"
#include "core/device/guard/helper.h"
#include "core/device/guard/journal.h"
#include "core/device/guard/waveform.h"
#include "core/runtime/config/yaml.h"
#include "core/runtime/plugin/runtime.h"

/* How long the outputs may stay live while the journal is locked. */
static const double LOCK_SECONDS = 0.25;

/* A clocked backend needs many points at once to fill its bursts. Any other gets them singly, so
 * that each is in the journal before the next is begun. */
enum { CLOCKED_POINTS = 1024 };

struct mv_rig {
    mv_runtime *runtime;
    mv_limits limits;
    mv_current_limit current_limit; /* as far as it is known without connecting */
    char *backend;                  /* as YAML */
    double period;
    mv_helper *helper; /* NULL while parked */
    char *folder;
    mv_journal *journal;
    bool waiting;      /* for the journal, and has said so */
    bool inherited;    /* the job is resumed, and no helper has yet seen how it left the outputs */
    uint64_t position; /* the points of all the calls that succeeded */
    double last_time;
    uint64_t taken; /* points measured or recalled since the rig was made */
    mv_points_request *request;
    double *plateau; /* room for the readings of one point */
    /* The call in hand. */
    const mv_batch *batch;
    const size_t *order;
    size_t row; /* in that order */
    double *currents, *samples;
};

static size_t points_at_once(const mv_rig *rig) {
    return rig->period > 0 ? CLOCKED_POINTS : 1;
}

mv_status mv_rig_new(mv_runtime *runtime, const mv_config *config, const mv_instance *backend,
                     const mv_device_info *info, mv_rig **rig, mv_error *error) {
    const mv_value *choice = mv_config_get(config, "backend");
    const mv_hardware_extension *hardware =
        mv_plugin_extension(backend->plugin, MV_HARDWARE_EXTENSION);
    if (!hardware || !hardware->play) {
        return mv_fail_at(error, choice, "the backend '%s' has no `play` to drive hardware with",
                          backend->plugin->name);
    }
    g_autofree mv_rig *made = g_new0(mv_rig, 1);
    MV_TRY(mv_limits_read(config, info, &made->limits, error));
    made->current_limit.limits = &made->limits;
    if (mv_current_limit_learn(&made->current_limit,
                               mv_plugin_extension(backend->plugin, MV_REACH_EXTENSION),
                               backend->self, error) != MV_OK) {
        return mv_fail_at(error, mv_config_get(config, "device.max_current"), "%s", error->message);
    }
    made->runtime = runtime;
    made->backend = mv_yaml_emit(choice);
    made->period = hardware->period ? fmax(hardware->period(backend->self), 0) : 0;
    made->request =
        g_malloc(sizeof *made->request + points_at_once(made) * info->electrodes * sizeof(double));
    *made->request = (mv_points_request){.deadline = INT64_MAX};
    made->plateau = g_new(double, made->limits.plateau_length * info->readouts);
    *rig = g_steal_pointer(&made);
    return MV_OK;
}

void mv_rig_free(mv_rig *rig) {
    if (!rig) {
        return;
    }
    mv_error error;
    if (mv_rig_park(rig, &error) != MV_OK) {
        mv_warn(rig->runtime, "%s", error.message);
    } else if (rig->journal && mv_journal_is_locked(rig->journal)) {
        mv_warn(rig->runtime, MV_JOURNAL_FILE " is locked; resuming adds the last readings to it");
    }
    mv_journal_close(rig->journal);
    g_free(rig->folder);
    g_free(rig->backend);
    g_free(rig->request);
    g_free(rig->plateau);
    g_free(rig);
}

size_t mv_rig_samples_per_point(const mv_rig *rig) {
    return rig->limits.average_plateaus ? 1 : rig->limits.plateau_length;
}

uint64_t mv_rig_points_taken(const mv_rig *rig) {
    return rig->taken;
}

double mv_rig_last_time(const mv_rig *rig) {
    return rig->last_time;
}

void mv_rig_limit_time(mv_rig *rig, int64_t deadline) {
    rig->request->deadline = deadline;
}

static void note_incident(const mv_rig *rig, const char *text) {
    if (rig->journal) {
        mv_journal_note(rig->journal, text);
    }
}

static void on_logged(void *context, mv_level level, const char *text) {
    const mv_rig *rig = context;
    if (level == MV_WARNING) {
        note_incident(rig, text);
    }
    mv_log(mv_runtime_host(rig->runtime), level, "%s", text);
}

static void complete_row(mv_rig *rig, const double *readings) {
    const size_t length = rig->limits.plateau_length, readouts = rig->limits.readouts;
    mv_plateau_mean(readings, length, readouts, rig->currents + rig->order[rig->row] * readouts);
    if (rig->samples && mv_rig_samples_per_point(rig) > 1) {
        memcpy(rig->samples + rig->order[rig->row] * length * readouts, readings,
               length * readouts * sizeof *readings);
    }
    rig->row++;
    rig->taken += isnan(*readings) ? 0 : 1;
}

static mv_status on_measured(void *context, const double *readings, mv_error *error) {
    mv_rig *rig = context;
    double volts[MV_MAX_ELECTRODES];
    mv_batch_row(rig->batch, rig->order[rig->row], volts);
    rig->last_time = (double)g_get_real_time() / G_USEC_PER_SEC;
    const uint64_t position = rig->position + rig->row;
    complete_row(rig, readings);
    return rig->journal && !isnan(*readings)
               ? mv_journal_add(rig->journal, position, volts, readings, error)
               : MV_OK;
}

static mv_status start_helper(mv_rig *rig, mv_guard_role role, mv_error *error) {
    const mv_helper_setup setup = {rig->runtime, &rig->limits, rig->backend, rig->folder,
                                   on_measured,  on_logged,    rig};
    rig->inherited = false;
    return mv_helper_start(&setup, role, &rig->helper, error);
}

/* Looks for the reading at a place of the order, whose voltages are `volts`. A job of format 1 took
 * its rows unshuffled, so the reading may be at the row's own place, unless that is a like row's.
 */
static mv_status recall(mv_rig *rig, size_t place, const double *volts, double *time,
                        mv_error *error) {
    const size_t row = rig->order[place];
    MV_TRY(mv_journal_find(rig->journal, rig->position + place, volts, rig->plateau, time, error));
    if (!isnan(*time)) {
        return MV_OK;
    }
    double other[MV_MAX_ELECTRODES];
    mv_batch_row(rig->batch, rig->order[row], other);
    return memcmp(other, volts, rig->limits.electrodes * sizeof *volts) == 0
               ? MV_OK
               : mv_journal_find(rig->journal, rig->position + row, volts, rig->plateau, time,
                                 error);
}

/* Completes one row from the journal, or else some from the instruments. */
static mv_status advance(mv_rig *rig, mv_error *error) {
    const size_t most = MIN(points_at_once(rig), mv_batch_rows(rig->batch) - rig->row);
    size_t count = 0;
    double time = NAN;
    for (; count < most; count++) {
        double *volts = rig->request->volts + count * rig->limits.electrodes;
        mv_batch_row(rig->batch, rig->order[rig->row + count], volts);
        MV_TRY(rig->journal ? recall(rig, rig->row + count, volts, &time, error) : MV_OK);
        if (!isnan(time)) {
            break;
        }
    }
    if (count == 0) {
        rig->last_time = time;
        complete_row(rig, rig->plateau);
        return MV_OK;
    }
    MV_TRY(mv_runtime_check_stop(rig->runtime, error));
    MV_TRY(mv_deadline_check(rig->request->deadline, error));
    MV_TRY(rig->helper ? MV_OK : start_helper(rig, MV_GUARD_MEASURES, error));
    rig->request->count = count;
    rig->waiting = false;
    MV_TRY(mv_helper_measure(rig->helper, rig->request, error));
    return rig->journal && mv_journal_is_locked(rig->journal)
               ? mv_journal_commit(rig->journal, error)
               : MV_OK;
}

static mv_status measure_rows(mv_rig *rig, mv_error *error) {
    const size_t rows = mv_batch_rows(rig->batch);
    for (size_t row = 0; row < rows; row++) {
        mv_batch_row(rig->batch, row, rig->request->volts);
        MV_TRY(mv_limits_admit(&rig->limits, rig->request->volts, error));
    }
    while (rig->row < rows) {
        MV_TRY(advance(rig, error));
    }
    return MV_OK;
}

static mv_parking finish_helper(mv_rig *rig, mv_error *error) {
    if (!rig->helper) {
        return MV_PARKING_NEEDLESS;
    }
    const mv_parking parking = mv_helper_finish(g_steal_pointer(&rig->helper), error);
    for (size_t i = 0; parking != MV_PARKING_NEEDLESS && i < rig->limits.electrodes; i++) {
        rig->limits.start[i] = NAN; /* the outputs have moved since */
    }
    if (parking == MV_PARKING_FAILED) {
        mv_error_set(error, MV_NOT_PARKED "%s", error->message);
        note_incident(rig, error->message);
    }
    return parking;
}

/* Parks, and adds how that went to the message of the failure or the stop. */
static mv_status abandon(mv_rig *rig, mv_status status, mv_error *error) {
    if (status != MV_STOPPED) {
        note_incident(rig, error->message);
    }
    mv_error unparked;
    switch (finish_helper(rig, &unparked)) {
    case MV_PARKING_DONE:
        return mv_fail(error, status, "%s; the outputs are parked", error->message);
    case MV_PARKING_FAILED:
        return mv_fail(error, MV_FAILED, "%.900s\n%s", error->message, unparked.message);
    default:
        return status;
    }
}

mv_status mv_rig_measure(mv_rig *rig, const mv_batch *batch, const size_t *order, double settling,
                         double *currents, double *samples, mv_error *error) {
    rig->batch = batch;
    rig->order = order;
    rig->request->settling = settling;
    rig->row = 0;
    rig->currents = currents;
    rig->samples = samples;
    const mv_status status = measure_rows(rig, error);
    if (status != MV_OK) {
        return abandon(rig, status, error);
    }
    rig->position += rig->row;
    return MV_OK;
}

static mv_status park(mv_rig *rig, mv_error *error) {
    MV_TRY(rig->inherited && !rig->helper ? start_helper(rig, MV_GUARD_CLEARS_UP, error) : MV_OK);
    mv_error unparked;
    if (finish_helper(rig, &unparked) == MV_PARKING_FAILED) {
        return mv_fail(error, MV_FAILED, "%s", unparked.message);
    }
    return MV_OK;
}

/* What a stop leaves uncommitted is pending, and the next start takes it up. */
mv_status mv_rig_pause(mv_rig *rig, mv_error *error) {
    if (!rig->helper) {
        return mv_rig_park(rig, error);
    }
    const mv_status status = mv_helper_pause(rig->helper, error);
    if (status != MV_OK) {
        (void)mv_rig_park(rig, &(mv_error){0});
    }
    return status == MV_OK && rig->journal ? mv_journal_commit(rig->journal, error) : status;
}

mv_status mv_rig_park(mv_rig *rig, mv_error *error) {
    const mv_status parked = park(rig, error);
    mv_error cause;
    const mv_status kept = rig->journal ? mv_journal_commit(rig->journal, &cause) : MV_OK;
    return parked == MV_OK && kept == MV_FAILED ? mv_fail(error, kept, "%s", cause.message)
                                                : parked;
}

static mv_status wait_for_journal(void *context, double seconds, mv_error *error) {
    mv_rig *rig = context;
    if (seconds < LOCK_SECONDS) {
        return MV_OK;
    }
    MV_TRY(mv_runtime_check_stop(rig->runtime, error));
    MV_TRY(mv_deadline_check(rig->request->deadline, error));
    if (!rig->waiting) {
        MV_TRY(rig->helper ? mv_helper_pause(rig->helper, error) : park(rig, error));
        mv_warn(rig->runtime,
                "another program, such as a notebook, has locked %s/" MV_JOURNAL_FILE
                "; waiting for it, with the outputs parked",
                rig->folder);
        rig->waiting = true;
    }
    return MV_OK;
}

mv_status mv_rig_keep_journal(mv_rig *rig, const char *folder, mv_error *error) {
    g_clear_pointer(&rig->journal, mv_journal_close);
    g_free(rig->folder);
    rig->folder = g_canonicalize_filename(folder, NULL); /* or SQLite takes "file:x" for a URI */
    g_autofree char *path = g_build_filename(folder, MV_JOURNAL_FILE, NULL);
    rig->inherited = g_file_test(path, G_FILE_TEST_EXISTS);
    return mv_journal_open(rig->folder, &rig->limits, wait_for_journal, rig, &rig->journal, error);
}

void mv_rig_transfer(mv_rig *rig, mv_state *state) {
    mv_state_version(state, 1);
    MV_STATE_FIELD(state, rig->position);
}

void mv_rig_explain(const mv_rig *rig, uint64_t points, GString *text) {
    mv_estimate_append(&rig->current_limit, rig->period, points, text);
}
