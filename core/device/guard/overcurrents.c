#include "core/device/guard/overcurrents.h"

#include "common/system/text.h"
#include <errno.h>
#include <unistd.h>

struct mv_overcurrents {
    char *path;
    size_t electrodes;
    GHashTable *lines; /* a voltage has one spelling, so the lines stand for the points */
    FILE *file;
};

mv_status mv_overcurrents_open(const char *folder, size_t electrodes, mv_overcurrents **points,
                               mv_error *error) {
    mv_overcurrents *made = *points = g_new0(mv_overcurrents, 1);
    made->path = *folder ? g_build_filename(folder, "overcurrents.csv", NULL) : NULL;
    made->electrodes = electrodes;
    made->lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!made->path || !g_file_get_contents(made->path, &text, NULL, &cause)) {
        return !cause || g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT)
                   ? MV_OK
                   : mv_fail(error, MV_FAILED, "%s", cause->message);
    }
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++) {
        g_hash_table_add(made->lines, g_strdup(*line));
    }
    return MV_OK;
}

void mv_overcurrents_close(mv_overcurrents *points) {
    if (!points) {
        return;
    }
    if (points->file) {
        fdatasync(fileno(points->file));
        fclose(points->file);
    }
    g_hash_table_unref(points->lines);
    g_free(points->path);
    g_free(points);
}

static char *line_of(const mv_overcurrents *points, const double *volts) {
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < points->electrodes; i++) {
        g_string_append_printf(line, "%s%s", i ? "," : "", mv_format_real(volts[i] + 0.0).text);
    }
    return g_string_free(line, FALSE);
}

bool mv_overcurrents_hold(const mv_overcurrents *points, const double *volts) {
    g_autofree char *line = g_hash_table_size(points->lines) ? line_of(points, volts) : NULL;
    return line && g_hash_table_contains(points->lines, line);
}

mv_status mv_overcurrents_add(mv_overcurrents *points, const double *volts, mv_error *error) {
    const bool first = g_hash_table_size(points->lines) == 0;
    g_autofree char *line = line_of(points, volts);
    if (!g_hash_table_add(points->lines, g_strdup(line)) || !points->path) {
        return MV_OK;
    }
    FILE *file = points->file = points->file ? points->file : fopen(points->path, "ae");
    for (size_t i = 0; file && first && i < points->electrodes; i++) {
        fprintf(file, "volts_%zu%c", i, i + 1 < points->electrodes ? ',' : '\n');
    }
    if (!file || fprintf(file, "%s\n", line) < 0 || fflush(file) != 0) {
        return mv_fail(error, MV_FAILED, "cannot add %s to %s, so resuming would send it again: %s",
                       line, points->path, g_strerror(errno));
    }
    return MV_OK;
}
