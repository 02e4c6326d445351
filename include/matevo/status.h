/* How every call reports failure: a status, and a message for the user. */
#ifndef MATEVO_STATUS_H
#define MATEVO_STATUS_H

#include <matevo/api.h>
#include <stdarg.h>
#include <stdio.h>

MV_BEGIN_DECLS

typedef enum mv_status {
    MV_OK = 0,
    MV_FAILED = 1,    /* something went wrong while running */
    MV_BAD_INPUT = 2, /* the user's config, file or argument is at fault */
    MV_STOPPED = 3,   /* a stop was requested; the work can be resumed */
    MV_SERVED = 4     /* this process was a worker of a cluster, and its part is over */
} mv_status;

/* Owned by the caller and never NULL. Its message means something only after a status other than
 * MV_OK, and then says what went wrong in words for the user. */
typedef struct mv_error {
    char message[2048];
} mv_error;

MV_PRINTF(2, 3) static inline void mv_error_set(mv_error *error, const char *format, ...) {
    mv_error fresh; /* so that the old message may be one of the arguments */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

/* Sets the message and yields `status`: `return mv_fail(error, MV_FAILED, "no %s", what);` */
#define mv_fail(error, status, ...) (mv_error_set((error), __VA_ARGS__), (mv_status)(status))
#define mv_fail_memory(error) mv_fail((error), MV_FAILED, "out of memory")

/* Returns from the calling function unless `call` gives MV_OK. */
#define MV_TRY(call)                                                                               \
    do {                                                                                           \
        const mv_status mv_tried = (call);                                                         \
        if (mv_tried != MV_OK) {                                                                   \
            return mv_tried;                                                                       \
        }                                                                                          \
    } while (0)

MV_END_DECLS

#endif
