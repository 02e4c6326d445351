#include "core/cli/command.h"
#include <matevo/bench.h>

static mv_status serve(const mv_invocation *call, mv_error *error) {
    return mv_instrument_serve(call->runtime, call->config, call->out, error);
}

const mv_command mv_command_instrument = {
    .name = "instrument",
    .usage = "CONFIG",
    .help = "Serves a model as a SCPI instrument on this machine, and logs every voltage.",
    .example = "matevo instrument configs/xor-simulated.yaml --set instrument.noise_std=0.3",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_CONFIG | MV_TAKES_OUT | MV_STOPS_SAFELY,
    .run = serve,
};
