/* The report that sets several folders side by side. */
#ifndef MV_REPORT_COMPARE_H
#define MV_REPORT_COMPARE_H

#include <matevo/runtime.h>

mv_status mv_report_compare(mv_runtime *runtime, const char *const *folders, size_t count,
                            const char *out, mv_error *error);

#endif
