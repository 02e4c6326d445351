#include "core/store/job.h"

const mv_job mv_run_job = {.name = "run"};
