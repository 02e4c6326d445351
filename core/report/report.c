#include "common/file.h"
#include <matevo/report.h>
#include <string.h>

mv_status mv_report_write(mv_runtime *runtime, const char *folder, mv_error *error) {
    static const char page[] = "<!doctype html><title>matevo</title><a href=result.json>result</a>";
    (void)runtime;
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    return mv_file_write(path, page, strlen(page), false, error);
}
