#include "common/system/file.h"
#include "core/report/compare.h"
#include "core/report/kind.h"
#include <matevo/report.h>

enum { LARGEST_CONFIG_SHOWN = 128 << 10, LARGEST_CONFIG = 64 << 20 };

static void show_fact(mv_page *page, const char *name, const char *value) {
    if (*value) {
        mv_page_row(page, name);
        mv_page_cell(page, value);
    }
}

static void show_provenance(const mv_subject *subject, mv_page *page) {
    const json_t *result = subject->result;
    g_autoptr(GString) versions = g_string_new(NULL);
    const char *part;
    json_t *version;
    json_object_foreach(json_object_get(result, "versions"), part, version) {
        g_string_append_printf(versions, "%s%s %s", versions->len ? ", " : "", part,
                               json_is_string(version)
                                   ? json_string_value(version)
                                   : mv_say_count(json_number_value(version)).text);
    }
    show_fact(page, "Seed", mv_text_at(result, "seed"));
    show_fact(page, "Stop reason", mv_text_at(result, "stop_reason"));
    show_fact(page, "Versions", versions->str);
}

static void show_config(const mv_subject *subject, mv_page *page) {
    g_autofree char *path = mv_subject_file(subject, "config.yaml");
    g_autoptr(GBytes) contents = NULL;
    mv_error error;
    if (mv_file_read(path, LARGEST_CONFIG, &contents, &error) != MV_OK) {
        mv_page_note(page, "The config is left out. %s", error.message);
    } else if (g_bytes_get_size(contents) > LARGEST_CONFIG_SHOWN) {
        mv_page_note(page, "The config is too long to show here; it is in config.yaml.");
    } else if (g_bytes_get_size(contents) > 0) {
        mv_page_listing(page, g_bytes_get_data(contents, NULL));
    }
}

static void mention(GString *line, const mv_subject *subject, const char *label, const char *key) {
    const char *value = mv_subject_setting(subject, key);
    if (*value) {
        g_string_append_printf(line, "%s%s", label, mv_say_file(value).text);
    }
}

/* A saved config has every section, so the result tells which of them the job used. */
static void mention_setup(GString *line, const mv_subject *subject) {
    const json_t *result = subject->result;
    if (mv_json_at(result, "criterion")) {
        mention(line, subject, " · task: ", "task.kind");
        mention(line, subject, ", ", "task.gate");
        mention(line, subject, ", ", "task.file");
    }
    if (json_is_true(mv_json_at(result, "device.hardware"))) {
        mention(line, subject, " · hardware: ", "backend.plugin");
    } else if (mv_json_at(result, "device")) {
        mention(line, subject, " · model: ", "model.plugin");
        mention(line, subject, ", ", "model.file");
    }
    if (mv_json_at(result, "mode")) {
        mention(line, subject, " · optimizer: ", "optimizer.plugin");
    }
}

static mv_page *open_page(const mv_report_kind *kind, const mv_subject *subject) {
    g_autofree char *absolute = g_canonicalize_filename(subject->folder, NULL);
    g_autofree char *folder = g_path_get_basename(absolute);
    g_autoptr(GString) subtitle = g_string_new(NULL);
    g_string_printf(subtitle, "%s in the folder %s", kind->title, folder);
    mention_setup(subtitle, subject);
    const char *name = mv_subject_setting(subject, "name");
    return mv_page_new(*name ? name : folder, subtitle->str);
}

static mv_status report_one(mv_runtime *runtime, const char *folder, const char *out,
                            mv_error *error) {
    g_autoptr(mv_subject) subject = NULL;
    const mv_report_kind *kind;
    MV_TRY(mv_subject_open(runtime, folder, &subject, error));
    MV_TRY(mv_report_kind_of(subject, &kind, error));
    g_autoptr(mv_page) page = open_page(kind, subject);
    const mv_verdict verdict = mv_report_judge(kind, subject);
    mv_page_verdict(page, verdict.mood, verdict.headline.text, verdict.detail);
    for (size_t i = 0; i < verdict.tile_count; i++) {
        mv_page_tile(page, verdict.tiles[i].label, verdict.tiles[i].value.text);
    }
    kind->draw(subject, page);
    mv_page_section(page, "Config, seed and versions");
    show_provenance(subject, page);
    show_config(subject, page);
    return mv_page_save(page, out, error);
}

mv_status mv_report_write(mv_runtime *runtime, const char *folder, mv_error *error) {
    return report_one(runtime, folder, folder, error);
}

/* A job's report must not be replaced by a page about anything else. */
static mv_status check_out(const char *const *folders, size_t count, const char *out,
                           mv_error *error) {
    g_autofree char *job = NULL;
    g_autofree char *real_out = realpath(out, NULL), *real_folder = realpath(folders[0], NULL);
    if (count == 1 && real_out && g_strcmp0(real_out, real_folder) == 0) {
        return MV_OK;
    }
    if (!*out || (real_out && !g_file_test(real_out, G_FILE_TEST_IS_DIR))) {
        return mv_fail(error, MV_BAD_INPUT, "'%s' is not a folder that a report can go in", out);
    }
    if (mv_folder_read_job(out, &job, error) == MV_OK) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s holds a job and its own report; choose another folder for this one",
                       out);
    }
    return MV_OK;
}

mv_status mv_report_write_to(mv_runtime *runtime, const char *const *folders, size_t count,
                             const char *out, mv_error *error) {
    if (count == 0 || count > MV_MOST_COMPARED) {
        return mv_fail(error, MV_BAD_INPUT, "a report takes from 1 to %d folders, not %zu",
                       MV_MOST_COMPARED, count);
    }
    MV_TRY(check_out(folders, count, out, error));
    return count == 1 ? report_one(runtime, folders[0], out, error)
                      : mv_report_compare(runtime, folders, count, out, error);
}
