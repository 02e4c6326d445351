/* A file of the run folder that grows at its end, such as history.csv. A checkpoint records its
 * length; resuming cuts off whatever was written after that. */
#ifndef MV_FOLDER_LOG_H
#define MV_FOLDER_LOG_H

#include <glib.h>
#include <matevo/state.h>

typedef struct mv_log_file mv_log_file;

/* Touches no file until the first flush. */
mv_log_file *mv_log_file_new(const char *path);
void mv_log_file_free(mv_log_file *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_log_file, mv_log_file_free)

/* The bytes appended so far: 0 means that the header is still to be written. */
uint64_t mv_log_file_length(const mv_log_file *log);
mv_status mv_log_file_append(mv_log_file *log, const void *data, size_t size, mv_error *error);
/* Flush durably before each checkpoint. A file that has been cut or edited is MV_BAD_INPUT. */
mv_status mv_log_file_flush(mv_log_file *log, bool durable, mv_error *error);
void mv_log_file_transfer(mv_log_file *log, mv_state *state);

#endif
