#include "core/store/job.h"

static mv_status work(mv_runtime *runtime, mv_config *config, mv_folder *folder, mv_error *error) {
    (void)runtime, (void)config, (void)folder;
    return mv_fail(error, MV_FAILED, "this build cannot train");
}

static mv_status check(mv_runtime *runtime, mv_config *config, GString *notes, mv_error *error) {
    (void)notes;
    return work(runtime, config, NULL, error);
}

const mv_job mv_train_job = {.name = "train", .work = work, .check = check};
