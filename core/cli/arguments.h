/* A subcommand's arguments, and the help that describes them. */
#ifndef MV_CLI_ARGUMENTS_H
#define MV_CLI_ARGUMENTS_H

#include "core/cli/command.h"

typedef struct mv_arguments {
    char **positional, **overrides;
    char *out;
    char *values[4];
    gboolean switches[4];
    gboolean quiet, help;
} mv_arguments;

/* `words` starts with the subcommand's name. Fills in all of `call` but the runtime and config;
 * `arguments` owns the strings. */
mv_status mv_arguments_parse(const mv_command *command, char *const *words, mv_arguments *arguments,
                             mv_invocation *call, mv_error *error);
void mv_arguments_clear(mv_arguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_arguments, mv_arguments_clear)

void mv_print_commands(FILE *stream);
void mv_print_command_help(const mv_command *command);

#endif
