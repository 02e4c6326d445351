#include "core/cli/arguments.h"

static size_t own_flag_count(const mv_command *command) {
    size_t count = 0;
    while (count < G_N_ELEMENTS(command->flags) && command->flags[count].name) {
        count++;
    }
    return count;
}

size_t mv_command_flags(const mv_command *command, mv_flag flags[MV_MOST_FLAGS]) {
    size_t count = own_flag_count(command);
    memcpy(flags, command->flags, count * sizeof *flags);
    if (command->takes & MV_TAKES_OUT) {
        flags[count++] =
            (mv_flag){.name = "out", .value = "DIR", .help = "Where to write the files."};
    }
    if (command->takes & MV_TAKES_SET) {
        flags[count++] =
            (mv_flag){.name = "set",
                      .value = "KEY=VALUE",
                      .help = "Changes a key of the config, such as seed=2; repeatable."};
    }
    flags[count++] = (mv_flag){.name = "quiet", .help = "Shows no progress and no notes."};
    flags[count++] = (mv_flag){.name = "help", .help = "Shows this help."};
    return count;
}

/* Values are taken as file names, which GLib passes on byte for byte whatever the locale. */
static GOptionEntry entry_for(const mv_flag *flag, size_t index, bool own,
                              mv_arguments *arguments) {
    GOptionEntry entry = {.long_name = flag->name,
                          .arg = flag->value ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE};
    if (own) {
        entry.arg_data =
            flag->value ? (void *)&arguments->values[index] : (void *)&arguments->switches[index];
    } else if (strcmp(flag->name, "set") == 0) {
        entry.arg = G_OPTION_ARG_FILENAME_ARRAY;
        entry.arg_data = &arguments->overrides;
    } else if (strcmp(flag->name, "out") == 0) {
        entry.arg_data = &arguments->out;
    } else {
        entry.short_name = flag->name[0];
        entry.arg_data = strcmp(flag->name, "help") == 0 ? &arguments->help : &arguments->quiet;
    }
    return entry;
}

static mv_status fill_call(const mv_command *command, const mv_arguments *arguments,
                           mv_invocation *call, mv_error *error) {
    static const char *const none[] = {NULL};
    call->arguments = arguments->positional ? (const char *const *)arguments->positional : none;
    call->count = g_strv_length((char **)call->arguments);
    call->overrides = (const char *const *)arguments->overrides;
    call->out = arguments->out;
    if (call->count < command->min_arguments) {
        return mv_fail(error, MV_BAD_INPUT, "%s needs %s", command->name, command->usage);
    }
    if (call->count > command->max_arguments) {
        return mv_fail(error, MV_BAD_INPUT, "unexpected argument '%s'",
                       call->arguments[command->max_arguments]);
    }
    for (size_t i = 0; i < own_flag_count(command); i++) {
        const mv_flag *flag = &command->flags[i];
        call->flag_values[i] = arguments->switches[i] ? "" : arguments->values[i];
        if (flag->required && !call->flag_values[i]) {
            return mv_fail(error, MV_BAD_INPUT, "%s needs --%s %s", command->name, flag->name,
                           flag->value);
        }
    }
    return MV_OK;
}

mv_status mv_arguments_parse(const mv_command *command, char *const *words, mv_arguments *arguments,
                             mv_invocation *call, mv_error *error) {
    mv_flag flags[MV_MOST_FLAGS];
    GOptionEntry entries[MV_MOST_FLAGS + 2] = {0};
    const size_t count = mv_command_flags(command, flags);
    for (size_t i = 0; i < count; i++) {
        entries[i] = entry_for(&flags[i], i, i < own_flag_count(command), arguments);
    }
    entries[count] = (GOptionEntry){.long_name = G_OPTION_REMAINING,
                                    .arg = G_OPTION_ARG_FILENAME_ARRAY,
                                    .arg_data = &arguments->positional};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) copy = g_strdupv((char **)words);
    g_autoptr(GError) cause = NULL;
    const mv_status status = !g_option_context_parse_strv(context, &copy, &cause)
                                 ? mv_fail(error, MV_BAD_INPUT, "%s", cause->message)
                             : arguments->help ? MV_OK
                                               : fill_call(command, arguments, call, error);
    return status == MV_OK ? MV_OK
                           : mv_fail(error, status, "%s; see 'matevo %s --help'", error->message,
                                     command->name);
}

void mv_arguments_clear(mv_arguments *arguments) {
    g_strfreev(arguments->positional);
    g_strfreev(arguments->overrides);
    g_free(arguments->out);
    for (size_t i = 0; i < G_N_ELEMENTS(arguments->values); i++) {
        g_free(arguments->values[i]);
    }
}

void mv_print_commands(FILE *stream) {
    fputs("matevo finds the control voltages that make a device compute a chosen function.\n\n"
          "usage: matevo COMMAND [ARGUMENTS]\n\n",
          stream);
    for (const mv_command *const *command = mv_commands(); *command; command++) {
        fprintf(stream, "  %-11s %s\n", (*command)->name, (*command)->help);
    }
    fputs("\n'matevo COMMAND --help' shows a command's flags and an example.\n", stream);
}

void mv_print_command_help(const mv_command *command) {
    printf("usage: matevo %s %s%s[FLAGS]\n\n%s\n\n", command->name, command->usage,
           *command->usage ? " " : "", command->help);
    mv_flag flags[MV_MOST_FLAGS];
    const size_t count = mv_command_flags(command, flags);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *spelling = g_strjoin(" ", flags[i].name, flags[i].value, NULL);
        printf("  --%-16s %s%s\n", spelling, flags[i].help, flags[i].required ? " Required." : "");
    }
    printf("\nexample:\n  %s\n", command->example);
}
