/* What the files of the store share. */
#ifndef MV_FOLDER_FOLDER_PRIVATE_H
#define MV_FOLDER_FOLDER_PRIVATE_H

#include "core/runtime/folder/folder.h"

struct mv_folder {
    mv_runtime *runtime;
    const mv_config *config; /* once claimed */
    char *job, *path;
    bool resuming, ended, amended;
    bool synced; /* the manifest and the config are known to be on the disk */
    int lock;
    int64_t claimed_at, saved_at; /* monotonic microseconds */
    double earlier_seconds, checkpoint_seconds;
};

/* manifest.json names the job, and records what defines its experiment. */
/* Where a folder that exists is: absolute, and without symbolic links. */
char *mv_folder_place(const char *path);

mv_status mv_manifest_read(const char *folder, json_t **manifest, mv_error *error);
/* Records where the folder is now, which the paths in its config.yaml go with. */
mv_status mv_manifest_settle(const mv_folder *folder, mv_error *error);
mv_status mv_manifest_write(const mv_folder *folder, const mv_config *config, const char *place,
                            mv_error *error);

bool mv_result_is_final(const char *path);

#endif
