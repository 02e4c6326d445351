#include "core/report/subject.h"

#include "core/config/yaml.h"
#include "core/plugin/runtime.h"

char *mv_subject_file(const mv_subject *subject, const char *name) {
    return g_build_filename(subject->folder, name, NULL);
}

static bool has_file(const mv_subject *subject, const char *name) {
    g_autofree char *path = mv_subject_file(subject, name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

mv_status mv_subject_open(mv_runtime *runtime, const char *folder, mv_subject **subject,
                          mv_error *error) {
    g_autoptr(mv_subject) self = g_new(mv_subject, 1);
    *self = (mv_subject){.runtime = runtime, .folder = g_strdup(folder), .tree = mv_tree_new()};
    MV_TRY(mv_folder_read_job(folder, &self->job, error));
    if (has_file(self, "progress.json") || has_file(self, "result.json")) {
        MV_TRY(mv_folder_read_result(folder, &self->result, error));
    } else {
        self->result = json_object();
    }
    g_autofree char *path = mv_subject_file(self, "config.yaml");
    if (mv_yaml_load(self->tree, path, NULL, &self->config, error) != MV_OK) {
        self->config = NULL;
    }
    *subject = g_steal_pointer(&self);
    return MV_OK;
}

void mv_subject_free(mv_subject *subject) {
    if (subject) {
        mv_tree_free(subject->tree);
        json_decref(subject->result);
        g_free(subject->folder);
        g_free(subject->job);
        g_free(subject);
    }
}

const char *mv_subject_setting(const mv_subject *subject, const char *dotted) {
    const mv_value *value = mv_tree_find(subject->config, dotted);
    return value && value->text ? value->text : "";
}

size_t mv_count_begun(const json_t *list) {
    size_t count = json_array_size(list);
    while (count > 1 && mv_size_at(json_array_get(list, count - 1), "evaluations") == 0) {
        count--;
    }
    return count;
}

void mv_subject_scan(const mv_subject *subject, mv_page *page, const char *name,
                     const char *const *columns, mv_table_visitor *visit, void *context) {
    g_autofree char *path = mv_subject_file(subject, name);
    mv_error error;
    if (has_file(subject, name) &&
        mv_table_scan_log(path, columns, visit, context, &error) != MV_OK) {
        mv_warn(subject->runtime, "the report leaves some data out: %s", error.message);
        mv_page_footnote(page, "Some data are left out. %s", error.message);
    }
}
