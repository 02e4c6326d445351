#include "core/cli/command.h"
#include <matevo/job.h>

static mv_status run(const mv_invocation *call, mv_error *error) {
    return mv_job_start(call->runtime, "sweep", call->config, call->out, error);
}

const mv_command mv_command_sweep = {
    .name = "sweep",
    .usage = "CONFIG",
    .help = "Maps fitness over a grid of control voltages, and finds those that tolerate drift.",
    .example = "matevo sweep configs/sweep.yaml --set sweep.steps=5 --out runs/coarse",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_CONFIG | MV_TAKES_OUT | MV_STOPS_SAFELY,
    .run = run,
};
