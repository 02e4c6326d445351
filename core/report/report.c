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

static void show_provenance(const mv_saved_job *saved, mv_page *page) {
    const json_t *result = saved->result;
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

static void show_config(const mv_saved_job *saved, mv_page *page) {
    g_autofree char *path = mv_saved_job_file(saved, "config.yaml");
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

static void mention(GString *line, const mv_saved_job *saved, const char *label, const char *key) {
    const char *value = mv_saved_job_setting(saved, key);
    if (*value) {
        g_string_append_printf(line, "%s%s", label, mv_say_file(value).text);
    }
}

/* A saved config has every section, so the result tells which of them the job used. */
static void mention_setup(GString *line, const mv_saved_job *saved) {
    const json_t *result = saved->result;
    if (mv_json_at(result, "criterion")) {
        mention(line, saved, " · task: ", "task.kind");
        mention(line, saved, ", ", "task.gate");
        mention(line, saved, ", ", "task.file");
    }
    if (json_is_true(mv_json_at(result, "device.hardware"))) {
        mention(line, saved, " · hardware: ", "backend.plugin");
    } else if (mv_json_at(result, "device")) {
        mention(line, saved, " · model: ", "model.plugin");
        mention(line, saved, ", ", "model.file");
    }
    if (mv_json_at(result, "iterations")) {
        mention(line, saved, " · optimizer: ", "optimizer.plugin");
    }
}

static mv_page *open_page(const mv_report_kind *kind, const mv_saved_job *saved) {
    g_autofree char *absolute = g_canonicalize_filename(saved->folder, NULL);
    g_autofree char *folder = g_path_get_basename(absolute);
    g_autoptr(GString) subtitle = g_string_new(NULL);
    g_string_printf(subtitle, "%s in the folder %s", kind->title, folder);
    mention_setup(subtitle, saved);
    const char *name = mv_saved_job_setting(saved, "name");
    return mv_page_new(*name ? name : folder, subtitle->str);
}

static mv_status report_one(mv_runtime *runtime, const char *folder, const char *out,
                            mv_error *error) {
    g_autoptr(mv_saved_job) saved = NULL;
    MV_TRY(mv_saved_job_open(runtime, folder, &saved, error));
    const mv_report_kind *kind = mv_report_kind_of(saved);
    g_autoptr(mv_page) page = open_page(kind, saved);
    const mv_overview overview = mv_report_judge(kind, saved);
    mv_page_overview(page, overview.mood, overview.headline.text, overview.detail);
    for (size_t i = 0; i < overview.tile_count; i++) {
        mv_page_tile(page, overview.tiles[i].label, overview.tiles[i].value.text);
    }
    kind->draw(saved, page);
    MV_DRAW(twin, saved, page);
    mv_page_section(page, "Config, seed and versions");
    show_provenance(saved, page);
    show_config(saved, page);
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
