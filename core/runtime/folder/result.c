#include "core/runtime/folder/folder_private.h"
#include <glib/gstdio.h>
#include <matevo/job.h>

enum { RESULT_FORMAT = 1 };

const char *mv_stop_reason_of(mv_status status) {
    return status == MV_STOPPED ? "interrupted" : "failed";
}

bool mv_stop_reason_is_early(const char *reason) {
    return !*reason || strcmp(reason, mv_stop_reason_of(MV_STOPPED)) == 0 ||
           strcmp(reason, mv_stop_reason_of(MV_FAILED)) == 0;
}

mv_status mv_folder_write_result(mv_folder *folder, const char *stop_reason, json_t *result,
                                 mv_error *error) {
    const mv_value *root = mv_config_root(folder->config);
    /* The seed is text because many JSON readers round integers past 53 bits. */
    g_autofree char *seed =
        g_strdup_printf("%" G_GUINT64_FORMAT, (uint64_t)mv_get_int(root, "seed"));
    g_autoptr(json_t) whole = json_pack(
        "{si ss ss ss ss? sf s{ss si}}", "format", RESULT_FORMAT, "job", folder->job, "name",
        mv_get_text(root, "name"), "seed", seed, "stop_reason", stop_reason, "seconds",
        mv_folder_seconds(folder), "versions", "matevo", MV_VERSION, "abi", MV_ABI_VERSION);
    json_object_update_missing(whole, result);
    json_object_update(result, whole);

    g_autofree char *progress = mv_folder_file(folder, "progress.json");
    g_autofree char *final = mv_folder_file(folder, "result.json");
    MV_TRY(mv_json_write(stop_reason ? final : progress, whole, error));
    if (stop_reason) {
        g_unlink(progress);
    }
    return MV_OK;
}

mv_status mv_folder_read_result(const char *path, json_t **result, mv_error *error) {
    g_autofree char *progress = g_build_filename(path, "progress.json", NULL);
    g_autofree char *final = g_build_filename(path, "result.json", NULL);
    if (mv_json_read(progress, RESULT_FORMAT, result, error) == MV_OK) {
        return MV_OK;
    }
    return mv_json_read(final, RESULT_FORMAT, result, error);
}

mv_status mv_job_result(const char *folder, char **json, mv_error *error) {
    g_autofree char *job = NULL;
    g_autoptr(json_t) result = NULL;
    MV_TRY(mv_folder_read_job(folder, &job, error));
    MV_TRY(mv_folder_read_result(folder, &result, error));
    *json = json_dumps(result, 0);
    return *json ? MV_OK : mv_fail_memory(error);
}

bool mv_result_is_final(const char *path) {
    g_autoptr(json_t) result = NULL;
    if (mv_folder_read_result(path, &result, &(mv_error){0}) != MV_OK) {
        return false;
    }
    return !mv_stop_reason_is_early(mv_text_at(result, "stop_reason"));
}
