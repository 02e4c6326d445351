/* Persistent threads that take numbered tasks in rising order. The caller works too, and never
 * waits for a thread that has no task in hand. */
#ifndef MV_COMMON_SYSTEM_POOL_H
#define MV_COMMON_SYSTEM_POOL_H

#include <matevo/api.h>

/* How long an idle thread stays awake for the next job. */
#define MV_POOL_LINGER_NANOSECONDS 100000

typedef struct mv_pool mv_pool;

/* `thread` is below the pool's count, and 0 for the caller. */
typedef void mv_pool_task(void *context, size_t task, size_t thread);

/* `threads` counts the caller. The others start when a job first needs them. */
mv_pool *mv_pool_new(size_t threads);
void mv_pool_free(mv_pool *pool); /* accepts NULL */

/* Returns when all the tasks are done. One caller at a time. */
void mv_pool_run(mv_pool *pool, size_t tasks, mv_pool_task *run, void *context);

/* The cores that this process may use, by its affinity and its container's quota. */
size_t mv_usable_cores(void);

/* A monotonic clock. */
int64_t mv_nanoseconds(void);

#endif
