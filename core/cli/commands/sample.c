#include "core/cli/command.h"
#include <matevo/job.h>

static mv_status sample(const mv_invocation *call, mv_error *error) {
    return mv_job_start(call->runtime, "sample", call->config, call->out, error);
}

const mv_command mv_command_sample = {
    .name = "sample",
    .usage = "CONFIG",
    .help = "Measures a device at many points, or along IV curves, to train a surrogate on.",
    .example = "matevo sample configs/hopping-surrogate.yaml --out runs/hopping-samples",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_CONFIG | MV_TAKES_OUT | MV_STOPS_SAFELY,
    .run = sample,
};
