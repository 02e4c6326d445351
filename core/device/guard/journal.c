/* The file has a rollback journal: WAL needs shared memory, which a network file system lacks. A
 * commit then waits for the disk, so readings that come faster than that are committed together. */
#include "core/device/guard/journal.h"

#include "core/device/guard/pending.h"
#include "core/device/guard/waveform.h"
#include "core/runtime/folder/folder.h"
#include <sqlite3.h>

/* Commits take at most one part in COMMITTING_SHARE of the time. */
enum { FORMAT = 1, BUSY_MILLISECONDS = 20, COMMITTING_SHARE = 10 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

typedef struct incident {
    double time;
    char *message;
} incident;

struct mv_journal {
    char *path;
    const mv_limits *limits;
    mv_journal_wait *wait;
    void *context;
    sqlite3 *database;
    sqlite3_stmt *add, *find, *note;
    uint64_t end; /* no row of an earlier start has this position or a later one */
    uint64_t last_id;
    mv_pending *pending;
    GArray *incidents; /* not yet committed */
    int64_t commit_after;
    bool locked;
};

static mv_status check(mv_journal *journal, int result, mv_error *error) {
    journal->locked = result == SQLITE_BUSY;
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) {
        return MV_OK;
    }
    return mv_fail(error, MV_FAILED, "%s: %s", journal->path, sqlite3_errmsg(journal->database));
}

typedef mv_status operation(mv_journal *journal, void *argument, mv_error *error);

/* Holds no lock afterwards, so that it keeps nobody else out while it waits. */
static mv_status attempt(mv_journal *journal, operation *step, void *argument, mv_error *error) {
    const mv_status status = step(journal, argument, error);
    if (!sqlite3_get_autocommit(journal->database)) {
        sqlite3_exec(journal->database, "ROLLBACK", NULL, NULL, NULL);
    }
    return status;
}

static mv_status insist(mv_journal *journal, operation *step, void *argument, mv_error *error) {
    const int64_t began = g_get_monotonic_time();
    mv_status status;
    while ((status = attempt(journal, step, argument, error)) != MV_OK && journal->locked) {
        MV_TRY(journal->wait(journal->context,
                             (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC, error));
        g_usleep(BUSY_MILLISECONDS * 1000UL);
    }
    return status;
}

static mv_status execute(mv_journal *journal, const char *sql, mv_error *error) {
    return check(journal, sqlite3_exec(journal->database, sql, NULL, NULL, NULL), error);
}

static mv_status prepare(mv_journal *journal, const char *sql, sqlite3_stmt **statement,
                         mv_error *error) {
    sqlite3_finalize(*statement);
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
    g_autoptr(GString) add = g_string_new("INSERT OR IGNORE INTO measurements VALUES (?, ?, ?, ?");
    for (size_t i = 0; i < journal->limits->electrodes + journal->limits->readouts; i++) {
        g_string_append(add, ", ?");
    }
    MV_TRY(prepare(journal, g_string_append_c(add, ')')->str, &journal->add, error));
    MV_TRY(prepare(journal, "SELECT * FROM measurements WHERE position = ? ORDER BY id DESC",
                   &journal->find, error));
    return prepare(journal, "INSERT INTO incidents VALUES (?, ?)", &journal->note, error);
}

static mv_status run(mv_journal *journal, sqlite3_stmt *statement, mv_error *error) {
    const mv_status status = check(journal, sqlite3_step(statement), error);
    sqlite3_reset(statement);
    return status;
}

/* A job that was killed may have committed the row already. */
static mv_status insert(mv_journal *journal, const mv_pending_row *row, mv_error *error) {
    const mv_limits *limits = journal->limits;
    const double *readings = row->values + limits->electrodes;
    double mean[MV_MAX_READOUTS];
    mv_plateau_mean(readings, limits->plateau_length, limits->readouts, mean);

    sqlite3_stmt *add = journal->add;
    int column = 1;
    sqlite3_bind_int64(add, column++, (sqlite3_int64)row->id);
    sqlite3_bind_int64(add, column++, (sqlite3_int64)row->position);
    sqlite3_bind_double(add, column++, row->time);
    for (size_t i = 0; i < limits->electrodes; i++) {
        sqlite3_bind_double(add, column++, row->values[i]);
    }
    for (size_t i = 0; i < limits->readouts; i++) {
        sqlite3_bind_double(add, column++, mean[i]);
    }
    if (limits->plateau_length > 1) {
        char *samples = mv_format_list(readings, limits->plateau_length * limits->readouts);
        sqlite3_bind_text(add, column, samples, -1, g_free);
    }
    return run(journal, add, error);
}

static mv_status commit(mv_journal *journal, G_GNUC_UNUSED void *unused, mv_error *error) {
    if (mv_pending_count(journal->pending) + journal->incidents->len == 0) {
        return MV_OK;
    }
    MV_TRY(execute(journal, "BEGIN EXCLUSIVE", error));
    for (size_t i = 0; i < mv_pending_count(journal->pending); i++) {
        MV_TRY(insert(journal, mv_pending_at(journal->pending, i), error));
    }
    for (guint i = 0; i < journal->incidents->len; i++) {
        const incident *noted = &g_array_index(journal->incidents, incident, i);
        sqlite3_bind_double(journal->note, 1, noted->time);
        sqlite3_bind_text(journal->note, 2, g_strdup(noted->message), -1, g_free);
        MV_TRY(run(journal, journal->note, error));
    }
    MV_TRY(execute(journal, "COMMIT", error));
    g_array_set_size(journal->incidents, 0);
    return mv_pending_empty(journal->pending, error);
}

static mv_status take_up(mv_journal *journal, G_GNUC_UNUSED void *unused, mv_error *error) {
    uint64_t format;
    MV_TRY(ask_number(journal, "PRAGMA user_version", &format, error));
    if (format > FORMAT) {
        return mv_fail(error, MV_BAD_INPUT, "%s: written by a newer matevo", journal->path);
    }
    MV_TRY(execute(journal, "PRAGMA journal_mode = DELETE", error));
    MV_TRY(format == 0 ? create_tables(journal, error) : MV_OK);
    MV_TRY(prepare_statements(journal, error));
    MV_TRY(commit(journal, NULL, error));
    MV_TRY(ask_number(journal, "SELECT max(id) FROM measurements", &journal->last_id, error));
    return ask_number(journal, "SELECT max(position) + 1 FROM measurements", &journal->end, error);
}

static void clear_incident(void *noted) {
    g_free(((incident *)noted)->message);
}

mv_status mv_journal_open(const char *folder, const mv_limits *limits, mv_journal_wait *wait,
                          void *context, mv_journal **journal, mv_error *error) {
    g_autoptr(mv_journal) made = g_new(mv_journal, 1);
    *made = (mv_journal){.path = g_build_filename(folder, MV_JOURNAL_FILE, NULL),
                         .limits = limits,
                         .wait = wait,
                         .context = context,
                         .incidents = g_array_new(FALSE, FALSE, sizeof(incident))};
    g_array_set_clear_func(made->incidents, clear_incident);
    MV_TRY(mv_pending_open(folder, limits, &made->pending, error));
    MV_TRY(check(made, sqlite3_open(made->path, &made->database), error));
    sqlite3_busy_timeout(made->database, BUSY_MILLISECONDS);
    MV_TRY(insist(made, take_up, NULL, error));
    *journal = g_steal_pointer(&made);
    return MV_OK;
}

void mv_journal_close(mv_journal *journal) {
    if (!journal) {
        return;
    }
    sqlite3_finalize(journal->add);
    sqlite3_finalize(journal->find);
    sqlite3_finalize(journal->note);
    sqlite3_close(journal->database);
    mv_pending_close(journal->pending);
    g_array_unref(journal->incidents);
    g_free(journal->path);
    g_free(journal);
}

static double unix_time(void) {
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

mv_status mv_journal_add(mv_journal *journal, uint64_t position, const double *volts,
                         const double *readings, mv_error *error) {
    const mv_pending_row head = {
        .id = ++journal->last_id, .position = position, .time = unix_time()};
    MV_TRY(mv_pending_add(journal->pending, &head, volts, readings, error));
    const int64_t began = g_get_monotonic_time();
    if (began < journal->commit_after) {
        return MV_OK;
    }
    const mv_status status = attempt(journal, commit, NULL, error);
    journal->commit_after =
        began + MIN(COMMITTING_SHARE * (g_get_monotonic_time() - began), G_USEC_PER_SEC);
    return journal->locked ? MV_OK : status;
}

void mv_journal_note(mv_journal *journal, const char *message) {
    const incident noted = {unix_time(), g_strdup(message)};
    g_array_append_val(journal->incidents, noted);
}

mv_status mv_journal_commit(mv_journal *journal, mv_error *error) {
    return insist(journal, commit, NULL, error);
}

bool mv_journal_is_locked(const mv_journal *journal) {
    return journal->locked;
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

typedef struct query {
    const double *volts;
    double *readings, *time;
} query;

static mv_status find(mv_journal *journal, void *argument, mv_error *error) {
    const query *wanted = argument;
    int result;
    while ((result = sqlite3_step(journal->find)) == SQLITE_ROW) {
        if (read_row(journal, wanted->volts, wanted->readings)) {
            *wanted->time = sqlite3_column_double(journal->find, 2);
            break;
        }
    }
    const mv_status status = check(journal, result, error);
    sqlite3_reset(journal->find);
    return status;
}

mv_status mv_journal_find(mv_journal *journal, uint64_t position, const double *volts,
                          double *readings, double *time, mv_error *error) {
    *time = NAN;
    if (position >= journal->end) {
        return MV_OK;
    }
    sqlite3_bind_int64(journal->find, 1, (sqlite3_int64)position);
    return insist(journal, find, &(query){volts, readings, time}, error);
}
