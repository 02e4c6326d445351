#include "core/report/compare.h"

#include "core/report/kind.h"

enum { MOST_DRAWN = MV_DISTINCT_LINES, MOST_DIFFERENCES = 24, LONGEST_SETTING = 41 };

/* A table of text whose columns are known only once every row is in. */
typedef struct sheet {
    GPtrArray *titles; /* in the order of their first use */
    GHashTable *known;
    GPtrArray *rows; /* each maps a title to its text */
} sheet;

static sheet sheet_start(void) {
    return (sheet){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref)};
}

static void sheet_clear(sheet *self) {
    g_ptr_array_unref(self->rows);
    g_hash_table_unref(self->known);
    g_ptr_array_unref(self->titles);
}

static void sheet_add_row(sheet *self) {
    g_ptr_array_add(self->rows, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free));
}

/* Sets a cell of the last row. */
static void sheet_set(sheet *self, const char *title, const char *text) {
    char *kept = g_hash_table_lookup(self->known, title);
    if (!kept) {
        kept = g_strdup(title);
        g_ptr_array_add(self->titles, kept);
        g_hash_table_add(self->known, kept);
    }
    g_hash_table_insert(self->rows->pdata[self->rows->len - 1], kept, g_strdup(text));
}

static const char *sheet_get(const sheet *self, size_t row, const char *title) {
    const char *text = g_hash_table_lookup(self->rows->pdata[row], title);
    return text ? text : "–";
}

static bool sheet_varies(const sheet *self, const char *title) {
    for (size_t row = 1; row < self->rows->len; row++) {
        if (strcmp(sheet_get(self, row, title), sheet_get(self, 0, title)) != 0) {
            return true;
        }
    }
    return false;
}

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

static void add_settings(sheet *settings, const char *prefix, const mv_value *map) {
    for (size_t i = 0; map && map->type == MV_MAP && i < map->count; i++) {
        const mv_value *entry = map->items[i];
        g_autofree char *key = g_strconcat(prefix, *prefix ? "." : "", entry->key, NULL);
        if (entry->type == MV_MAP) {
            add_settings(settings, key, entry);
        } else {
            g_autoptr(GString) text = g_string_new(NULL);
            append_flow(text, entry);
            sheet_set(settings, key, text->str);
        }
    }
}

static void add_outcome(sheet *outcomes, const mv_verdict *verdict) {
    sheet_set(outcomes, "Verdict", verdict->headline.text);
    for (size_t i = 0; i < verdict->tile_count; i++) {
        sheet_set(outcomes, verdict->tiles[i].label, verdict->tiles[i].value.text);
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
    sheet outcomes, settings;
    size_t moods[MV_UNFINISHED + 1];
} comparison;

static void show_sheet(mv_page *page, const comparison *self, const sheet *cells,
                       const GPtrArray *titles) {
    mv_page_column(page, "Folder");
    for (size_t i = 0; i < titles->len; i++) {
        mv_page_column(page, titles->pdata[i]);
    }
    for (size_t row = 0; row < self->count; row++) {
        mv_page_row(page, self->folders[row] + self->shared);
        for (size_t i = 0; i < titles->len; i++) {
            const char *text = sheet_get(cells, row, titles->pdata[i]);
            mv_page_cell(page, mv_say_shortened(text, LONGEST_SETTING).text);
        }
    }
}

static void show_differences(mv_page *page, const comparison *self) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; i < self->settings.titles->len; i++) {
        if (sheet_varies(&self->settings, self->settings.titles->pdata[i])) {
            g_ptr_array_add(keys, self->settings.titles->pdata[i]);
        }
    }
    mv_page_section(page, "Where the configs differ");
    if (keys->len == 0) {
        mv_page_note(page, "The configs are the same.");
        return;
    }
    if (keys->len > MOST_DIFFERENCES) {
        mv_page_note(page, "The first %d of %u keys that differ.", MOST_DIFFERENCES, keys->len);
        g_ptr_array_set_size(keys, MOST_DIFFERENCES);
    }
    show_sheet(page, self, &self->settings, keys);
}

static void show_verdict(mv_page *page, const comparison *self) {
    static const char *const moods[] = {[MV_PLAIN] = "finished",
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
    mv_page_verdict(page, MV_PLAIN, headline->str,
                    self->count > MOST_DRAWN
                        ? mv_say("The charts show the first %d folders.", MOST_DRAWN).text
                        : "");
}

/* One folder is open at a time, so memory does not grow with their results. */
static mv_status add_folder(comparison *self, mv_runtime *runtime, size_t index,
                            mv_overlay *overlay, mv_error *error) {
    g_autoptr(mv_subject) subject = NULL;
    const mv_report_kind *kind;
    MV_TRY(mv_subject_open(runtime, self->folders[index], &subject, error));
    MV_TRY(mv_report_kind_of(subject, &kind, error));
    const mv_verdict verdict = mv_report_judge(kind, subject);
    self->moods[verdict.mood]++;
    sheet_add_row(&self->outcomes);
    add_outcome(&self->outcomes, &verdict);
    sheet_add_row(&self->settings);
    add_settings(&self->settings, "", subject->config);
    if (kind->compare && index < MOST_DRAWN) {
        overlay->index = index;
        overlay->legend = self->folders[index] + self->shared;
        kind->compare(subject, overlay);
    }
    return MV_OK;
}

mv_status mv_report_compare(mv_runtime *runtime, const char *const *folders, size_t count,
                            const char *out, mv_error *error) {
    comparison self = {folders, count, shared_folders(folders, count), sheet_start(), sheet_start(), {0}};
    g_autoptr(mv_page) page = mv_page_new("Comparison", mv_say("%zu folders", count).text);
    g_auto(mv_overlay) overlay = mv_overlay_start(page, MIN(count, MOST_DRAWN));
    mv_status status = MV_OK;
    for (size_t i = 0; i < count && status == MV_OK; i++) {
        status = add_folder(&self, runtime, i, &overlay, error);
    }
    if (status == MV_OK) {
        show_verdict(page, &self);
        show_sheet(page, &self, &self.outcomes, self.outcomes.titles);
        mv_page_section(page, "Side by side");
        mv_overlay_show(&overlay);
        show_differences(page, &self);
        status = mv_page_save(page, out, error);
    }
    sheet_clear(&self.outcomes);
    sheet_clear(&self.settings);
    return status;
}
