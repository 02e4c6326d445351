#include "core/cli/command.h"
#include <matevo/job.h>

static mv_status run(const mv_invocation *call, mv_error *error) {
    return mv_job_start(call->runtime, "run", call->config, call->out, error);
}

const mv_command mv_command_run = {
    .name = "run",
    .usage = "CONFIG",
    .help = "Runs an experiment, into a new folder under ./runs unless --out names one.",
    .example = "matevo run configs/xor.yaml --set task.gate=nand --out runs/nand",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_CONFIG | MV_TAKES_OUT | MV_STOPS_SAFELY,
    .run = run,
};
