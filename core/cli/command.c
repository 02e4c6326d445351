#include "core/cli/command.h"

#include <matevo/job.h>

extern const mv_command *const mv_written_commands[];

static mv_status start_job(const mv_invocation *call, mv_error *error) {
    return mv_job_start(call->runtime, call->name, call->config, call->out, error);
}

static gint by_name(gconstpointer a, gconstpointer b) {
    return strcmp((*(const mv_command *const *)a)->name, (*(const mv_command *const *)b)->name);
}

static void *list_commands(G_GNUC_UNUSED void *unused) {
    GPtrArray *all = g_ptr_array_new();
    for (const mv_command *const *command = mv_written_commands; *command; command++) {
        g_ptr_array_add(all, (void *)*command);
    }
    for (size_t i = 0; mv_job_listed(i); i++) {
        const mv_job_info *job = mv_job_listed(i);
        const mv_command command = {.name = job->name,
                                    .usage = "CONFIG",
                                    .help = job->help,
                                    .example = job->example,
                                    .min_arguments = 1,
                                    .max_arguments = 1,
                                    .takes = MV_TAKES_CONFIG | MV_TAKES_OUT | MV_STOPS_SAFELY,
                                    .run = start_job};
        g_ptr_array_add(all, g_memdup2(&command, sizeof command));
    }
    g_ptr_array_sort(all, by_name);
    g_ptr_array_add(all, NULL);
    return g_ptr_array_free(all, FALSE);
}

const mv_command *const *mv_commands(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, list_commands, NULL);
}
