/* Readings from the journal of a run on hardware. */
#include "core/jobs/train/source.h"

#include <sqlite3.h>

enum { JOURNAL_VERSION = 1, BUSY_MILLISECONDS = 5000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static mv_status fail_reading(const mv_source *source, sqlite3 *journal, mv_error *error) {
    return mv_fail(error, MV_BAD_INPUT, "%s: cannot read it as a journal of measurements: %s",
                   source->path, sqlite3_errmsg(journal));
}

static mv_status check_version(const mv_source *source, sqlite3 *journal, mv_error *error) {
    g_autoptr(sqlite3_stmt) query = NULL;
    if (sqlite3_prepare_v2(journal, "PRAGMA user_version", -1, &query, NULL) != SQLITE_OK ||
        sqlite3_step(query) != SQLITE_ROW) {
        return fail_reading(source, journal, error);
    }
    const int version = sqlite3_column_int(query, 0);
    return version == JOURNAL_VERSION
               ? MV_OK
               : mv_fail(error, MV_BAD_INPUT,
                         "%s: an SQLite file, but no journal that this release reads: its "
                         "user_version is %d, not %d",
                         source->path, version, JOURNAL_VERSION);
}

/* Returns how many it added. */
static size_t pick_columns(sqlite3_stmt *query, const char *prefix, GArray *columns) {
    const size_t before = columns->len;
    for (int column = 0; column < sqlite3_column_count(query); column++) {
        if (g_str_has_prefix(sqlite3_column_name(query, column), prefix)) {
            g_array_append_val(columns, column);
        }
    }
    return columns->len - before;
}

static mv_status read_rows(mv_source *source, sqlite3 *journal, mv_error *error) {
    g_autoptr(sqlite3_stmt) query = NULL;
    if (sqlite3_prepare_v2(journal, "SELECT * FROM measurements ORDER BY id", -1, &query, NULL) !=
        SQLITE_OK) {
        return fail_reading(source, journal, error);
    }
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(int));
    const size_t electrodes = pick_columns(query, "volts_", columns);
    MV_TRY(mv_source_shape(source, electrodes, pick_columns(query, "current_", columns), error));
    int step;
    while ((step = sqlite3_step(query)) == SQLITE_ROW) {
        float *cells;
        MV_TRY(mv_source_extend(source, 1, &cells, error));
        for (size_t i = 0; i < columns->len; i++) {
            const int column = g_array_index(columns, int, i);
            const bool missing = sqlite3_column_type(query, column) == SQLITE_NULL;
            cells[i] = missing ? NAN : (float)sqlite3_column_double(query, column);
        }
    }
    return step == SQLITE_DONE ? MV_OK : fail_reading(source, journal, error);
}

mv_status mv_source_read_journal(mv_source *source, mv_error *error) {
    g_autoptr(sqlite3) journal = NULL;
    /* Only a writer can roll back the commit of a job that was killed. */
    if (sqlite3_open_v2(source->path, &journal, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK) {
        return fail_reading(source, journal, error);
    }
    sqlite3_busy_timeout(journal, BUSY_MILLISECONDS);
    /* A view could run for ever. */
    sqlite3_db_config(journal, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    MV_TRY(check_version(source, journal, error));
    return read_rows(source, journal, error);
}
