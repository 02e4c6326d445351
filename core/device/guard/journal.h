/* measurements.sqlite: every reading of a job, each under its position in the job's sequence. */
#ifndef MV_GUARD_JOURNAL_H
#define MV_GUARD_JOURNAL_H

#include "core/device/guard/limits.h"

#define MV_JOURNAL_FILE "measurements.sqlite"

typedef struct mv_journal mv_journal;

/* Called again and again while another program has the file locked, with the seconds so far. Any
 * status but MV_OK gives up. */
typedef mv_status mv_journal_wait(void *context, double seconds, mv_error *error);

/* Makes the file, or opens that of a job that is being resumed. `limits` must outlive it. */
mv_status mv_journal_open(const char *folder, const mv_limits *limits, mv_journal_wait *wait,
                          void *context, mv_journal **journal, mv_error *error);
void mv_journal_close(mv_journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_journal, mv_journal_close)

/* `readings` is plateau_length x readouts. Once this returns, killing the process loses nothing.
 * Neither this nor a note of a fault calls `wait`. */
mv_status mv_journal_add(mv_journal *journal, uint64_t position, const double *volts,
                         const double *readings, mv_error *error);
void mv_journal_note(mv_journal *journal, const char *message);

/* Commits all that was added. */
mv_status mv_journal_commit(mv_journal *journal, mv_error *error);
/* Whether a lock kept out the last attempt to. */
bool mv_journal_is_locked(const mv_journal *journal);

/* Writes the readings that were taken at this position and these very voltages, and their time,
 * which is NaN if there are none. */
mv_status mv_journal_find(mv_journal *journal, uint64_t position, const double *volts,
                          double *readings, double *time, mv_error *error);

#endif
