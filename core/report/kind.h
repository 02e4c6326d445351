/* The kinds of report: one for each job, and for each goal of a run. */
#ifndef MV_REPORT_KIND_H
#define MV_REPORT_KIND_H

#include "core/report/overlay.h"
#include "core/report/overview.h"
#include "core/report/saved_job.h"

/* Every kind: KIND(x) stands for `const mv_report_kind mv_x_report`. A result gets the first whose
 * job and mode it has; a job with none gets a page of its numbers. */
#define MV_REPORT_KINDS(KIND)                                                                      \
    KIND(network)                                                                                  \
    KIND(validate_network)                                                                         \
    KIND(capacity)                                                                                 \
    KIND(inputs) KIND(ladder) KIND(target) KIND(sweep) KIND(sample) KIND(train) KIND(validate)

typedef struct mv_report_kind {
    const char *job, *mode, *title; /* `mode` is NULL for any */
    /* As if the job had finished; mv_report_judge adds that it has not. */
    void (*judge)(const mv_saved_job *saved, mv_overview *overview);
    void (*draw)(const mv_saved_job *saved, mv_page *page);
    void (*compare)(const mv_saved_job *saved, mv_overlay *overlay); /* may be NULL */
} mv_report_kind;

#define MV_DECLARE_REPORT(name) extern const mv_report_kind mv_##name##_report;
MV_REPORT_KINDS(MV_DECLARE_REPORT)

const mv_report_kind *mv_report_kind_of(const mv_saved_job *saved);

mv_overview mv_report_judge(const mv_report_kind *kind, const mv_saved_job *saved);

#endif
