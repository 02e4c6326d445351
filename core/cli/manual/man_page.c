/* The man page, with each command described as its --help does. */
#include "core/cli/command.h"
#include "core/cli/manual/pages.h"

static const char opening[] =
    ".TH MATEVO 1 \"\" \"matevo " MV_VERSION "\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "matevo \\- find the control voltages that make a device compute a chosen function\n"
    ".SH SYNOPSIS\n"
    ".B matevo\n.I COMMAND\n[ARGUMENTS] [FLAGS]\n"
    ".SH DESCRIPTION\n"
    "One YAML file describes an experiment: a device, simulated or real, a task, and how to search "
    "for the voltages.\n"
    "Units are volts, nanoamperes and seconds.\n"
    "Results go to standard output; progress and messages to standard error.\n"
    "To begin, run\n.BR \"matevo init\" .\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nFinished, whether or not the goal was met.\n"
    ".TP\n1\nFailed while running.\n"
    ".TP\n2\nBad usage or input.\n"
    ".TP\n128 + signal\nStopped;\n.B matevo resume\ncontinues.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B MATEVO_PLUGIN_PATH\n"
    "Folders, separated by colons, that are searched for plugins before the install's own.\n"
    ".TP\n.B MATEVO_LOCK_DIR\n"
    "The folder of the locks that keep two runs off one instrument.\n"
    ".TP\n.B OPENBLAS_CORETYPE\n"
    "The kernels that OpenBLAS uses. If it is unset, matevo names the widest that the processor "
    "can run.\n"
    ".SH FILES\n"
    "Under the install's prefix:\n"
    ".TP\n.I share/doc/matevo\nThe manual.\n"
    ".TP\n.I share/matevo\nExample configs and example code.\n"
    ".TP\n.I lib/matevo\nThe shipped plugins.\n";

MV_PRINTF(1, 2) static void print_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_vprintf(text, format, arguments);
    va_end(arguments);
    g_string_replace(text, "\\", "\\e", 0);
    g_string_replace(text, "-", "\\-", 0);
    g_string_replace(text, "'", "\\(aq", 0);
    g_string_replace(text, "\n", "\n\\&", 0);
    printf("\\&%s\n", text->str);
}

static void print_command(const mv_command *command) {
    puts(".SS");
    print_text("matevo %s %s", command->name, command->usage);
    print_text("%s", command->help);
    mv_flag flags[MV_MOST_FLAGS];
    const size_t count = mv_command_flags(command, flags);
    for (size_t i = 0; i < count; i++) {
        puts(".TP\n.B");
        print_text("--%s %s", flags[i].name, flags[i].value ? flags[i].value : "");
        print_text("%s%s", flags[i].help, flags[i].required ? " Required." : "");
    }
    puts(".TP\nExample:");
    print_text("%s", command->example);
}

void mv_print_man_page(void) {
    fputs(opening, stdout);
    for (const mv_command *const *command = mv_commands(); *command; command++) {
        print_command(*command);
    }
    fputs(closing, stdout);
}
