#include "common/system/file.h"
#include "common/system/text.h"
#include "core/cli/command.h"
#include "core/cli/reference/schema.h"
#include "core/cli/scaffold.h"

#define SCHEMA_FILE "matevo.schema.json"

static char *config_path(const mv_invocation *call) {
    const char *name = call->count ? call->arguments[0] : "";
    g_autofree char *path = g_build_filename(call->out ? call->out : "", name, NULL);
    const bool folder =
        !*name || g_str_has_suffix(name, "/") || g_file_test(path, G_FILE_TEST_IS_DIR);
    return g_build_filename(path, folder ? "experiment.yaml" : NULL, NULL);
}

static mv_status init(const mv_invocation *call, mv_error *error) {
    g_autofree char *path = config_path(call);
    const mv_blank blanks[] = {{"@SCHEMA@", SCHEMA_FILE}, {0}};
    MV_TRY(mv_scaffold_write("starter.yaml", blanks, path, error));

    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *schema_path = g_build_filename(folder, SCHEMA_FILE, NULL);
    if (!g_file_test(schema_path, G_FILE_TEST_EXISTS)) {
        g_autofree char *schema = mv_schema_text(call->runtime);
        MV_TRY(mv_file_write(schema_path, schema, strlen(schema), false, error));
    }
    g_autofree char *quoted = mv_shell_word(path);
    printf("Wrote %s; " SCHEMA_FILE " beside it gives editors completion.\n"
           "  Edit it, then:  matevo run %s\n",
           path, quoted);
    return MV_OK;
}

const mv_command mv_command_init = {
    .name = "init",
    .usage = "[FILE]",
    .help = "Writes a commented starter config, by default experiment.yaml.",
    .example = "matevo init gate.yaml && matevo run gate.yaml",
    .max_arguments = 1,
    .takes = MV_TAKES_OUT,
    .run = init,
};
