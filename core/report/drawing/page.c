#include "core/report/drawing/page.h"

#include "common/system/file.h"
#include "core/report/drawing/style.h"
#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

/* What was written last. Neighbours of one kind share an enclosing element. */
typedef enum block { LOOSE, TILES, FIGURES, COLUMNS, ROWS } block;

struct mv_page {
    GString *html, *footnotes;
    block open;
    char *pending_section;
    GHashTable *figures; /* file name to SVG text */
};

static void element(mv_page *page, const char *opening, const char *text, const char *closing) {
    g_string_append(page->html, opening);
    mv_append_escaped(page->html, text);
    g_string_append(page->html, closing);
}

static void leave(mv_page *page) {
    static const char *const closings[] = {[LOOSE] = "",
                                           [TILES] = "</dl>\n",
                                           [FIGURES] = "</div>\n",
                                           [COLUMNS] = "</table></div>\n",
                                           [ROWS] = "</table></div>\n"};
    g_string_append(page->html, closings[page->open]);
    page->open = LOOSE;
}

static void enter(mv_page *page, block kind) {
    static const char *const openings[] = {[LOOSE] = "",
                                           [TILES] = "<dl>\n",
                                           [FIGURES] = "<div class=figures>\n",
                                           [COLUMNS] = "<div class=table><table><thead><tr>",
                                           [ROWS] = "<div class=table><table>"};
    if (page->pending_section) {
        element(page, "<h2>", page->pending_section, "</h2>\n");
        g_clear_pointer(&page->pending_section, g_free);
    }
    if (page->open == COLUMNS && kind == ROWS) {
        g_string_append(page->html, "<tbody>");
    } else if (page->open != kind) {
        leave(page);
        g_string_append(page->html, openings[kind]);
    }
    page->open = kind;
}

mv_page *mv_page_new(const char *title, const char *subtitle) {
    mv_page *page = g_new0(mv_page, 1);
    page->footnotes = g_string_new(NULL);
    page->figures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    page->html =
        g_string_new("<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
                     "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
                     "<meta http-equiv=Content-Security-Policy "
                     "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n");
    element(page, "<title>", title, " · matevo</title>\n");
    g_string_append_printf(page->html, "<style>\n%s</style>\n", mv_page_style);
    element(page, "<header><h1>", title, "</h1>");
    element(page, "<p>", subtitle, "</p></header>\n");
    return page;
}

void mv_page_free(mv_page *page) {
    if (page) {
        g_string_free(page->html, TRUE);
        g_string_free(page->footnotes, TRUE);
        g_hash_table_unref(page->figures);
        g_free(page->pending_section);
        g_free(page);
    }
}

void mv_page_overview(mv_page *page, mv_mood mood, const char *headline, const char *detail) {
    static const char *const moods[] = {[MV_PLAIN] = "plain",
                                        [MV_GOOD] = "good",
                                        [MV_POOR] = "poor",
                                        [MV_UNFINISHED] = "unfinished"};
    enter(page, LOOSE);
    g_string_append_printf(page->html, "<div class=\"verdict %s\">", moods[mood]);
    element(page, "<b>", headline, "</b>");
    element(page, "<p>", detail, "</p></div>\n");
}

void mv_page_tile(mv_page *page, const char *label, const char *value) {
    enter(page, TILES);
    element(page, "<div><dt>", label, "</dt>");
    element(page, "<dd>", value, "</dd></div>\n");
}

static void end_section(mv_page *page) {
    if (page->footnotes->len > 0) {
        enter(page, LOOSE);
        g_string_append(page->html, page->footnotes->str);
        g_string_truncate(page->footnotes, 0);
    }
    leave(page);
}

void mv_page_section(mv_page *page, const char *title) {
    end_section(page);
    g_free(page->pending_section);
    page->pending_section = g_strdup(title);
}

static MV_PRINTF(2, 0) void append_note(GString *html, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_string_append(html, "<p class=note>");
    mv_append_escaped(html, text);
    g_string_append(html, "</p>\n");
}

void mv_page_note(mv_page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    enter(page, LOOSE);
    append_note(page->html, format, arguments);
    va_end(arguments);
}

void mv_page_footnote(mv_page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_note(page->footnotes, format, arguments);
    va_end(arguments);
}

size_t mv_page_limit(mv_page *page, size_t count, size_t most, const char *things) {
    if (count > most) {
        mv_page_footnote(page, "Only the first %zu of the %zu %s are shown.", most, count, things);
    }
    return MIN(count, most);
}

void mv_page_listing(mv_page *page, const char *text) {
    enter(page, LOOSE);
    element(page, "<pre>", text, "</pre>\n");
}

static void add_figure(mv_page *page, const GString *svg, const char *name, const char *title,
                       const char *caption, const char *remark) {
    enter(page, FIGURES);
    element(page, "<figure><h3>", title, "</h3>\n");
    g_string_append(page->html, svg->str);
    g_hash_table_insert(page->figures, g_strconcat(name, ".svg", NULL), g_strdup(svg->str));
    element(page, "<figcaption>", caption, remark);
    g_string_append_printf(page->html,
                           " <a href=\"figures/%s.svg\">SVG</a></figcaption></figure>\n", name);
}

void mv_page_figure(mv_page *page, mv_chart *chart, const char *name, const char *title,
                    const char *caption_format, ...) {
    if (mv_chart_is_empty(chart)) {
        return;
    }
    va_list arguments;
    va_start(arguments, caption_format);
    g_autofree char *caption = g_strdup_vprintf(caption_format, arguments);
    va_end(arguments);
    g_autoptr(GString) svg = g_string_new(NULL);
    mv_chart_draw(svg, chart, name, title);
    add_figure(page, svg, name, title, caption,
               mv_chart_is_sampled(chart) ? " A random sample of the points is shown." : "");
}

void mv_page_drawing(mv_page *page, const GString *body, int32_t height, const char *name,
                     const char *title, const char *caption) {
    g_autoptr(GString) svg = g_string_new(NULL);
    mv_figure_wrap(svg, body, height, name, title);
    add_figure(page, svg, name, title, caption, "");
}

void mv_page_column(mv_page *page, const char *title) {
    enter(page, COLUMNS);
    element(page, "<th scope=col>", title, "");
}

void mv_page_columns(mv_page *page, const char *const *titles) {
    for (; *titles; titles++) {
        mv_page_column(page, *titles);
    }
}

void mv_page_row(mv_page *page, const char *name) {
    enter(page, ROWS);
    element(page, "\n<tr><th scope=row>", name, "");
}

void mv_page_cell(mv_page *page, const char *text) {
    element(page, "<td>", text, "");
}

/* A figure names its own file, so a user's renamed copy is not taken for one. */
static bool is_own_figure(const char *path, const char *file) {
    enum { LARGEST_FIGURE = 2 << 20 };
    g_autoptr(GBytes) contents = NULL;
    mv_error ignored;
    if (!g_str_has_suffix(file, ".svg") || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        mv_file_read(path, LARGEST_FIGURE, &contents, &ignored) != MV_OK) {
        return false;
    }
    g_autofree char *name = g_strndup(file, strlen(file) - strlen(".svg"));
    return g_bytes_get_size(contents) > 0 &&
           g_str_has_prefix(g_bytes_get_data(contents, NULL), mv_chart_opening(name).text);
}

/* As an image, in which nothing that may have been put into the file can act. */
bool mv_page_keep_figure(mv_page *page, const char *folder, const char *name, const char *title) {
    g_autofree char *file = g_strconcat(name, ".svg", NULL),
                    *path = g_build_filename(folder, "figures", file, NULL);
    char *svg;
    if (!is_own_figure(path, file) || !g_file_get_contents(path, &svg, NULL, NULL)) {
        return false;
    }
    g_autofree char *encoded = g_base64_encode((const guchar *)svg, strlen(svg));
    g_hash_table_insert(page->figures, g_steal_pointer(&file), svg);
    enter(page, FIGURES);
    element(page, "<figure><h3>", title, "</h3>\n");
    element(page, "<img width=100% alt=\"", title, "\" src=\"data:image/svg+xml;base64,");
    g_string_append_printf(
        page->html, "%s\"><figcaption><a href=\"figures/%s.svg\">SVG</a></figcaption></figure>\n",
        encoded, name);
    return true;
}

static void remove_old_figures(const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *file; listing && (file = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, file, NULL);
        if (is_own_figure(path, file)) {
            g_unlink(path);
        }
    }
}

static mv_status save_file(const char *folder, const char *name, const char *text,
                           mv_error *error) {
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return mv_fail(error, MV_FAILED, "cannot make the folder %s: %s", folder,
                       g_strerror(errno));
    }
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return mv_file_write(path, text, strlen(text), false, error);
}

mv_status mv_page_save(mv_page *page, const char *folder, mv_error *error) {
    end_section(page);
    MV_TRY(save_file(folder, "report.html", page->html->str, error));
    g_autofree char *figure_folder = g_build_filename(folder, "figures", NULL);
    remove_old_figures(figure_folder);
    GHashTableIter figures;
    g_hash_table_iter_init(&figures, page->figures);
    for (void *name, *svg; g_hash_table_iter_next(&figures, &name, &svg);) {
        MV_TRY(save_file(figure_folder, name, svg, error));
    }
    return MV_OK;
}
