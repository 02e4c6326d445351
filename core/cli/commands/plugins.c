#include "core/cli/command.h"
#include "core/cli/reference/option_text.h"

enum { LINE_WIDTH = 100, NAME_WIDTH = 22 };

/* Goes on from `indent` in the line in hand, and keeps to that margin. */
static void print_wrapped(const char *text, size_t indent) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    size_t column = indent;
    for (char **word = words; *word; word++) {
        if (column > indent && column + 1 + strlen(*word) > LINE_WIDTH) {
            printf("\n%*s", (int)indent, "");
            column = indent;
        }
        column += (size_t)printf("%s%s", column > indent ? " " : "", *word);
    }
    putchar('\n');
}

static void print_entry(const char *name, const char *text) {
    const size_t indent = NAME_WIDTH + 4;
    if (strlen(name) > NAME_WIDTH) {
        printf("  %s\n", name);
        name = "";
    }
    printf("  %-*s  ", NAME_WIDTH, name);
    print_wrapped(text, indent);
}

static void print_summary(const char *name, const mv_plugin *plugin) {
    g_autofree char *help = mv_help_sentence(plugin->help);
    print_entry(name, help);
    g_autoptr(GString) names = g_string_new(NULL);
    const mv_option *const tables[] = {mv_kind_options(plugin->kind), plugin->options};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const mv_option *option = tables[i]; option && option->name; option++) {
            g_string_append_printf(names, "%s%s", names->len ? ", " : "options: ", option->name);
        }
    }
    if (names->len) {
        print_entry("", names->str);
    }
}

static void print_options(const mv_option *table) {
    g_autoptr(GArray) flat = mv_options_flatten(table);
    for (guint i = 0; i < flat->len; i++) {
        const mv_keyed_option *entry = &g_array_index(flat, mv_keyed_option, i);
        g_autofree char *help = mv_help_sentence(entry->option->help);
        g_autofree char *terms = mv_option_terms(entry->option);
        print_entry(entry->key, help);
        print_entry("", terms);
    }
}

static void print_details(const char *name, const mv_plugin *plugin) {
    g_autofree char *about = mv_plugin_about(plugin);
    printf("%s %s\n  ", mv_kind_name(plugin->kind), name);
    print_wrapped(about, 2);
    print_options(mv_kind_options(plugin->kind));
    print_options(plugin->options);
}

static void print_kind(mv_runtime *runtime, mv_kind kind, bool in_detail) {
    g_autoptr(GArray) plugins = mv_plugins_of_kind(runtime, kind);
    for (guint i = 0; i < plugins->len; i++) {
        const mv_listed_plugin *entry = &g_array_index(plugins, mv_listed_plugin, i);
        if (in_detail && i > 0) {
            putchar('\n');
        }
        (in_detail ? print_details : print_summary)(entry->name, entry->plugin);
    }
}

static mv_status print_one(mv_runtime *runtime, mv_kind kind, const char *name, mv_error *error) {
    const mv_plugin *plugin;
    MV_TRY(mv_plugin_load(runtime, kind, name, &plugin, error));
    print_details(plugin->name, plugin);
    return MV_OK;
}

static mv_status parse_kind(mv_runtime *runtime, const char *word, mv_kind *kind, mv_error *error) {
    if (mv_kind_parse(word, kind, error) == MV_OK) {
        return MV_OK;
    }
    for (mv_kind other = MV_MODEL; mv_kind_name(other); other++) {
        if (g_strv_contains(mv_plugin_names(runtime, other), word)) {
            return mv_fail(error, MV_BAD_INPUT, "the kind comes first: matevo plugins %s %s",
                           mv_kind_name(other), word);
        }
    }
    return MV_BAD_INPUT;
}

static mv_status plugins(const mv_invocation *call, mv_error *error) {
    mv_kind kind;
    if (call->count == 0) {
        for (kind = MV_MODEL; mv_kind_name(kind); kind++) {
            puts(mv_kind_name(kind));
            print_kind(call->runtime, kind, false);
            putchar('\n');
        }
        puts("'matevo plugins KIND [NAME]' explains the options.");
        return MV_OK;
    }
    if (call->count == 1 &&
        g_regex_match_simple("\\.(so|py)$", call->arguments[0], G_REGEX_RAW, 0)) {
        return print_one(call->runtime, 0, call->arguments[0], error);
    }
    MV_TRY(parse_kind(call->runtime, call->arguments[0], &kind, error));
    if (call->count == 2) {
        return print_one(call->runtime, kind, call->arguments[1], error);
    }
    print_kind(call->runtime, kind, true);
    return MV_OK;
}

const mv_command mv_command_plugins = {
    .name = "plugins",
    .usage = "[KIND [NAME]]",
    .help = "Lists the plugins, or explains the options of one kind, name or file.",
    .example = "matevo plugins optimizer genetic",
    .max_arguments = 2,
    .run = plugins,
};
