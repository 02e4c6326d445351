#include "core/report/saved_job.h"

#include "core/runtime/config/yaml.h"
#include "core/runtime/plugin/runtime.h"

char *mv_saved_job_file(const mv_saved_job *saved, const char *name) {
    return g_build_filename(saved->folder, name, NULL);
}

static bool has_file(const mv_saved_job *saved, const char *name) {
    g_autofree char *path = mv_saved_job_file(saved, name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

mv_status mv_saved_job_open(mv_runtime *runtime, const char *folder, mv_saved_job **saved,
                            mv_error *error) {
    g_autoptr(mv_saved_job) self = g_new(mv_saved_job, 1);
    *self = (mv_saved_job){.runtime = runtime, .folder = g_strdup(folder), .tree = mv_tree_new()};
    MV_TRY(mv_folder_read_job(folder, &self->job, error));
    if (has_file(self, "progress.json") || has_file(self, "result.json")) {
        MV_TRY(mv_folder_read_result(folder, &self->result, error));
    } else {
        self->result = json_object();
    }
    g_autofree char *path = mv_saved_job_file(self, "config.yaml");
    if (mv_yaml_load(self->tree, path, NULL, &self->config, error) != MV_OK) {
        self->config = NULL;
    }
    *saved = g_steal_pointer(&self);
    return MV_OK;
}

void mv_saved_job_free(mv_saved_job *saved) {
    if (saved) {
        mv_tree_free(saved->tree);
        json_decref(saved->result);
        g_free(saved->folder);
        g_free(saved->job);
        g_free(saved);
    }
}

const char *mv_saved_job_setting(const mv_saved_job *saved, const char *dotted) {
    const mv_value *value = mv_tree_find(saved->config, dotted);
    return value && value->text ? value->text : "";
}

size_t mv_count_begun(const json_t *list) {
    size_t count = json_array_size(list);
    while (count > 1 && mv_size_at(json_array_get(list, count - 1), "evaluations") == 0) {
        count--;
    }
    return count;
}

void mv_saved_job_scan(const mv_saved_job *saved, mv_page *page, const char *name,
                       const char *const *columns, mv_table_visitor *visit, void *context) {
    g_autofree char *path = mv_saved_job_file(saved, name);
    mv_error error;
    if (has_file(saved, name) &&
        mv_table_scan_log(path, columns, visit, context, &error) != MV_OK) {
        mv_warn(saved->runtime, "the report leaves some data out: %s", error.message);
        mv_page_footnote(page, "Some data are left out. %s", error.message);
    }
}
