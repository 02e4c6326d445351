/* A job's run folder. It is claimed only once the job has checked its input. */
#ifndef MV_FOLDER_FOLDER_H
#define MV_FOLDER_FOLDER_H

#include "common/system/state.h"
#include "core/runtime/config/config.h"
#include "core/runtime/folder/json.h"

typedef struct mv_folder mv_folder;

typedef enum mv_sitting {
    MV_STARTING,
    MV_RESUMING,
    MV_AMENDING /* resuming with --set */
} mv_sitting;

/* Touches no file. With `path` NULL, claiming picks a new folder under ./runs. */
mv_folder *mv_folder_new(mv_runtime *runtime, const char *job, const char *path,
                         mv_sitting sitting);
void mv_folder_free(mv_folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_folder, mv_folder_free)

/* Locks the folder until it is freed, and writes config.yaml. A new job makes the folder; a resumed
 * one is refused if the experiment or one of its input files has changed. */
mv_status mv_folder_claim(mv_folder *folder, const mv_config *config, mv_error *error);
/* Refuses a change since the job began to a key that starts with `prefix`, or to its input file. */
mv_status mv_folder_compare(const mv_folder *folder, const mv_config *config, const char *prefix,
                            mv_error *error);
bool mv_folder_claimed(const mv_folder *folder);
bool mv_folder_resuming(const mv_folder *folder);
/* Whether the job's last sitting ran to an end of its own and wrote its result. */
bool mv_folder_ended(const mv_folder *folder);
/* Whether --set changed config.yaml. */
bool mv_folder_amended(const mv_folder *folder);
const char *mv_folder_path(const mv_folder *folder);
char *mv_folder_file(const mv_folder *folder, const char *name);

/* Replaces a file atomically. */
mv_status mv_folder_write(mv_folder *folder, const char *name, const GString *text,
                          mv_error *error);

/* Whether `checkpoint.seconds` have passed since the last checkpoint. */
bool mv_folder_checkpoint_due(const mv_folder *folder);
/* Writes a checkpoint durably and keeps the one before. Sync any file that it counts on first. */
mv_status mv_folder_save(mv_folder *folder, GBytes *state, mv_error *error);

/* Loads the newest whole checkpoint. With none, as in a new folder, `transfer` is not called and
 * the job starts from its beginning. */
mv_status mv_folder_restore(mv_folder *folder, mv_transfer_function *transfer, void *owner,
                            bool *restored, mv_error *error);
/* The time that the job has run for, earlier sittings included. */
double mv_folder_seconds(const mv_folder *folder);

/* Adds format, job, name, seed, stop_reason, seconds and versions to `result`, and writes it as
 * result.json. With `stop_reason` NULL the job is still going, and it goes to progress.json. */
mv_status mv_folder_write_result(mv_folder *folder, const char *stop_reason, json_t *result,
                                 mv_error *error);
/* The stop_reason of a job that ends with a status other than MV_OK. */
const char *mv_stop_reason_of(mv_status status);

/* Whether a stop_reason is one of those, or empty. */
bool mv_stop_reason_is_early(const char *reason);

/* Readers, which take no lock. The result is progress.json if the job is going or was killed. */
mv_status mv_folder_read_job(const char *path, char **job, mv_error *error);
mv_status mv_folder_read_result(const char *path, json_t **result, mv_error *error);
/* The manifest's format; 0 if it cannot be read. */
int64_t mv_folder_format(const char *path);

/* Where the file or folder that the run knew as `path`, under `key`, has gone; NULL if it has not
 * moved or cannot be found. It is sought relative to the run folder. An input file must have its
 * hash; only such a one, or one whose contents are `checked` later, is also sought by its name. */
char *mv_folder_find_input(const char *folder, const char *key, const char *path, bool checked);

#endif
