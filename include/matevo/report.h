/* Reports: one offline HTML page for a job's folder, with each figure also saved as SVG.
 *
 * A report only reads the folder's files. It takes no lock and never measures hardware, so the job
 * may still be going, or have been stopped or killed. */
#ifndef MATEVO_REPORT_H
#define MATEVO_REPORT_H

#include <matevo/runtime.h>

MV_BEGIN_DECLS

#define MV_MOST_COMPARED 1000

/* Replaces report.html in `folder`, and the figures of the last report in its figures/. */
MV_API mv_status mv_report_write(mv_runtime *runtime, const char *folder, mv_error *error);

/* The same into the folder `out`, which is made if need be. Several folders are compared. */
MV_API mv_status mv_report_write_to(mv_runtime *runtime, const char *const *folders, size_t count,
                                    const char *out, mv_error *error);

MV_END_DECLS

#endif
