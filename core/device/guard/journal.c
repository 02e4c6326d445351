#include "core/device/guard/journal.h"

#include "core/device/guard/waveform.h"
#include "core/runtime/folder/folder.h"
#include <sqlite3.h>

enum { FORMAT = 1, BUSY_MILLISECONDS = 5000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

struct mv_journal {
    char *path;
    const mv_limits *limits;
    sqlite3 *database;
    sqlite3_stmt *add, *find, *note;
    uint64_t end; /* no row has this position or a later one */
};

static mv_status check(const mv_journal *journal, int result, mv_error *error) {
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) {
        return MV_OK;
    }
    return mv_fail(error, MV_FAILED, "%s: %s", journal->path, sqlite3_errmsg(journal->database));
}

static mv_status execute(mv_journal *journal, const char *sql, mv_error *error) {
    return check(journal, sqlite3_exec(journal->database, sql, NULL, NULL, NULL), error);
}

static mv_status prepare(mv_journal *journal, const char *sql, sqlite3_stmt **statement,
                         mv_error *error) {
    return check(journal, sqlite3_prepare_v2(journal->database, sql, -1, statement, NULL), error);
}

static mv_status ask_number(mv_journal *journal, const char *sql, uint64_t *number,
                            mv_error *error) {
    g_autoptr(sqlite3_stmt) statement = NULL;
    MV_TRY(prepare(journal, sql, &statement, error));
    MV_TRY(check(journal, sqlite3_step(statement), error));
    *number = (uint64_t)sqlite3_column_int64(statement, 0);
    return MV_OK;
}

static mv_status create_tables(mv_journal *journal, mv_error *error) {
    g_autoptr(GString) sql = g_string_new(
        "BEGIN; CREATE TABLE measurements (id INTEGER PRIMARY KEY, position INTEGER, time REAL");
    for (size_t i = 0; i < journal->limits->electrodes; i++) {
        g_string_append_printf(sql, ", volts_%zu REAL", i);
    }
    for (size_t i = 0; i < journal->limits->readouts; i++) {
        g_string_append_printf(sql, ", current_%zu REAL", i);
    }
    g_string_append_printf(sql,
                           ", samples TEXT); CREATE INDEX by_position ON measurements (position);"
                           "CREATE TABLE incidents (time REAL, message TEXT);"
                           "PRAGMA user_version = %d; COMMIT",
                           FORMAT);
    return execute(journal, sql->str, error);
}

static mv_status prepare_statements(mv_journal *journal, mv_error *error) {
    g_autoptr(GString) add = g_string_new("INSERT INTO measurements VALUES (NULL, ?, ?, ?");
    for (size_t i = 0; i < journal->limits->electrodes + journal->limits->readouts; i++) {
        g_string_append(add, ", ?");
    }
    MV_TRY(prepare(journal, g_string_append_c(add, ')')->str, &journal->add, error));
    MV_TRY(prepare(journal, "SELECT * FROM measurements WHERE position = ? ORDER BY id DESC",
                   &journal->find, error));
    return prepare(journal, "INSERT INTO incidents VALUES (?, ?)", &journal->note, error);
}

mv_status mv_journal_open(const char *path, const mv_limits *limits, mv_journal **journal,
                          mv_error *error) {
    g_autoptr(mv_journal) made = g_new0(mv_journal, 1);
    made->path = g_canonicalize_filename(path, NULL); /* or "file:x/y" would be read as a URI */
    made->limits = limits;
    MV_TRY(check(made, sqlite3_open(made->path, &made->database), error));
    sqlite3_busy_timeout(made->database, BUSY_MILLISECONDS);
    uint64_t format;
    MV_TRY(ask_number(made, "PRAGMA user_version", &format, error));
    if (format > FORMAT) {
        return mv_fail(error, MV_BAD_INPUT, "%s: written by a newer matevo", path);
    }
    /* A commit is then one write and no wait for the disk, and others may read meanwhile. */
    MV_TRY(execute(made, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL", error));
    MV_TRY(format == 0 ? create_tables(made, error) : MV_OK);
    MV_TRY(prepare_statements(made, error));
    MV_TRY(ask_number(made, "SELECT max(position) + 1 FROM measurements", &made->end, error));
    *journal = g_steal_pointer(&made);
    return MV_OK;
}

void mv_journal_close(mv_journal *journal) {
    if (!journal) {
        return;
    }
    sqlite3_finalize(journal->add);
    sqlite3_finalize(journal->find);
    if (journal->note) {
        sqlite3_finalize(journal->note);
        /* Leaves one file, which opens even in a folder that is read-only. */
        sqlite3_exec(journal->database, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(journal->database);
    g_free(journal->path);
    g_free(journal);
}

static double unix_time(void) {
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

mv_status mv_journal_add(mv_journal *journal, uint64_t position, const double *volts,
                         const double *readings, mv_error *error) {
    const mv_limits *limits = journal->limits;
    double mean[MV_MAX_READOUTS];
    mv_plateau_mean(readings, limits->plateau_length, limits->readouts, mean);

    sqlite3_stmt *add = journal->add;
    int column = 1;
    sqlite3_bind_int64(add, column++, (sqlite3_int64)position);
    sqlite3_bind_double(add, column++, unix_time());
    for (size_t i = 0; i < limits->electrodes; i++) {
        sqlite3_bind_double(add, column++, volts[i]);
    }
    for (size_t i = 0; i < limits->readouts; i++) {
        sqlite3_bind_double(add, column++, mean[i]);
    }
    if (limits->plateau_length > 1) {
        char *samples = mv_format_list(readings, limits->plateau_length * limits->readouts);
        sqlite3_bind_text(add, column, samples, -1, g_free);
    }
    const mv_status status = check(journal, sqlite3_step(add), error);
    sqlite3_reset(add);
    return status;
}

static bool parse_samples(const char *text, size_t count, double *readings) {
    g_autoptr(json_t) samples = text ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    if (json_array_size(samples) != count) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        readings[i] = json_number_value(json_array_get(samples, i));
    }
    return true;
}

static bool read_row(const mv_journal *journal, const double *volts, double *readings) {
    const mv_limits *limits = journal->limits;
    int column = 3; /* after id, position and time */
    for (size_t i = 0; i < limits->electrodes; i++) {
        if (sqlite3_column_double(journal->find, column++) != volts[i]) {
            return false;
        }
    }
    for (size_t i = 0; i < limits->readouts; i++) {
        readings[i] = sqlite3_column_double(journal->find, column++);
    }
    return limits->plateau_length == 1 ||
           parse_samples((const char *)sqlite3_column_text(journal->find, column),
                         limits->plateau_length * limits->readouts, readings);
}

bool mv_journal_find(mv_journal *journal, uint64_t position, const double *volts, double *readings,
                     double *time) {
    if (position >= journal->end) {
        return false;
    }
    sqlite3_bind_int64(journal->find, 1, (sqlite3_int64)position);
    bool found = false;
    while (!found && sqlite3_step(journal->find) == SQLITE_ROW) {
        found = read_row(journal, volts, readings);
        *time = found ? sqlite3_column_double(journal->find, 2) : *time;
    }
    sqlite3_reset(journal->find);
    return found;
}

void mv_journal_note(mv_journal *journal, const char *message) {
    sqlite3_bind_double(journal->note, 1, unix_time());
    sqlite3_bind_text(journal->note, 2, g_strdup(message), -1, g_free);
    sqlite3_step(journal->note);
    sqlite3_reset(journal->note);
}
