/* Arrays to lend to a plugin. Each ends where a protected page begins, so a wrong index crashes at
 * once and the crash can be explained. They last until mv_fenced_free_all. */
#ifndef MV_CONFORMANCE_FENCED_H
#define MV_CONFORMANCE_FENCED_H

#include <matevo/status.h>

/* From now on, a crash inside one of the arrays leaves its cause in `fault`. */
void mv_fenced_watch(char *fault, size_t size);
void mv_fenced_free_all(void);

/* Room for results, filled with a pattern that reads as NaN and that no calculation gives. */
void *mv_fenced_new(const char *name, size_t bytes);
/* A copy that cannot be written to. */
const void *mv_fenced_seal(const char *name, const void *data, size_t bytes);

/* Fails unless the plugin has replaced each of `count` 8-byte values of a new array. */
mv_status mv_fenced_check_written(const char *name, const void *array, size_t count,
                                  mv_error *error);

/* Fails if an array that the plugin hands back was a local variable of the slot that returned. */
mv_status mv_fenced_check_lasts(const char *name, const void *array, mv_error *error);

#endif
