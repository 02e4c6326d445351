#include "core/cli/command.h"

#include <matevo/bench.h>

static mv_status predict(const mv_invocation *call, mv_error *error) {
    mv_config *on = NULL;
    char *csv = NULL;
    if (call->overrides && !call->flag_values[1]) {
        return mv_fail(error, MV_BAD_INPUT, "--set changes the config of --on, and there is none");
    }
    MV_TRY(call->flag_values[1]
               ? mv_config_load(call->runtime, call->flag_values[1], call->overrides, &on, error)
               : MV_OK);
    const mv_status status =
        mv_predict(call->runtime, call->arguments[0], call->flag_values[0], on, &csv, error);
    fputs(csv ? csv : "", stdout);
    mv_text_free(csv);
    mv_config_free(on);
    return status;
}

const mv_command mv_command_predict = {
    .name = "predict",
    .usage = "DIR",
    .help = "Applies a run's solution to new rows, and prints CSV with a column 'predicted'.",
    .example = "matevo predict runs/iris --data flowers.csv > species.csv",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_SET | MV_STOPS_SAFELY,
    .flags = {{"data", "FILE", "The rows: a table, .npy, .npz or IDX images", true},
              {"on", "CONFIG", "A config whose model, backend and device stand in for the run's"}},
    .run = predict,
};
