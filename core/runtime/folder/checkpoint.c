/* A checkpoint is a header, the job's own bytes, and the SHA-256 of both. */
#include "common/system/file.h"
#include "core/runtime/folder/folder_private.h"
#include "core/runtime/plugin/runtime.h"
#include <errno.h>
#include <glib/gstdio.h>

enum { CHECKPOINT_FORMAT = 1, DIGEST_SIZE = 32 };
#define MAGIC "MATEVOCP"

typedef struct header {
    char magic[sizeof MAGIC - 1];
    uint64_t format;
    double seconds;
} header;

double mv_folder_seconds(const mv_folder *folder) {
    return folder->earlier_seconds +
           (double)(g_get_monotonic_time() - folder->claimed_at) / G_USEC_PER_SEC;
}

bool mv_folder_checkpoint_due(const mv_folder *folder) {
    return (double)(g_get_monotonic_time() - folder->saved_at) >=
           folder->checkpoint_seconds * G_USEC_PER_SEC;
}

static void digest_of(const void *data, size_t size, uint8_t digest[DIGEST_SIZE]) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, data, (gssize)size);
    g_checksum_get_digest(checksum, digest, &(gsize){DIGEST_SIZE});
}

static GString *pack(const mv_folder *folder, GBytes *state) {
    const header head = {MAGIC, CHECKPOINT_FORMAT, mv_folder_seconds(folder)};
    GString *file = g_string_new_len((const char *)&head, sizeof head);
    g_string_append_len(file, g_bytes_get_data(state, NULL), (gssize)g_bytes_get_size(state));
    uint8_t digest[DIGEST_SIZE];
    digest_of(file->str, file->len, digest);
    return g_string_append_len(file, (const char *)digest, sizeof digest);
}

/* A checkpoint is of no use without these, but until there is one they can be made again. */
static mv_status sync_foundations(mv_folder *folder, mv_error *error) {
    static const char *const names[] = {"manifest.json", "config.yaml"};
    for (size_t i = 0; !folder->synced && i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = mv_folder_file(folder, names[i]);
        MV_TRY(mv_file_sync(path, error));
    }
    folder->synced = true;
    return MV_OK;
}

mv_status mv_folder_save(mv_folder *folder, GBytes *state, mv_error *error) {
    g_autoptr(GString) file = pack(folder, state);
    g_autofree char *fresh = mv_folder_file(folder, "checkpoint.new");
    g_autofree char *latest = mv_folder_file(folder, "checkpoint");
    g_autofree char *previous = mv_folder_file(folder, "checkpoint.previous");
    MV_TRY(mv_file_write(fresh, file->str, file->len, false, error));
    MV_TRY(mv_file_sync(fresh, error));
    MV_TRY(sync_foundations(folder, error));
    if ((g_rename(latest, previous) != 0 && errno != ENOENT) || g_rename(fresh, latest) != 0) {
        return mv_file_fail_writing(latest, error);
    }
    MV_TRY(mv_file_sync(folder->path, error));
    folder->saved_at = g_get_monotonic_time();
    return MV_OK;
}

static bool is_whole(GBytes *file) {
    size_t size;
    const uint8_t *data = g_bytes_get_data(file, &size);
    if (size < sizeof(header) + DIGEST_SIZE || memcmp(data, MAGIC, strlen(MAGIC)) != 0) {
        return false;
    }
    uint8_t digest[DIGEST_SIZE];
    digest_of(data, size - DIGEST_SIZE, digest);
    return memcmp(digest, data + size - DIGEST_SIZE, DIGEST_SIZE) == 0;
}

static mv_status unpack(mv_folder *folder, const char *path, GBytes *file,
                        mv_transfer_function *transfer, void *owner, mv_error *error) {
    header head;
    memcpy(&head, g_bytes_get_data(file, NULL), sizeof head);
    g_autoptr(GBytes) state = g_bytes_new_from_bytes(
        file, sizeof head, g_bytes_get_size(file) - sizeof head - DIGEST_SIZE);
    if (head.format > CHECKPOINT_FORMAT || !mv_state_load(state, transfer, owner)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s was written by a newer matevo, by another version of a plugin or for "
                       "another experiment",
                       path);
    }
    folder->earlier_seconds = head.seconds;
    return MV_OK;
}

mv_status mv_folder_restore(mv_folder *folder, mv_transfer_function *transfer, void *owner,
                            bool *restored, mv_error *error) {
    static const char *const names[] = {"checkpoint", "checkpoint.previous"};
    bool damaged = false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = mv_folder_file(folder, names[i]);
        g_autoptr(GBytes) file = NULL;
        if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
            continue;
        }
        MV_TRY(mv_file_read(path, SIZE_MAX, &file, error));
        if (is_whole(file)) {
            *restored = true;
            return unpack(folder, path, file, transfer, owner, error);
        }
        mv_warn(folder->runtime, "%s is damaged; falling back to the state before it", path);
        damaged = true;
        /* Set aside, or the next save would keep it in place of a good one. */
        g_autofree char *aside = g_strconcat(path, ".damaged", NULL);
        g_rename(path, aside);
    }
    if (damaged) {
        mv_warn(folder->runtime,
                "no whole checkpoint is left, so an unfinished job starts from its beginning");
    }
    return MV_OK;
}
