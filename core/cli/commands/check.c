#include "core/cli/command.h"
#include <matevo/job.h>

static mv_status check(const mv_invocation *call, mv_error *error) {
    return mv_job_check(call->runtime, call->config, error);
}

const mv_command mv_command_check = {
    .name = "check",
    .usage = "CONFIG",
    .help = "Validates a config and prints it with its defaults; touches no instrument.",
    .example = "matevo check configs/xor.yaml --set optimizer=cmaes",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_CONFIG,
    .run = check,
};
