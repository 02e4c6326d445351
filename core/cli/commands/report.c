#include "core/cli/command.h"
#include <matevo/report.h>

static mv_status report(const mv_invocation *call, mv_error *error) {
    const char *usual = call->count == 1 ? call->arguments[0] : "comparison";
    const char *out = call->out ? call->out : usual;
    MV_TRY(mv_report_write_to(call->runtime, call->arguments, call->count, out, error));
    g_autofree char *page = g_build_filename(out, "report.html", NULL);
    puts(page);
    return MV_OK;
}

const mv_command mv_command_report = {
    .name = "report",
    .usage = "DIR...",
    .help = "Rewrites a folder's report.html, even mid-run, or compares several folders.",
    .example = "matevo report runs/xor runs/xor-2 --out comparison",
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .takes = MV_TAKES_OUT,
    .run = report,
};
