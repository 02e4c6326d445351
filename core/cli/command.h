/* A subcommand of the runner. commands/NAME.c defines `mv_command_NAME`; the build lists them.
 * Each job that needs only a config is a command too. */
#ifndef MV_CLI_COMMAND_H
#define MV_CLI_COMMAND_H

#include <glib.h>
#include <matevo/config.h>

typedef struct mv_invocation {
    const char *name; /* of the command */
    mv_runtime *runtime;
    const char *const *arguments; /* what is left after the flags; ends with NULL */
    size_t count;
    const char *const *overrides; /* --set; NULL or ends with NULL */
    const char *out;              /* --out, or NULL */
    const char *flag_values[4];   /* for the command's own flags; NULL if not given */
    mv_config *config;            /* if the command takes MV_TAKES_CONFIG */
} mv_invocation;

enum {
    MV_TAKES_SET = 1,
    MV_TAKES_CONFIG = 2 | MV_TAKES_SET, /* the first argument is a config, loaded for it */
    MV_TAKES_OUT = 4,
    MV_STOPS_SAFELY = 8 /* SIGINT, SIGTERM and SIGHUP request a stop in place of killing */
};

typedef struct mv_flag {
    const char *name;
    const char *value; /* its placeholder, such as "FILE"; NULL for a switch, whose value is "" */
    const char *help;
    bool required;
} mv_flag;

typedef struct mv_command {
    const char *name;
    const char *usage; /* the arguments, such as "CONFIG" */
    const char *help;  /* one line */
    const char *example;
    size_t min_arguments, max_arguments;
    uint32_t takes;
    mv_flag flags[4];
    mv_status (*run)(const mv_invocation *call, mv_error *error);
} mv_command;

enum { MV_MOST_FLAGS = 8 };

/* Writes the command's own flags, then the common ones that it takes; returns how many. */
size_t mv_command_flags(const mv_command *command, mv_flag flags[MV_MOST_FLAGS]);

/* Every command in alphabetical order, ending with NULL. */
const mv_command *const *mv_commands(void);

#endif
