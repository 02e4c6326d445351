/* Gives the loop plugin its condition and body, and keeps the checkpoints. */
#include "core/jobs/run/run.h"
#include <matevo/loop.h>

/* Publishing progress, and remembering the state, take at most one part in so many of the time. */
enum { PUBLISHING_SHARE = 20, REMEMBERING_SHARE = 100 };

typedef struct lane {
    mv_study *study;
    mv_stage *stage;
} lane;

typedef struct driver {
    mv_run *run;
    size_t first_open; /* the studies before it are over */
    lane *lanes;
    mv_request *requests;
    const mv_task *cached;
    /* An optimizer cannot be saved between ask and tell. So if an iteration fails or is stopped,
     * the checkpoint is of the last whole state that was remembered. */
    bool torn;
    GBytes *whole;
    int64_t publish_after, remember_after;
} driver;

bool mv_run_out_of_time(const mv_run *run) {
    return isfinite(run->seconds) && mv_folder_seconds(run->folder) >= run->seconds;
}

static size_t first_open_from(const mv_run *run, size_t study) {
    while (study < run->count && !mv_study_current(&run->studies[study])) {
        study++;
    }
    return study;
}

bool mv_run_has_work(const mv_run *run) {
    return first_open_from(run, 0) < run->count && !mv_run_out_of_time(run);
}

bool mv_run_can_transfer(const mv_run *run) {
    return mv_search_can_transfer(run->studies->stages->search);
}

void mv_run_transfer(void *owner, mv_state *state) {
    mv_run *run = owner;
    mv_state_version(state, 1);
    mv_device_transfer(run->experiment->device, state);
    for (size_t i = 0; i < run->count; i++) {
        mv_study_transfer(&run->studies[i], state);
    }
}

static void remember(driver *self) {
    if (!self->torn && mv_run_can_transfer(self->run)) {
        const int64_t began = g_get_monotonic_time();
        g_bytes_unref(self->whole);
        self->whole = mv_state_save(mv_run_transfer, self->run);
        self->remember_after = began + REMEMBERING_SHARE * (g_get_monotonic_time() - began);
    }
}

static void transfer_remembered(void *bytes, mv_state *state) {
    state->bytes(state, (void *)g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static mv_status checkpoint(driver *self, mv_error *error) {
    const mv_run *run = self->run;
    for (size_t i = 0; i < run->count; i++) {
        MV_TRY(mv_log_file_flush(run->studies[i].history, self->whole != NULL, error));
    }
    remember(self);
    return self->whole ? mv_folder_save(run->folder, transfer_remembered, self->whole, error)
                       : MV_OK;
}

static mv_status publish_progress(driver *self, mv_error *error) {
    const int64_t began = g_get_monotonic_time();
    if (began >= self->publish_after) {
        MV_TRY(mv_run_publish(self->run, NULL, NULL, error));
        self->publish_after =
            began + MAX(PUBLISHING_SHARE * (g_get_monotonic_time() - began), G_USEC_PER_SEC);
    }
    return MV_OK;
}

static mv_status observe(void *state, bool save, mv_error *error) {
    driver *self = state;
    mv_run_show_progress(self->run);
    if (save || mv_folder_checkpoint_due(self->run->folder)) {
        MV_TRY(checkpoint(self, error));
        return publish_progress(self, error);
    }
    if (g_get_monotonic_time() >= self->remember_after) {
        remember(self);
    }
    return MV_OK;
}

static bool has_work(void *state) {
    driver *self = state;
    self->first_open = first_open_from(self->run, self->first_open);
    return self->first_open < self->run->count && !mv_run_out_of_time(self->run);
}

static size_t fill_lanes(driver *self) {
    const mv_run *run = self->run;
    const size_t most = mv_loop_of(run->loop)->lock_step ? run->count : 1;
    size_t count = 0;
    for (size_t i = self->first_open; i < run->count && count < most; i++) {
        self->lanes[count] = (lane){&run->studies[i], mv_study_current(&run->studies[i])};
        count += self->lanes[count].stage != NULL;
    }
    if (count > 0 && self->cached != self->lanes->stage->task) {
        self->cached = self->lanes->stage->task;
        mv_device_cache(run->experiment->device, run->hasher, self->cached->train.volts,
                        self->cached->train.count);
    }
    return count;
}

static mv_status iterate(void *state, mv_error *error) {
    driver *self = state;
    mv_device *device = self->run->experiment->device;
    MV_TRY(mv_runtime_check_stop(self->run->runtime, error));
    if (mv_device_is_hardware(device)) {
        remember(self);
    }
    const size_t lanes = fill_lanes(self);
    size_t requests = 0;
    self->torn = true;
    for (size_t i = 0; i < lanes; i++) {
        mv_stage *stage = self->lanes[i].stage;
        MV_TRY(mv_stage_ask(stage, error));
        self->requests[requests] = stage->search->trial.request;
        requests += !stage->search->exhausted;
    }
    MV_TRY(mv_device_evaluate(device, self->requests, requests, error));
    for (size_t i = 0; i < lanes; i++) {
        MV_TRY(mv_study_tell(self->lanes[i].study, self->lanes[i].stage, error));
    }
    self->torn = false;
    return MV_OK;
}

/* The bound is that of one search, so a study of many searches takes the loop many times. */
static mv_status run_loops(driver *self, mv_error *error) {
    const mv_run *run = self->run;
    mv_loop_work work = {.size = sizeof work,
                         .state = self,
                         .condition = has_work,
                         .body = iterate,
                         .observe = observe};
    for (int64_t done = 0; done == work.max_iterations && has_work(self);) {
        const uint64_t bound = run->rules.max_iterations;
        const uint64_t used = mv_study_current(&run->studies[self->first_open])->search->iterations;
        work.max_iterations = (int64_t)(used < bound ? bound - used : bound);
        MV_TRY(mv_loop_run(run->loop, &work, &done, error));
        MV_TRY(observe(self, false, error));
    }
    return MV_OK;
}

/* A search that ran out of time has not yet met its held-out points. */
static mv_status conclude(const mv_run *run, mv_error *error) {
    for (const mv_study *study = run->studies; study < run->studies + run->count; study++) {
        for (size_t i = 0; i < study->count; i++) {
            MV_TRY(mv_search_conclude(study->stages[i].search, error));
        }
    }
    return MV_OK;
}

static mv_status work(driver *self, mv_error *error) {
    remember(self);
    MV_TRY(publish_progress(self, error));
    MV_TRY(run_loops(self, error));
    remember(self);
    self->torn = true;
    MV_TRY(conclude(self->run, error));
    self->torn = false;
    return MV_OK;
}

/* Keeps the first failure as the message, and adds a later one unless it says the same. */
static mv_status add_failure(mv_status status, mv_error *error, const mv_error *later) {
    if (status == MV_OK) {
        *error = *later;
    } else if (strcmp(error->message, later->message) != 0) {
        mv_error_set(error, "%.1000s; then %.1000s", error->message, later->message);
    }
    return MV_FAILED;
}

mv_status mv_run_iterate(mv_run *run, mv_error *error) {
    g_autofree lane *lanes = g_new(lane, run->count);
    g_autofree mv_request *requests = g_new(mv_request, run->count);
    driver self = {.run = run, .lanes = lanes, .requests = requests};
    mv_status status = work(&self, error);
    mv_error later;
    if (mv_device_park(run->experiment->device, &later) != MV_OK) {
        status = add_failure(status, error, &later);
    }
    if (checkpoint(&self, &later) != MV_OK) {
        status = add_failure(status, error, &later);
    }
    g_bytes_unref(self.whole);
    return status;
}
