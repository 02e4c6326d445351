#include "core/cli/command.h"
#include <matevo/job.h>

static mv_status train(const mv_invocation *call, mv_error *error) {
    return mv_job_start(call->runtime, "train", call->config, call->out, error);
}

const mv_command mv_command_train = {
    .name = "train",
    .usage = "CONFIG",
    .help = "Fits a surrogate to readings, and reports its error in nA.",
    .example = "matevo train configs/hopping-surrogate.yaml --set train.epochs=10",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_CONFIG | MV_TAKES_OUT | MV_STOPS_SAFELY,
    .run = train,
};
