#include "common/system/pool.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

typedef struct worker {
    mv_pool *pool;
    size_t index;
    pthread_t thread;
} worker;

struct mv_pool {
    /* The job. A worker reads it only while it holds a task, when it cannot change. */
    mv_pool_task *run;
    void *context;
    size_t tasks;

    atomic_size_t unclaimed, unfinished;
    atomic_size_t sleepers;
    atomic_bool caller_sleeps, closing;
    GMutex lock;
    GCond work_arrived, work_done;

    size_t threads, started; /* both count the caller */
    worker workers[];
};

int64_t mv_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The cgroup's quota in whole cores; the file holds "QUOTA PERIOD" or "max PERIOD". */
static size_t quota_cores(void) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/sys/fs/cgroup/cpu.max", &text, NULL, NULL)) {
        return SIZE_MAX;
    }
    char *rest;
    const guint64 quota = g_ascii_strtoull(text, &rest, 10);
    const guint64 period = g_ascii_strtoull(rest, NULL, 10);
    return quota && period ? (size_t)((quota + period - 1) / period) : SIZE_MAX;
}

size_t mv_usable_cores(void) {
    cpu_set_t allowed;
    const size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? (size_t)CPU_COUNT(&allowed)
                             : g_get_num_processors();
    const size_t quota = quota_cores();
    return MIN(cores, quota);
}

/* Taking the lock first means that a thread between its last look and its wait is not missed. */
static void wake(mv_pool *pool, GCond *condition, size_t count) {
    g_mutex_lock(&pool->lock);
    g_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < count; i++) {
        g_cond_signal(condition);
    }
}

static void take_tasks(mv_pool *pool, size_t thread) {
    size_t left = pool->unclaimed;
    while (left > 0) {
        if (atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1)) {
            pool->run(pool->context, pool->tasks - left, thread);
            if (--pool->unfinished == 0 && pool->caller_sleeps) {
                wake(pool, &pool->work_done, 1);
            }
            left = pool->unclaimed;
        }
    }
}

static bool is_idle(const mv_pool *pool) {
    return pool->unclaimed == 0 && !pool->closing;
}

/* Yields while it lingers, so that on a crowded machine the core goes to real work. */
static void wait_for_work(mv_pool *pool) {
    const int64_t deadline = mv_nanoseconds() + MV_POOL_LINGER_NANOSECONDS;
    while (mv_nanoseconds() < deadline) {
        if (!is_idle(pool)) {
            return;
        }
        sched_yield();
    }
    g_mutex_lock(&pool->lock);
    pool->sleepers++;
    if (is_idle(pool)) {
        g_cond_wait(&pool->work_arrived, &pool->lock);
    }
    pool->sleepers--;
    g_mutex_unlock(&pool->lock);
}

static void *work(void *argument) {
    const worker *self = argument;
    while (!self->pool->closing) {
        take_tasks(self->pool, self->index);
        wait_for_work(self->pool);
    }
    return NULL;
}

/* Workers block signals, which are the program's own threads' business. If the system refuses a
 * thread, the pool makes do with those that it has. */
static void start_workers(mv_pool *pool, size_t wanted) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    for (; pool->started < wanted; pool->started++) {
        worker *next = &pool->workers[pool->started];
        *next = (worker){.pool = pool, .index = pool->started};
        if (pthread_create(&next->thread, NULL, work, next) != 0) {
            pool->threads = pool->started;
            break;
        }
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void wait_until_done(mv_pool *pool) {
    const int64_t deadline = mv_nanoseconds() + MV_POOL_LINGER_NANOSECONDS;
    while (mv_nanoseconds() < deadline) {
        if (pool->unfinished == 0) {
            return;
        }
    }
    g_mutex_lock(&pool->lock);
    pool->caller_sleeps = true;
    while (pool->unfinished > 0) {
        g_cond_wait(&pool->work_done, &pool->lock);
    }
    pool->caller_sleeps = false;
    g_mutex_unlock(&pool->lock);
}

void mv_pool_run(mv_pool *pool, size_t tasks, mv_pool_task *run, void *context) {
    const size_t wanted = MIN(tasks, pool->threads);
    if (pool->started < wanted) {
        start_workers(pool, wanted);
    }
    pool->run = run;
    pool->context = context;
    pool->tasks = tasks;
    pool->unfinished = tasks;
    pool->unclaimed = tasks;

    const size_t sleepers = pool->sleepers, awake = pool->started - sleepers;
    if (sleepers > 0 && awake < wanted) {
        wake(pool, &pool->work_arrived, MIN(sleepers, wanted - awake));
    }
    take_tasks(pool, 0);
    wait_until_done(pool);
}

mv_pool *mv_pool_new(size_t threads) {
    mv_pool *pool = g_malloc0(sizeof *pool + threads * sizeof(worker));
    pool->threads = threads;
    pool->started = 1;
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->work_arrived);
    g_cond_init(&pool->work_done);
    return pool;
}

void mv_pool_free(mv_pool *pool) {
    if (!pool) {
        return;
    }
    pool->closing = true;
    wake(pool, &pool->work_arrived, pool->started - 1);
    for (size_t i = 1; i < pool->started; i++) {
        pthread_join(pool->workers[i].thread, NULL);
    }
    g_cond_clear(&pool->work_done);
    g_cond_clear(&pool->work_arrived);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}
