#include "core/report/compare.h"

#include "core/report/kind.h"
#include "core/report/text_table.h"

enum {
    MOST_DRAWN = MV_DISTINCT_LINES,
    MOST_COLUMNS = 5,
    MOST_DIFFERENCES = 40,
    LONGEST_SETTING = 41
};

static void append_flow(GString *text, const mv_value *value) {
    if (value->type != MV_LIST && value->type != MV_MAP) {
        g_string_append(text, value->text ? value->text : "");
        return;
    }
    g_string_append_c(text, '[');
    for (size_t i = 0; i < value->count; i++) {
        g_string_append(text, i > 0 ? ", " : "");
        append_flow(text, value->items[i]);
    }
    g_string_append_c(text, ']');
}

static void add_settings(mv_text_table *settings, const char *prefix, const mv_value *map) {
    for (size_t i = 0; map && map->type == MV_MAP && i < map->count; i++) {
        const mv_value *entry = map->items[i];
        g_autofree char *key = g_strconcat(prefix, *prefix ? "." : "", entry->key, NULL);
        if (entry->type == MV_MAP) {
            add_settings(settings, key, entry);
        } else {
            g_autoptr(GString) text = g_string_new(NULL);
            append_flow(text, entry);
            mv_text_table_set(settings, key, text->str);
        }
    }
}

static void add_outcome(mv_text_table *outcomes, const mv_overview *overview) {
    mv_text_table_set(outcomes, "Verdict", overview->headline.text);
    for (size_t i = 0; i < overview->tile_count; i++) {
        mv_text_table_set(outcomes, overview->tiles[i].label, overview->tiles[i].value.text);
    }
}

/* How many characters of leading folders all the paths share. */
static size_t shared_folders(const char *const *folders, size_t count) {
    size_t length = strlen(folders[0]);
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        while (same < length && folders[i][same] == folders[0][same] && folders[i][same + 1]) {
            same++;
        }
        length = same;
    }
    while (length > 0 && folders[0][length - 1] != '/') {
        length--;
    }
    return length;
}

typedef struct comparison {
    const char *const *folders;
    size_t count, shared;
    mv_text_table outcomes, settings;
    size_t moods[MV_UNFINISHED + 1];
} comparison;

/* Settings are compared whole, and only then shortened. */
static void show_cell(mv_page *page, const comparison *self, const mv_text_table *cells,
                      size_t folder, const char *title) {
    const char *text = mv_text_table_get(cells, folder, title);
    mv_page_cell(page,
                 cells == &self->settings ? mv_say_shortened(text, LONGEST_SETTING).text : text);
}

static void show_folders_across(mv_page *page, const comparison *self, const mv_text_table *cells,
                                const GPtrArray *titles) {
    mv_page_column(page, "Folder");
    for (size_t folder = 0; folder < self->count; folder++) {
        mv_page_column(page, self->folders[folder] + self->shared);
    }
    for (size_t i = 0; i < titles->len; i++) {
        mv_page_row(page, titles->pdata[i]);
        for (size_t folder = 0; folder < self->count; folder++) {
            show_cell(page, self, cells, folder, titles->pdata[i]);
        }
    }
}

static void show_folders_down(mv_page *page, const comparison *self, const mv_text_table *cells,
                              const GPtrArray *titles) {
    for (size_t first = 0; first < titles->len; first += MOST_COLUMNS) {
        const size_t end = MIN(first + MOST_COLUMNS, titles->len);
        mv_page_column(page, "Folder");
        for (size_t i = first; i < end; i++) {
            mv_page_column(page, titles->pdata[i]);
        }
        for (size_t folder = 0; folder < self->count; folder++) {
            bool filled = false;
            for (size_t i = first; i < end; i++) {
                filled = filled || mv_text_table_has(cells, folder, titles->pdata[i]);
            }
            if (!filled) {
                continue;
            }
            mv_page_row(page, self->folders[folder] + self->shared);
            for (size_t i = first; i < end; i++) {
                show_cell(page, self, cells, folder, titles->pdata[i]);
            }
        }
    }
}

/* In whichever way fits a printed page. */
static void show_table(mv_page *page, const comparison *self, const mv_text_table *cells,
                       const GPtrArray *titles) {
    (self->count <= MOST_COLUMNS ? show_folders_across : show_folders_down)(page, self, cells,
                                                                            titles);
}

static void show_differences(mv_page *page, const comparison *self) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; i < self->settings.titles->len; i++) {
        if (mv_text_table_varies(&self->settings, self->settings.titles->pdata[i])) {
            g_ptr_array_add(keys, self->settings.titles->pdata[i]);
        }
    }
    mv_page_section(page, "Where the configs differ");
    if (keys->len == 0) {
        mv_page_note(page, "The configs are the same.");
        return;
    }
    g_ptr_array_set_size(keys, (gint)mv_page_limit(page, keys->len, MOST_DIFFERENCES, "keys"));
    show_table(page, self, &self->settings, keys);
}

static void show_overview(mv_page *page, const comparison *self) {
    static const char *const moods[] = {[MV_PLAIN] = "finished with no goal",
                                        [MV_GOOD] = "succeeded",
                                        [MV_POOR] = "fell short",
                                        [MV_UNFINISHED] = "not finished"};
    g_autoptr(GString) headline = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(moods); i++) {
        if (self->moods[i] > 0) {
            g_string_append_printf(headline, "%s%zu %s", headline->len ? ", " : "", self->moods[i],
                                   moods[i]);
        }
    }
    mv_page_overview(page, MV_PLAIN, headline->str,
                     self->count > MOST_DRAWN
                         ? mv_say("The charts show the first %d folders.", MOST_DRAWN).text
                         : "");
}

/* One folder is open at a time, so memory does not grow with their results. */
static mv_status add_folder(comparison *self, mv_runtime *runtime, size_t index,
                            mv_overlay *overlay, mv_error *error) {
    g_autoptr(mv_saved_job) saved = NULL;
    MV_TRY(mv_saved_job_open(runtime, self->folders[index], &saved, error));
    const mv_report_kind *kind = mv_report_kind_of(saved);
    const mv_overview overview = mv_report_judge(kind, saved);
    self->moods[overview.mood]++;
    mv_text_table_add_row(&self->outcomes);
    add_outcome(&self->outcomes, &overview);
    mv_text_table_add_row(&self->settings);
    add_settings(&self->settings, "", saved->config);
    if (kind->compare && index < MOST_DRAWN) {
        overlay->index = index;
        overlay->legend = self->folders[index] + self->shared;
        kind->compare(saved, overlay);
    }
    return MV_OK;
}

mv_status mv_report_compare(mv_runtime *runtime, const char *const *folders, size_t count,
                            const char *out, mv_error *error) {
    comparison self = {folders,
                       count,
                       shared_folders(folders, count),
                       mv_text_table_start(),
                       mv_text_table_start(),
                       {0}};
    g_autoptr(mv_page) page = mv_page_new("Comparison", mv_say("%zu folders", count).text);
    g_auto(mv_overlay) overlay = mv_overlay_start(page, MIN(count, MOST_DRAWN));
    mv_status status = MV_OK;
    for (size_t i = 0; i < count && status == MV_OK; i++) {
        status = add_folder(&self, runtime, i, &overlay, error);
    }
    if (status == MV_OK) {
        show_overview(page, &self);
        show_table(page, &self, &self.outcomes, self.outcomes.titles);
        mv_page_section(page, "Side by side");
        mv_overlay_show(&overlay);
        show_differences(page, &self);
        status = mv_page_save(page, out, error);
    }
    mv_text_table_clear(&self.outcomes);
    mv_text_table_clear(&self.settings);
    return status;
}
