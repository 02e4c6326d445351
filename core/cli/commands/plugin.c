#include "common/system/text.h"
#include "core/cli/command.h"
#include "core/cli/conformance/supervisor.h"
#include "core/cli/scaffold.h"

enum { TIMEOUT_FLAG, PYTHON_FLAG };

static const double default_timeout = 30;

/* The name goes into C, make and shell text as it is, so it may mean nothing in any of them. */
static mv_status check_name(const char *name, mv_error *error) {
    if (!g_regex_match_simple("\\A[A-Za-z][A-Za-z0-9_-]{0,63}\\z", name, G_REGEX_RAW, 0)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "'%s' cannot name a plugin: start with a letter, and use at most 64 of A-Z, "
                       "a-z, 0-9, '_' and '-'",
                       name);
    }
    return MV_OK;
}

static char *install_prefix(const mv_runtime *runtime) {
    return g_canonicalize_filename("../..", mv_runtime_plugin_folder(runtime));
}

static char *quote_for_make(const char *path) {
    g_autofree char *for_shell = g_shell_quote(path);
    GString *text = g_string_new(for_shell);
    g_string_replace(text, "$", "$$", 0);
    g_string_replace(text, "#", "\\#", 0);
    return g_string_free(text, FALSE);
}

static mv_status new_python_plugin(mv_kind kind, const char *name, const char *folder,
                                   mv_error *error) {
    if (kind != MV_CRITERION && kind != MV_MODEL) {
        return mv_fail(error, MV_BAD_INPUT,
                       "only a criterion or a model can be written in Python%s",
                       kind == MV_BACKEND ? "; for instruments, see matevo.serve" : "");
    }
    g_autofree char *template_file = g_strconcat(mv_kind_name(kind), ".py", NULL);
    g_autofree char *file = g_strconcat(name, ".py", NULL);
    g_autofree char *source = g_build_filename(folder, file, NULL);
    MV_TRY(
        mv_scaffold_write(template_file, (const mv_blank[]){{"@NAME@", name}, {0}}, source, error));
    g_autofree char *quoted = mv_shell_word(source);
    printf("Wrote %s.\n"
           "  Check it:            matevo plugin test %s\n"
           "  Use it in a config:  %s: {plugin: %s}\n",
           source, quoted, mv_kind_name(kind), source);
    return MV_OK;
}

static mv_status new_plugin(const mv_invocation *call, mv_error *error) {
    mv_kind kind;
    const char *name = call->arguments[2], *folder = call->out ? call->out : name;
    MV_TRY(mv_kind_parse(call->arguments[1], &kind, error));
    MV_TRY(check_name(name, error));
    if (call->flag_values[PYTHON_FLAG]) {
        return new_python_plugin(kind, name, call->out ? call->out : ".", error);
    }

    g_autofree char *template_file = g_strconcat(mv_kind_name(kind), ".c", NULL);
    g_autofree char *file = g_strconcat(name, ".c", NULL);
    g_autofree char *source = g_build_filename(folder, file, NULL);
    g_autofree char *makefile = g_build_filename(folder, "Makefile", NULL);
    g_autofree char *prefix = install_prefix(call->runtime);
    g_autofree char *quoted_prefix = quote_for_make(prefix);
    const mv_blank blanks[] = {
        {"@NAME@", name}, {"@KIND@", mv_kind_name(kind)}, {"@PREFIX@", quoted_prefix}, {0}};
    MV_TRY(mv_scaffold_check_free(source, error));
    MV_TRY(mv_scaffold_write("plugin.mk", blanks, makefile, error));
    MV_TRY(mv_scaffold_write(template_file, blanks, source, error));

    g_autofree char *quoted_folder = mv_shell_word(folder);
    printf("Wrote %s and %s.\n"
           "  Build and check it:  make -C %s test\n"
           "  Use it in a config:  %s: {plugin: %s/%s.so}\n",
           source, makefile, quoted_folder, mv_kind_name(kind), folder, name);
    return MV_OK;
}

static mv_status test_plugin(const mv_invocation *call, mv_error *error) {
    const char *text = call->flag_values[TIMEOUT_FLAG];
    char *end = NULL;
    const double timeout = text ? g_ascii_strtod(text, &end) : default_timeout;
    if (!(timeout > 0) || (end && *end)) {
        return mv_fail(error, MV_BAD_INPUT, "--timeout needs seconds above 0, not '%s'", text);
    }
    g_autofree char *path = g_canonicalize_filename(call->arguments[1], NULL);
    return mv_supervise_checks(call->runtime, path, call->overrides, timeout, error);
}

static mv_status plugin(const mv_invocation *call, mv_error *error) {
    if (strcmp(call->arguments[0], "new") == 0 && call->count == 3) {
        return call->overrides && *call->overrides
                   ? mv_fail(error, MV_BAD_INPUT, "--set goes with `plugin test`, not `plugin new`")
                   : new_plugin(call, error);
    }
    if (strcmp(call->arguments[0], "test") == 0 && call->count == 2) {
        return call->out ? mv_fail(error, MV_BAD_INPUT, "`plugin test` writes no files for --out")
                         : test_plugin(call, error);
    }
    return mv_fail(error, MV_BAD_INPUT,
                   "expected `matevo plugin new KIND NAME` or `matevo plugin test FILE`; to list "
                   "plugins, use `matevo plugins`");
}

const mv_command mv_command_plugin = {
    .name = "plugin",
    .usage = "new KIND NAME | test FILE",
    .help = "Starts a model, backend, criterion, optimizer, hasher or loop, or checks a built one.",
    .example =
        "matevo plugin new criterion mine && make -C mine && matevo plugin test mine/mine.so",
    .min_arguments = 1,
    .max_arguments = 3,
    .takes = MV_TAKES_SET | MV_TAKES_OUT,
    .flags = {[TIMEOUT_FLAG] = {.name = "timeout",
                                .value = "SECONDS",
                                .help = "How long one check may take; 30 by default."},
              [PYTHON_FLAG] = {.name = "python",
                               .help = "Starts a criterion or a model as NAME.py."}},
    .run = plugin,
};
