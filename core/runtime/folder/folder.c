#include "common/system/file.h"
#include "common/system/text.h"
#include "core/runtime/folder/folder_private.h"
#include "core/runtime/plugin/runtime.h"
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

enum { LONGEST_STEM = 60 };

mv_folder *mv_folder_new(mv_runtime *runtime, const char *job, const char *path,
                         mv_sitting sitting) {
    mv_folder *folder = g_new(mv_folder, 1);
    *folder = (mv_folder){.runtime = runtime,
                          .job = g_strdup(job),
                          .path = g_strdup(path),
                          .resuming = sitting != MV_STARTING,
                          .amended = sitting == MV_AMENDING,
                          .lock = -1};
    return folder;
}

void mv_folder_free(mv_folder *folder) {
    if (!folder) {
        return;
    }
    if (folder->lock >= 0) {
        close(folder->lock);
    }
    g_free(folder->job);
    g_free(folder->path);
    g_free(folder);
}

bool mv_folder_claimed(const mv_folder *folder) {
    return folder->config != NULL;
}

bool mv_folder_resuming(const mv_folder *folder) {
    return folder->resuming;
}

bool mv_folder_ended(const mv_folder *folder) {
    return folder->ended;
}

bool mv_folder_amended(const mv_folder *folder) {
    return folder->amended;
}

const char *mv_folder_path(const mv_folder *folder) {
    return folder->path;
}

char *mv_folder_file(const mv_folder *folder, const char *name) {
    return g_build_filename(folder->path, name, NULL);
}

mv_status mv_folder_write(mv_folder *folder, const char *name, const GString *text,
                          mv_error *error) {
    g_autofree char *path = mv_folder_file(folder, name);
    return mv_file_write(path, text->str, text->len, false, error);
}

static mv_status fail_access(const mv_folder *folder, mv_error *error) {
    const bool full = errno == ENOSPC || errno == EDQUOT;
    return mv_fail(error, full ? MV_FAILED : MV_BAD_INPUT, "cannot write in %s: %s", folder->path,
                   g_strerror(errno));
}

static mv_status refuse_busy(const mv_folder *folder, mv_error *error) {
    return mv_fail(error, MV_BAD_INPUT, "%s is in use by another matevo process", folder->path);
}

/* A file is locked, and not the folder, because NFS locks only what is open for writing. A new job
 * must be the one to make that file. */
static mv_status lock(mv_folder *folder, const char *place, mv_error *error) {
    g_autofree char *path = g_build_filename(place, ".lock", NULL);
    folder->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | (folder->resuming ? 0 : O_EXCL), 0666);
    if (folder->lock < 0) {
        return errno == EEXIST ? refuse_busy(folder, error) : fail_access(folder, error);
    }
    if (flock(folder->lock, LOCK_EX | LOCK_NB) == 0) {
        return MV_OK;
    }
    if (errno == EWOULDBLOCK) {
        return refuse_busy(folder, error);
    }
    return mv_fail(error, MV_FAILED, "cannot lock %s: %s", path, g_strerror(errno));
}

static mv_status write_config(const mv_config *config, const char *place, bool *changed,
                              mv_error *error) {
    g_autofree char *path = g_build_filename(place, "config.yaml", NULL);
    g_autofree char *text = mv_config_to_yaml(config), *old = NULL;
    *changed = !g_file_get_contents(path, &old, NULL, NULL) || strcmp(old, text) != 0;
    return *changed ? mv_file_write(path, text, strlen(text), false, error) : MV_OK;
}

static mv_status reopen(mv_folder *folder, const mv_config *config, mv_error *error) {
    MV_TRY(lock(folder, folder->path, error));
    MV_TRY(mv_folder_compare(folder, config, "", error));
    folder->ended = mv_result_is_final(folder->path);
    bool changed = false;
    MV_TRY(write_config(config, folder->path, &changed, error));
    folder->amended &= changed;
    return mv_manifest_settle(folder, error);
}

static void unfurnish(const char *place) {
    static const char *const names[] = {"manifest.json", "config.yaml", ".lock"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(place, names[i], NULL);
        g_unlink(path);
    }
}

/* The manifest comes last, as it is what makes a run folder. A failure leaves the place empty. */
static mv_status furnish(mv_folder *folder, const mv_config *config, const char *place,
                         mv_error *error) {
    mv_status status = lock(folder, place, error);
    if (status == MV_OK) {
        status = write_config(config, place, &(bool){0}, error);
    }
    if (status == MV_OK) {
        status = mv_manifest_write(folder, config, place, error);
    }
    if (status != MV_OK && folder->lock >= 0) {
        unfurnish(place);
    }
    return status;
}

static mv_status refuse_taken(const mv_folder *folder, mv_error *error) {
    g_autofree char *manifest = mv_folder_file(folder, "manifest.json");
    g_autofree char *quoted = mv_shell_word(folder->path);
    if (g_file_test(manifest, G_FILE_TEST_EXISTS)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s already holds a run, and is never overwritten; choose another --out, or "
                       "continue it with: matevo resume %s",
                       folder->path, quoted);
    }
    return mv_fail(error, MV_BAD_INPUT, "%s already exists and is not an empty folder",
                   folder->path);
}

static mv_status occupy(mv_folder *folder, const mv_config *config, mv_error *error) {
    g_autoptr(GDir) entries = g_dir_open(folder->path, 0, NULL);
    if (!entries || g_dir_read_name(entries)) {
        return refuse_taken(folder, error);
    }
    return furnish(folder, config, folder->path, error);
}

/* Renames the draft. With `numbered`, a name that is taken gets -2, -3 and so on. */
static mv_status publish(mv_folder *folder, const char *draft, bool numbered, mv_error *error) {
    g_autofree char *wanted = g_strdup(folder->path);
    for (uint32_t number = 2; g_rename(draft, folder->path) != 0; number++) {
        if (errno != ENOTEMPTY && errno != EEXIST) {
            return fail_access(folder, error);
        }
        if (!numbered) {
            return refuse_taken(folder, error);
        }
        g_free(folder->path);
        folder->path = g_strdup_printf("%s-%u", wanted, number);
    }
    return MV_OK;
}

/* The folder is furnished under another name, so that it can be resumed as soon as it exists. */
static mv_status create(mv_folder *folder, const mv_config *config, bool numbered,
                        mv_error *error) {
    g_autofree char *absolute = g_canonicalize_filename(folder->path, NULL);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autofree char *draft = g_build_filename(parent, ".matevo-XXXXXX", NULL);
    if (g_mkdir_with_parents(parent, 0777) != 0 || !g_mkdtemp_full(draft, 0777)) {
        return fail_access(folder, error);
    }
    mv_status status = furnish(folder, config, draft, error);
    if (status == MV_OK) {
        status = publish(folder, draft, numbered, error);
    }
    if (status != MV_OK) {
        unfurnish(draft);
        g_rmdir(draft);
    }
    return status;
}

static char *default_path(const mv_config *config) {
    g_autofree char *ascii = g_str_to_ascii(mv_config_get(config, "name")->text, "C");
    g_strcanon(ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '_');
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    return g_strdup_printf("runs/%.*s-%s", LONGEST_STEM, ascii, time);
}

mv_status mv_folder_claim(mv_folder *folder, const mv_config *config, mv_error *error) {
    if (folder->resuming) {
        MV_TRY(reopen(folder, config, error));
    } else if (!folder->path) {
        folder->path = default_path(config);
        MV_TRY(create(folder, config, true, error));
    } else if (!*folder->path) {
        return mv_fail(error, MV_BAD_INPUT, "the name of the output folder is empty");
    } else if (g_file_test(folder->path, G_FILE_TEST_EXISTS)) {
        MV_TRY(occupy(folder, config, error));
    } else {
        MV_TRY(create(folder, config, false, error));
    }
    mv_runtime_announce_folder(folder->runtime, folder->path);
    folder->config = config;
    folder->claimed_at = folder->saved_at = g_get_monotonic_time();
    folder->checkpoint_seconds = mv_config_get(config, "checkpoint.seconds")->real;
    return MV_OK;
}
