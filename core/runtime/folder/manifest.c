#include "core/runtime/folder/folder_private.h"

#include "common/system/file.h"

enum { MANIFEST_FORMAT = 2 };

mv_status mv_manifest_read(const char *folder, json_t **manifest, mv_error *error) {
    g_autofree char *path = g_build_filename(folder, "manifest.json", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return mv_fail(error, MV_BAD_INPUT, "%s: %s", folder,
                       g_file_test(folder, G_FILE_TEST_EXISTS)
                           ? "not a run folder, since it has no manifest.json"
                           : "no such folder");
    }
    return mv_json_read(path, MANIFEST_FORMAT, manifest, error);
}

mv_status mv_folder_read_job(const char *path, char **job, mv_error *error) {
    g_autoptr(json_t) manifest = NULL;
    MV_TRY(mv_manifest_read(path, &manifest, error));
    *job = g_strdup(json_string_value(json_object_get(manifest, "job")));
    return *job ? MV_OK : mv_fail(error, MV_BAD_INPUT, "%s/manifest.json: it names no job", path);
}

int64_t mv_folder_format(const char *path) {
    g_autoptr(json_t) manifest = NULL;
    mv_error ignored;
    return mv_manifest_read(path, &manifest, &ignored) == MV_OK
               ? json_integer_value(json_object_get(manifest, "format"))
               : 0;
}

char *mv_folder_place(const char *path) {
    g_autofree char *inside = g_build_filename(path, "manifest.json", NULL);
    g_autofree char *absolute = mv_file_absolute(inside);
    return g_path_get_dirname(absolute);
}

mv_status mv_manifest_settle(const mv_folder *folder, mv_error *error) {
    g_autoptr(json_t) manifest = NULL;
    MV_TRY(mv_manifest_read(folder->path, &manifest, error));
    g_autofree char *place = mv_folder_place(folder->path);
    if (strcmp(mv_text_at(manifest, "folder"), place) == 0) {
        return MV_OK;
    }
    json_object_set_new(manifest, "folder", mv_json_text(place));
    g_autofree char *path = mv_folder_file(folder, "manifest.json");
    g_autofree char *text = json_dumps(manifest, JSON_INDENT(2));
    return mv_file_write(path, text, strlen(text), true, error);
}

mv_status mv_manifest_write(const mv_folder *folder, const mv_config *config, const char *place,
                            mv_error *error) {
    g_autoptr(GHashTable) identity = mv_config_identity(folder->runtime, config);
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(identity), (GCompareFunc)strcmp);
    json_t *entries = json_object();
    for (const GList *key = keys; key; key = key->next) {
        json_object_set_new(entries, key->data,
                            json_string(g_hash_table_lookup(identity, key->data)));
    }
    g_autofree char *absolute = strcmp(place, folder->path) == 0 /* or else a draft beside it */
                                    ? mv_folder_place(place)
                                    : mv_file_absolute(folder->path);
    g_autoptr(json_t) manifest =
        json_pack("{si ss so so}", "format", MANIFEST_FORMAT, "job", folder->job, "folder",
                  mv_json_text(absolute), "identity", entries);
    g_autofree char *path = g_build_filename(place, "manifest.json", NULL);
    return mv_json_write(path, manifest, error);
}

static mv_status refuse_change(const mv_folder *folder, const mv_config *config, const char *key,
                               const char *was, const char *now, mv_error *error) {
    const mv_value *value = mv_config_get(config, key);
    value = value && value->count == 1 ? value->items[0] : value;
    if (strstr(was, MV_IDENTITY_OF_FILE)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s (%s) has changed since the run in %s began; restore it, or start a new "
                       "run",
                       value && value->text ? value->text : "a file", key, folder->path);
    }
    return mv_fail(error, MV_BAD_INPUT,
                   "%s: %s was %.200s and is now %.200s; that is another experiment, so start a "
                   "new run for it",
                   folder->path, key, was, now ? now : "different");
}

/* A plugin counts by its file's name, so that it may move with the folder. */
static bool is_same(const char *was, const char *now) {
    return now && (strcmp(was, now) == 0 || (*was == '/' && *now == '/' &&
                                             strcmp(strrchr(was, '/'), strrchr(now, '/')) == 0));
}

/* Only the recorded keys count, so that a later release may add options. */
mv_status mv_folder_compare(const mv_folder *folder, const mv_config *config, const char *prefix,
                            mv_error *error) {
    g_autoptr(json_t) manifest = NULL;
    MV_TRY(mv_manifest_read(folder->path, &manifest, error));
    g_autoptr(GHashTable) identity = mv_config_identity(folder->runtime, config);
    const char *key;
    json_t *entry;
    json_object_foreach(json_object_get(manifest, "identity"), key, entry) {
        const char *was = json_string_value(entry), *now = g_hash_table_lookup(identity, key);
        const mv_value *value = mv_config_get(config, key);
        const bool may_change = !now && value && mv_tree_marked(value, MV_MARK_RESUMABLE);
        if (was && g_str_has_prefix(key, prefix) && !may_change && !is_same(was, now)) {
            return refuse_change(folder, config, key, was, now, error);
        }
    }
    return MV_OK;
}
