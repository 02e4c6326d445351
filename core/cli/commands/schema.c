#include "core/cli/reference/schema.h"
#include "core/cli/command.h"

static mv_status schema(const mv_invocation *call, mv_error *error G_GNUC_UNUSED) {
    g_autofree char *text = mv_schema_text(call->runtime);
    fputs(text, stdout);
    return MV_OK;
}

const mv_command mv_command_schema = {
    .name = "schema",
    .usage = "",
    .help = "Prints a JSON Schema for configs, which gives editors completion.",
    .example = "matevo schema > matevo.schema.json",
    .run = schema,
};
