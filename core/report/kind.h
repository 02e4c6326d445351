/* The kinds of report: one for each job, and one for a run that seeks all labellings. */
#ifndef MV_REPORT_KIND_H
#define MV_REPORT_KIND_H

#include "core/report/overlay.h"
#include "core/report/overview.h"
#include "core/report/saved_job.h"

typedef struct mv_report_kind {
    const char *job, *title;
    /* As if the job had finished; mv_report_judge adds that it has not. */
    void (*judge)(const mv_saved_job *saved, mv_overview *overview);
    void (*draw)(const mv_saved_job *saved, mv_page *page);
    void (*compare)(const mv_saved_job *saved, mv_overlay *overlay); /* may be NULL */
} mv_report_kind;

extern const mv_report_kind mv_run_report, mv_capacity_report, mv_sweep_report, mv_sample_report,
    mv_train_report, mv_validate_report;

mv_status mv_report_kind_of(const mv_saved_job *saved, const mv_report_kind **kind,
                            mv_error *error);
mv_overview mv_report_judge(const mv_report_kind *kind, const mv_saved_job *saved);

#endif
