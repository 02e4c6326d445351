/* measurements.sqlite: every reading of a job, each under its position in the job's sequence. */
#ifndef MV_GUARD_JOURNAL_H
#define MV_GUARD_JOURNAL_H

#include "core/device/guard/limits.h"

typedef struct mv_journal mv_journal;

/* Makes the file, or opens that of a job that is being resumed. `limits` must outlive it. */
mv_status mv_journal_open(const char *path, const mv_limits *limits, mv_journal **journal,
                          mv_error *error);
void mv_journal_close(mv_journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_journal, mv_journal_close)

/* `readings` is plateau_length x readouts. Once this returns, killing the process loses nothing. */
mv_status mv_journal_add(mv_journal *journal, uint64_t position, const double *volts,
                         const double *readings, mv_error *error);

/* Writes the readings that were taken at this position and these very voltages, if any were. */
bool mv_journal_find(mv_journal *journal, uint64_t position, const double *volts, double *readings,
                     double *time);

/* Notes a fault, if it can. */
void mv_journal_note(mv_journal *journal, const char *message);

#endif
