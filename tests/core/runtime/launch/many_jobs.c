/* many_jobs [run|sweep CONFIG OUT | resume FOLDER OVERRIDE]...: several jobs in one launch, which
 * is far cheaper than a launch for each. RANK in a config's name stands for this rank's number.
 * Rank 0 prints each job's status and message as a line of JSON. */
#include "core/runtime/config/config.h"
#include "core/runtime/plugin/runtime.h"
#include <jansson.h>
#include <matevo/cluster.h>
#include <matevo/job.h>

static mv_status perform(char *const *words, mv_error *error) {
    g_autoptr(mv_runtime) runtime = mv_runtime_new(NULL);
    if (strcmp(words[0], "resume") == 0) {
        return mv_job_resume(runtime, words[1], (const char *[]){words[2], NULL}, error);
    }
    g_autoptr(GString) path = g_string_new(words[1]);
    g_autofree char *rank = g_strdup_printf("%zu", mv_launch_rank());
    g_string_replace(path, "RANK", rank, 0);
    g_autoptr(mv_config) config = NULL;
    MV_TRY(mv_config_load(runtime, path->str, NULL, &config, error));
    return mv_job_start(runtime, words[0], config, words[2], error);
}

int main(int count, char **words) {
    for (int i = 1; i + 2 < count; i += 3) {
        mv_error error;
        const mv_status status = perform(words + i, &error);
        if (mv_launch_rank() == 0) {
            json_t *line = json_pack("[is]", (int)status, status == MV_OK ? "" : error.message);
            json_dumpf(line, stdout, 0);
            putchar('\n');
            json_decref(line);
        } else if (status != MV_SERVED) {
            fprintf(stderr, "a worker ended job %d with status %d\n", i / 3, (int)status);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
