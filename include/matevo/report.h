/* Reports: one offline HTML page for a job's folder, with each figure also saved as SVG.
 *
 * A report only reads the folder's files. It takes no lock and never measures hardware, so the job
 * may still be going, or have been stopped or killed. */
#ifndef MATEVO_REPORT_H
#define MATEVO_REPORT_H

#include <matevo/runtime.h>

MV_BEGIN_DECLS

/* Replaces report.html and figures/ in `folder`. */
MV_API mv_status mv_report_write(mv_runtime *runtime, const char *folder, mv_error *error);

MV_END_DECLS

#endif
