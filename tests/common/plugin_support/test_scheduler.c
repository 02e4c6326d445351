#include "tests/support/support.h"

#include "common/plugin_support/scheduler.h"
#include "common/system/pool.h"
#include <stdatomic.h>

enum { MOST_TASKS = 40, THREADS = 3, WORKSPACE_BYTES = 100 };

typedef struct tally {
    atomic_int runs[MOST_TASKS];
    atomic_int in_use[THREADS], clashes;
    atomic_size_t arrived;
} tally;

static void count_task(void *context, size_t task, size_t thread) {
    tally *counts = context;
    counts->clashes += counts->in_use[thread]++;
    counts->runs[task]++;
    counts->in_use[thread]--;
}

/* The pauses let the workers fall asleep between some of the jobs. */
static void every_task_runs_once(void **state) {
    mv_random random = test_random("pool");
    mv_pool *pool = mv_pool_new(THREADS);
    for (int job = 0; job < 3000; job++) {
        tally counts = {0};
        const size_t tasks = mv_random_below(&random, MOST_TASKS + 1);
        mv_pool_run(pool, tasks, count_task, &counts);
        for (size_t i = 0; i < MOST_TASKS; i++) {
            assert_int_equal(counts.runs[i], i < tasks);
        }
        assert_int_equal(counts.clashes, 0);
        if (job % 30 == 0) {
            g_usleep(mv_random_below(&random, 3 * MV_POOL_LINGER_NANOSECONDS / 1000));
        }
    }
    mv_pool_free(pool);
}

static void wait_for_the_others(void *context, size_t task, size_t thread) {
    tally *counts = context;
    counts->runs[thread]++;
    for (counts->arrived++; counts->arrived < THREADS;) {
        g_usleep(100);
    }
}

/* The job can end only if every thread takes part. */
static void sleeping_workers_wake_for_a_job(void **state) {
    mv_pool *pool = mv_pool_new(THREADS);
    for (int job = 0; job < 20; job++) {
        tally counts = {0};
        mv_pool_run(pool, THREADS, wait_for_the_others, &counts);
        for (size_t thread = 0; thread < THREADS; thread++) {
            assert_int_equal(counts.runs[thread], 1);
        }
        g_usleep(job * MV_POOL_LINGER_NANOSECONDS / 5000);
    }
    mv_pool_free(pool);
}

/* A row's two currents are its number and the size of the batch that it came in. */
typedef struct counter {
    size_t first_failing_row;
} counter;

static size_t workspace_size(void *self) {
    return WORKSPACE_BYTES;
}

static mv_status number_rows(void *self, const mv_batch *batch, size_t first, size_t count,
                             void *workspace, double *currents, mv_error *error) {
    if ((uintptr_t)workspace % 64 != 0) {
        return mv_fail(error, MV_FAILED, "the workspace is not aligned");
    }
    memset(workspace, 0, WORKSPACE_BYTES);
    for (size_t row = first; row < first + count; row++) {
        if (row >= ((const counter *)self)->first_failing_row) {
            return mv_fail(error, MV_FAILED, "row %zu failed", row);
        }
        *currents++ = (double)row;
        *currents++ = (double)count;
    }
    return MV_OK;
}

static void describe(void *self, mv_device_info *info) {
    info->readouts = 2;
}

static mv_scheduler *new_scheduler(counter *model, size_t threads, size_t max_batch_size) {
    static const mv_model_ops ops = {.size = sizeof ops,
                                     .describe = describe,
                                     .workspace_size = workspace_size,
                                     .evaluate = number_rows};
    static const mv_plugin plugin = {.size = sizeof plugin, .ops = &ops};
    static const mv_instance instance = {.plugin = &plugin};
    const mv_value *const items[] = {
        &(mv_value){.type = MV_INT, .key = "threads", .integer = (int64_t)threads},
        &(mv_value){.type = MV_INT, .key = "max_batch_size", .integer = (int64_t)max_batch_size}};
    const mv_value options = {.type = MV_MAP, .count = G_N_ELEMENTS(items), .items = items};
    mv_scheduler *scheduler;
    mv_error error;
    assert_ok(mv_scheduler_new(&options, &instance, &ops, model, &scheduler, &error));
    return scheduler;
}

static void rows_arrive_in_place_in_batches_of_the_allowed_size(void **state) {
    mv_random random = test_random("scheduler");
    counter model = {SIZE_MAX};
    mv_error error;
    for (size_t trial = 0; trial < 100; trial++) {
        const size_t most = 1 + mv_random_below(&random, 200);
        mv_scheduler *scheduler = new_scheduler(&model, 1 + trial % 4, most);
        for (int job = 0; job < 3; job++) {
            const mv_batch batch = {.genomes = mv_random_below(&random, 30), .points = 37};
            g_autofree double *currents = g_new0(double, 2 * mv_batch_rows(&batch));
            assert_ok(mv_scheduler_evaluate(scheduler, &batch, currents, &error));
            for (size_t row = 0; row < mv_batch_rows(&batch); row++) {
                assert_int_equal(currents[2 * row], row);
                assert_in_range(currents[2 * row + 1], 1, most);
            }
        }
        mv_scheduler_free(scheduler);
    }
}

static void the_first_failure_is_reported_and_the_next_job_runs(void **state) {
    enum { ROWS = 5000 };
    const mv_batch batch = {.genomes = ROWS, .points = 1};
    g_autofree double *currents = g_new(double, 2 * ROWS);
    mv_error error;
    for (size_t trial = 0; trial < 50; trial++) {
        counter model = {3210};
        mv_scheduler *scheduler = new_scheduler(&model, 1 + trial % 4, 10);
        assert_int_equal(mv_scheduler_evaluate(scheduler, &batch, currents, &error), MV_FAILED);
        assert_string_equal(error.message, "row 3210 failed");
        model.first_failing_row = SIZE_MAX;
        assert_ok(mv_scheduler_evaluate(scheduler, &batch, currents, &error));
        mv_scheduler_free(scheduler);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_task_runs_once),
        cmocka_unit_test(sleeping_workers_wake_for_a_job),
        cmocka_unit_test(rows_arrive_in_place_in_batches_of_the_allowed_size),
        cmocka_unit_test(the_first_failure_is_reported_and_the_next_job_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
