#include "core/cli/command.h"
#include <matevo/bench.h>

static mv_status validate(const mv_invocation *call, mv_error *error) {
    mv_config *on;
    MV_TRY(mv_config_load(call->runtime, call->flag_values[0], call->overrides, &on, error));
    const mv_status status =
        mv_job_validate(call->runtime, call->arguments[0], on, call->out, error);
    mv_config_free(on);
    return status;
}

const mv_command mv_command_validate = {
    .name = "validate",
    .usage = "DIR",
    .help = "Measures a run's result on another backend, and compares the two.",
    .example = "matevo validate runs/xor --on configs/xor-bench.yaml",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_SET | MV_TAKES_OUT | MV_STOPS_SAFELY,
    .flags = {{"on", "CONFIG", "The config whose model, backend and device to measure with", true}},
    .run = validate,
};
