#include "core/cli/command.h"
#include <matevo/import.h>
#include <unistd.h>

/* The notes stay with the config as comments. If that goes to a file, they are also shown. */
static mv_status import(const mv_invocation *call, mv_error *error) {
    char *yaml, *notes;
    MV_TRY(
        mv_import_config(call->runtime, call->arguments[0], call->overrides, &yaml, &notes, error));
    g_auto(GStrv) lines = g_strsplit(notes, "\n", -1);
    printf("%s%s", yaml, *notes ? "\n" : "");
    for (char **line = lines; *line && **line; line++) {
        printf("# %s\n", *line);
        if (!isatty(STDOUT_FILENO)) {
            mv_log(mv_runtime_host(call->runtime), MV_NOTE, "%s", *line);
        }
    }
    mv_text_free(yaml);
    mv_text_free(notes);
    return MV_OK;
}

const mv_command mv_command_import = {
    .name = "import",
    .usage = "FILE",
    .help = "Prints a brains-py config as a matevo one, and lists what did not carry over.",
    .example = "matevo import ring.yaml --set model.file=training_data.pt > ring-matevo.yaml",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_SET,
    .run = import,
};
