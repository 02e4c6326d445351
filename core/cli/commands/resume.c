#include "core/cli/command.h"
#include <matevo/job.h>

static mv_status resume(const mv_invocation *call, mv_error *error) {
    return mv_job_resume(call->runtime, call->arguments[0], call->overrides, error);
}

const mv_command mv_command_resume = {
    .name = "resume",
    .usage = "DIR",
    .help = "Continues any job that was stopped, or extends a finished one.",
    .example = "matevo resume runs/nand --set loop.max_iterations=500",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_SET | MV_STOPS_SAFELY,
    .run = resume,
};
