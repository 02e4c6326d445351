/* The runtime as the rest of the core uses it. */
#ifndef MV_PLUGIN_RUNTIME_H
#define MV_PLUGIN_RUNTIME_H

#include <glib.h>
#include <matevo/runtime.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_runtime, mv_runtime_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_instance, mv_instance_close)

#define mv_note(runtime, ...) mv_log(mv_runtime_host(runtime), MV_NOTE, __VA_ARGS__)
#define mv_warn(runtime, ...) mv_log(mv_runtime_host(runtime), MV_WARNING, __VA_ARGS__)

/* The bytes to copy of a caller's struct. One whose size was forgotten is taken to be the first
 * release's, which ends with the member `last`. */
#define MV_KNOWN_SIZE(type, pointer, last)                                                         \
    ((pointer)->size ? MIN((pointer)->size, sizeof(type)) : offsetof(type, last) + sizeof(void *))

/* MV_TRY for a call of one of an instance's slots, which may fail without saying why. */
#define MV_TRY_SLOT(instance, error, call)                                                         \
    MV_TRY(mv_instance_outcome((instance), (*(error)->message = '\0', (call)), (error)))
mv_status mv_instance_outcome(const mv_instance *instance, mv_status status, mv_error *error);

/* Call it as often as is convenient: the observer decides how often to draw. */
void mv_runtime_progress(mv_runtime *runtime, const mv_progress *progress);
MV_PRINTF(2, 3) void mv_runtime_summary(mv_runtime *runtime, const char *format, ...);
void mv_runtime_announce_folder(mv_runtime *runtime, const char *path);

/* MV_STOPPED, with a message, once a stop has been requested. */
mv_status mv_runtime_check_stop(mv_runtime *runtime, mv_error *error);

/* Makes an instance from a checked choice such as a config's `backend`, which must outlive it. */
mv_status mv_instance_create(mv_runtime *runtime, mv_kind kind, const mv_value *choice,
                             const mv_setup *setup, mv_instance **instance, mv_error *error);
/* Frees `data` when the instance is closed. */
void mv_instance_keep(mv_instance *instance, void *data, GDestroyNotify release);

#endif
