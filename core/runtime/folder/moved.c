/* Finds a run's inputs again after its folder, or the project around it, has moved. */
#include "core/runtime/folder/folder_private.h"

#include "common/system/file.h"

/* `digests` is an entry of the manifest's identity. One of a folder or a plugin holds no digest. */
static bool is_input(const char *path, const char *digests) {
    g_autofree char *digest = NULL;
    mv_error ignored;
    if (!strstr(digests, MV_IDENTITY_OF_FILE)) {
        return g_file_test(path, G_FILE_TEST_EXISTS);
    }
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return g_file_test(path, G_FILE_TEST_EXISTS) && strstr(digests, MV_IDENTITY_UNREAD);
    }
    return mv_file_digest(path, &digest, &ignored) == MV_OK && strstr(digests, digest);
}

static void climb(char **folder) {
    g_autofree char *child = *folder;
    *folder = g_path_get_dirname(child);
}

/* What lies to `here` as `path` did to `origin`. */
static char *counterpart(const char *origin, const char *here, const char *path) {
    g_autofree char *old = g_strdup(origin), *new = g_strdup(here);
    for (; strlen(old) > 1; climb(&old), climb(&new)) {
        if (g_str_has_prefix(path, old) && strchr("/", path[strlen(old)])) {
            return g_build_filename(new, path + strlen(old), NULL);
        }
    }
    return g_strdup(path);
}

/* Tries each end of `path`, the longest first, in each folder from `here` up. */
static char *search_upwards(const char *here, const char *path, const char *digests,
                            GFileTest kind) {
    for (const char *end = path; end && end[1]; end = strchr(end + 1, '/')) {
        for (g_autofree char *folder = g_strdup(here); strlen(folder) > 1; climb(&folder)) {
            g_autofree char *candidate = g_build_filename(folder, end, NULL);
            if (g_file_test(candidate, kind) && strcmp(candidate, here) != 0 &&
                is_input(candidate, digests)) {
                return g_steal_pointer(&candidate);
            }
        }
    }
    return NULL;
}

char *mv_folder_find_input(const char *folder, const char *key, const char *path, bool checked) {
    g_autoptr(json_t) manifest = NULL;
    mv_error ignored;
    if (*path != '/' || mv_manifest_read(folder, &manifest, &ignored) != MV_OK) {
        return NULL;
    }
    const char *entry = json_string_value(json_object_get(mv_json_at(manifest, "identity"), key));
    const char *digests = entry ? entry : "", *origin = mv_text_at(manifest, "folder");
    g_autofree char *here = mv_folder_place(folder);
    if (strcmp(origin, here) == 0 ? g_file_test(path, G_FILE_TEST_EXISTS)
                                  : is_input(path, digests)) {
        return NULL;
    }
    g_autofree char *moved = *origin == '/' ? counterpart(origin, here, path) : NULL;
    if (moved && is_input(moved, digests)) {
        return g_steal_pointer(&moved);
    }
    const bool by_name = checked || strstr(digests, MV_IDENTITY_OF_FILE);
    char *found = by_name ? search_upwards(here, path, digests, G_FILE_TEST_IS_REGULAR) : NULL;
    found = by_name && !found ? search_upwards(here, path, digests, G_FILE_TEST_IS_DIR) : found;
    /* A file that has changed is better refused as that than as missing. */
    return found || g_file_test(path, G_FILE_TEST_EXISTS) || !moved ||
                   !g_file_test(moved, G_FILE_TEST_EXISTS)
               ? found
               : g_steal_pointer(&moved);
}
