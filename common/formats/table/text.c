#include "common/formats/table/text.h"

#include <csv.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { CHUNK = 1 << 16, LARGEST_FILE_GIB = 16 };

static const char byte_order_mark[] = "\xEF\xBB\xBF";
static const char no_break_space[] = "\xC2\xA0";

struct mv_lines {
    const char *path;
    FILE *file;
    GString *line;
    uint32_t number;
    bool after_return;
    size_t next, filled;
    char chunk[CHUNK + 1];
};

mv_status mv_lines_open(const char *path, mv_lines **lines, mv_error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return mv_fail(error, MV_BAD_INPUT, "%s: cannot open it: %s", path, g_strerror(errno));
    }
    struct stat info;
    if (fstat(fileno(file), &info) == 0 && info.st_size > (off_t)LARGEST_FILE_GIB << 30) {
        fclose(file);
        return mv_fail(error, MV_BAD_INPUT, "%s: larger than the limit of %d GiB", path,
                       LARGEST_FILE_GIB);
    }
    *lines = g_new0(mv_lines, 1);
    (*lines)->path = path;
    (*lines)->file = file;
    (*lines)->line = g_string_new(NULL);
    return MV_OK;
}

void mv_lines_free(mv_lines *lines) {
    if (lines) {
        fclose(lines->file);
        g_string_free(lines->line, TRUE);
        g_free(lines);
    }
}

static mv_status refill(mv_lines *lines, mv_error *error) {
    lines->next = 0;
    lines->filled = fread(lines->chunk, 1, CHUNK, lines->file);
    lines->chunk[lines->filled] = '\0';
    if (ferror(lines->file)) {
        return mv_fail(error, MV_BAD_INPUT, "%s: cannot read it: %s", lines->path,
                       g_strerror(errno));
    }
    if (strlen(lines->chunk) < lines->filled) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: not UTF-8 text (it holds zero bytes, as UTF-16 and workbooks do); "
                       "save it as \"CSV UTF-8\"",
                       lines->path);
    }
    return MV_OK;
}

/* Moves the chunk's text up to the next line ending into the line; true if there was one. */
static bool take_from_chunk(mv_lines *lines) {
    lines->next += lines->after_return && lines->chunk[lines->next] == '\n';
    const char *start = lines->chunk + lines->next;
    const size_t length = strcspn(start, "\r\n");
    const bool ended = start[length] != '\0';
    g_string_append_len(lines->line, start, (gssize)length);
    lines->after_return = start[length] == '\r';
    lines->next += length + ended;
    return ended;
}

mv_status mv_lines_next(mv_lines *lines, mv_line *line, mv_error *error) {
    if (lines->number == UINT32_MAX) {
        return mv_fail(error, MV_BAD_INPUT, "%s: more than the limit of %u lines", lines->path,
                       UINT32_MAX);
    }
    *line = (mv_line){.number = ++lines->number};
    g_string_truncate(lines->line, 0);
    while (!line->ended) {
        if (lines->next == lines->filled) {
            MV_TRY(refill(lines, error));
        }
        if (lines->filled == 0) {
            break;
        }
        line->ended = take_from_chunk(lines);
        if (lines->line->len > MV_LONGEST_ROW) {
            return mv_fail(error, MV_BAD_INPUT, "%s:%u: the line is longer than the limit of 1 MiB",
                           lines->path, line->number);
        }
    }
    if (line->number == 1 && g_str_has_prefix(lines->line->str, byte_order_mark)) {
        g_string_erase(lines->line, 0, sizeof byte_order_mark - 1);
    }
    line->length = lines->line->len;
    line->text = line->ended || line->length > 0 ? lines->line->str : NULL;
    return MV_OK;
}

struct mv_cells {
    struct csv_parser parser;
    GString *text;  /* the cells, each followed by a zero byte */
    GArray *starts; /* of size_t */
    GString *spaced;
    size_t row_length;
    bool open;
};

mv_cells *mv_cells_new(void) {
    mv_cells *cells = g_new0(mv_cells, 1);
    csv_init(&cells->parser, 0);
    cells->text = g_string_new(NULL);
    cells->starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    cells->spaced = g_string_new(NULL);
    return cells;
}

void mv_cells_free(mv_cells *cells) {
    if (cells) {
        csv_free(&cells->parser);
        g_string_free(cells->text, TRUE);
        g_array_unref(cells->starts);
        g_string_free(cells->spaced, TRUE);
        g_free(cells);
    }
}

/* The bytes of the blank that `text` starts or ends with, or 0. */
static size_t blank_size(const char *text, size_t length, bool at_end) {
    const size_t wide = sizeof no_break_space - 1;
    if (length > 0 && g_ascii_isspace(text[at_end ? length - 1 : 0])) {
        return 1;
    }
    return length >= wide && memcmp(text + (at_end ? length - wide : 0), no_break_space, wide) == 0
               ? wide
               : 0;
}

static void take_cell(void *data, size_t length, void *context) {
    mv_cells *cells = context;
    const char *text = data ? data : "";
    if (!data && csv_get_delim(&cells->parser) == ' ') {
        return;
    }
    for (size_t blank; (blank = blank_size(text, length, false)) > 0; length -= blank) {
        text += blank;
    }
    for (size_t blank; (blank = blank_size(text, length, true)) > 0;) {
        length -= blank;
    }
    const size_t start = cells->text->len;
    g_array_append_val(cells->starts, start);
    g_string_append_len(cells->text, text, (gssize)length);
    g_string_append_c(cells->text, '\0');
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((mv_cells *)context)->open = false;
}

static mv_split feed(mv_cells *cells, const char *text, unsigned char strictness) {
    struct csv_parser *parser = &cells->parser;
    if (csv_get_delim(parser) == ' ' && strchr(text, '\t')) {
        text = g_strdelimit(g_string_assign(cells->spaced, text)->str, "\t", ' ');
    }
    const size_t length = strlen(text);
    cells->row_length += length + 1;
    cells->open = true;
    csv_set_opts(parser, CSV_REPALL_NL | CSV_EMPTY_IS_NULL | strictness);
    if (cells->row_length > MV_LONGEST_ROW + 1 ||
        csv_parse(parser, text, length, take_cell, end_row, cells) != length ||
        csv_parse(parser, "\n", 1, take_cell, end_row, cells) != 1) {
        return MV_SPLIT_BROKEN;
    }
    return cells->open ? MV_SPLIT_OPEN : MV_SPLIT_WHOLE;
}

mv_split mv_cells_split(mv_cells *cells, char separator, const char *text) {
    if (cells->open) {
        csv_fini(&cells->parser, NULL, NULL, NULL);
    }
    csv_set_delim(&cells->parser, (unsigned char)separator);
    g_string_truncate(cells->text, 0);
    g_array_set_size(cells->starts, 0);
    cells->row_length = 0;
    return feed(cells, text, 0);
}

/* Strict, or one stray quote would swallow every row up to the next. */
mv_split mv_cells_continue(mv_cells *cells, const char *text) {
    return feed(cells, text, CSV_STRICT);
}

size_t mv_cells_count(const mv_cells *cells) {
    return cells->starts->len;
}

size_t mv_cells_filled(const mv_cells *cells) {
    size_t count = cells->starts->len;
    while (count > 0 && !*mv_cells_at(cells, count - 1)) {
        count--;
    }
    return count;
}

const char *mv_cells_at(const mv_cells *cells, size_t index) {
    return index < cells->starts->len
               ? cells->text->str + g_array_index(cells->starts, size_t, index)
               : "";
}

char **mv_cells_copy(const mv_cells *cells) {
    char **copy = g_new0(char *, cells->starts->len + 1);
    for (size_t i = 0; i < cells->starts->len; i++) {
        copy[i] = g_strdup(mv_cells_at(cells, i));
    }
    return copy;
}
