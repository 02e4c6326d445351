/* The config and plugin references, as Markdown. */
#include "common/system/option_limits.h"
#include "core/cli/manual/pages.h"
#include "core/cli/reference/option_text.h"
#include <matevo/config.h>

#define GENERATED                                                                                  \
    "<!-- Made from the option tables by `cmake --build build --target reference`. -->\n"
#define LEGEND                                                                                       \
    "One value may stand for a list of one. `matevo resume --set` may change the keys marked †,\n" \
    "and those inside them.\n"

static char *escaped(const char *text) {
    GString *result = g_string_new(text);
    g_string_replace(result, "|", "\\|", 0);
    g_string_replace(result, "<", "\\<", 0);
    g_string_replace(result, "*", "\\*", 0);
    return g_string_free(result, FALSE);
}

static void print_row(const char *key, const mv_option *option) {
    g_autofree char *values = mv_option_values(option);
    g_autofree char *fallback = mv_option_default(option, "`");
    g_autofree char *sentence = mv_help_sentence(option->help);
    g_autofree char *help = escaped(sentence);
    printf("| `%s`%s | %s | %s | %s |\n", key, option->resumable ? " †" : "", values, fallback,
           help);
}

static void print_table_head(void) {
    puts("\n| Key | Values | Default | Meaning |\n|---|---|---|---|");
}

static void print_table(const mv_option *table) {
    g_autoptr(GArray) flat = mv_options_flatten(table);
    if (flat->len) {
        print_table_head();
    }
    for (guint i = 0; i < flat->len; i++) {
        const mv_keyed_option *entry = &g_array_index(flat, mv_keyed_option, i);
        print_row(entry->key, entry->option);
    }
}

static void print_section(const char *heading, const char *sentences, const mv_option *table) {
    g_autofree char *text = escaped(sentences);
    printf("\n%s\n\n%s\n", heading, text);
    print_table(table);
}

/* A variant gets a section for each of its kinds. */
static void print_key(const mv_option *option, const mv_option *variant_of) {
    const mv_option *table =
        option->type == MV_OPTION_PLUGIN ? mv_kind_options(option->kind) : option->fields;
    if (!table) {
        return;
    }
    const bool variant = option->type == MV_OPTION_VARIANT;
    g_autofree char *heading = variant_of
                                   ? g_strdup_printf("### `%s: {%s: %s}`", variant_of->name,
                                                     mv_option_selector(variant_of), option->name)
                                   : g_strdup_printf("## `%s`", option->name);
    g_autofree char *help = mv_help_sentence(option->help);
    print_section(heading, help, variant ? NULL : table);
    for (; variant && table->name; table++) {
        print_key(table, option);
    }
}

void mv_print_config_reference(void) {
    fputs("# Config reference\n" GENERATED "\n"
          "Every key of a config. [Configs](config.md) explains the syntax, and the\n"
          "[plugin reference](plugin-reference.md) has each plugin's own options.\n" LEGEND
          "\n## Top level\n",
          stdout);
    print_table_head();
    for (const mv_option *option = mv_config_options(); option->name; option++) {
        print_row(option->name, option);
    }
    for (const mv_option *option = mv_config_options(); option->name; option++) {
        print_key(option, NULL);
    }
}

static void print_kind(mv_runtime *runtime, mv_kind kind) {
    printf("\n## %s\n", mv_kind_name(kind));
    if (mv_kind_options(kind)) {
        printf("\nEach also takes the keys of [`%s`](config-reference.md#%s).\n",
               mv_kind_name(kind), mv_kind_name(kind));
    }
    g_autoptr(GArray) plugins = mv_plugins_of_kind(runtime, kind);
    for (guint i = 0; i < plugins->len; i++) {
        const mv_listed_plugin *entry = &g_array_index(plugins, mv_listed_plugin, i);
        g_autofree char *heading = g_strdup_printf("### `%s`", entry->name);
        g_autofree char *about = mv_plugin_about(entry->plugin);
        print_section(heading, about, entry->plugin->options);
    }
}

static void print_contents(mv_runtime *runtime) {
    puts("\n| Kind | Plugins |\n|---|---|");
    for (mv_kind kind = MV_MODEL; mv_kind_name(kind); kind++) {
        printf("| %s |", mv_kind_name(kind));
        for (const char *const *name = mv_plugin_names(runtime, kind); *name; name++) {
            printf(" [%s](#%s)%s", *name, *name, name[1] ? "," : "");
        }
        puts(" |");
    }
}

void mv_print_plugin_reference(mv_runtime *runtime) {
    fputs("# Plugin reference\n" GENERATED "\n"
          "The shipped plugins and their options, as `matevo plugins KIND` shows them. A config\n"
          "chooses one as `KIND: NAME`, or as `KIND: {plugin: NAME, KEY: VALUE}`.\n" LEGEND,
          stdout);
    print_contents(runtime);
    for (mv_kind kind = MV_MODEL; mv_kind_name(kind); kind++) {
        print_kind(runtime, kind);
    }
}
