#include "core/cli/reference/option_text.h"

#include "common/system/text.h"
#include <matevo/criterion.h>
#include <matevo/dense.h>
#include <matevo/hardware.h>
#include <matevo/optimizer.h>

static void append_type(GString *text, const mv_option *option) {
    static const char *const names[][2] = {
        [MV_OPTION_BOOL] = {"true or false", "true or false"},
        [MV_OPTION_INT] = {"whole number", "whole numbers"},
        [MV_OPTION_REAL] = {"number", "numbers"},
        [MV_OPTION_SEED] = {"64-bit seed", "64-bit seeds"},
        [MV_OPTION_TEXT] = {"text", "texts"},
        [MV_OPTION_CHOICE] = {"one of ", "any of "},
        [MV_OPTION_FILE] = {"file", "files"},
        [MV_OPTION_PATH] = {"path", "paths"},
        [MV_OPTION_RANGE] = {"[low, high]", "[low, high]"},
        [MV_OPTION_GROUP] = {"mapping", "mappings"},
        [MV_OPTION_VARIANT] = {"mapping with a kind", "mappings with a kind"},
        [MV_OPTION_PLUGIN] = {" plugin", " plugins"}};
    if (option->type == MV_OPTION_PLUGIN) {
        g_string_append(text, mv_kind_name(option->kind));
    }
    g_string_append(text, names[option->type][option->list_depth > 0]);
    if (option->type == MV_OPTION_CHOICE) {
        g_string_append(text, option->choices);
        g_string_replace(text, "|", ", ", 0);
    }
}

static void append_limits(GString *text, const mv_option *option) {
    const bool low = mv_option_has_min(option), high = mv_option_has_max(option);
    if (low) {
        g_string_append_printf(text, " %s %s", option->above_min ? "above" : "from",
                               mv_format_real(option->min).text);
    }
    if (high) {
        g_string_append_printf(text, " %s %s", low && !option->above_min ? "to" : "up to",
                               mv_format_real(option->max).text);
    }
}

char *mv_option_values(const mv_option *option) {
    GString *text = g_string_new(NULL);
    for (size_t depth = 0; depth < option->list_depth; depth++) {
        g_string_append(text, depth ? "lists of " : "list of ");
    }
    append_type(text, option);
    append_limits(text, option);
    if (option->unit) {
        g_string_append_printf(text, ", in %s", option->unit);
    }
    return g_string_free(text, FALSE);
}

char *mv_option_default(const mv_option *option, const char *quote) {
    if (option->required) {
        return g_strdup("required");
    }
    if (option->fallback_key) {
        return g_strconcat("as ", quote, option->fallback_key, quote, NULL);
    }
    const bool shown = option->fallback && strcmp(option->fallback, "{}") != 0;
    return shown ? g_strconcat(quote, option->fallback, quote, NULL) : g_strdup("");
}

char *mv_option_terms(const mv_option *option) {
    g_autofree char *values = mv_option_values(option);
    g_autofree char *fallback = mv_option_default(option, "");
    const char *joint = option->required ? "; " : *fallback ? "; default " : "";
    return g_strconcat(values, joint, fallback, NULL);
}

static void append_criterion(GString *text, const mv_criterion_ops *ops) {
    g_string_append_printf(text, " %s is better. %s",
                           ops->direction == MV_HIGHER_IS_BETTER ? "Higher" : "Lower",
                           ops->targets == MV_TWO_CLASSES  ? "Needs two classes."
                           : ops->targets == MV_NO_TARGETS ? "Reads no targets."
                                                           : "Takes any targets.");
}

char *mv_plugin_about(const mv_plugin *plugin) {
    static const char *const abilities[][2] = {
        {MV_MODEL_GRADIENT_EXTENSION, " Has a gradient."},
        {MV_CRITERION_GRADIENT_EXTENSION, " Has a gradient."},
        {MV_DENSE_EXTENSION, " Shows its dense layers to backends."},
        {MV_HARDWARE_EXTENSION, " Runs behind the hardware guard."},
        {MV_ARCHIVE_EXTENSION, " Can seek all labellings at once."}};
    g_autofree char *help = mv_help_sentence(plugin->help);
    GString *text = g_string_new(help);
    if (plugin->kind == MV_CRITERION) {
        append_criterion(text, plugin->ops);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(abilities); i++) {
        if (mv_plugin_extension(plugin, abilities[i][0])) {
            g_string_append(text, abilities[i][1]);
        }
    }
    return g_string_free(text, FALSE);
}

char *mv_help_sentence(const char *help) {
    if (!help || !*help) {
        return g_strdup("");
    }
    char *text = g_strconcat(help, g_str_has_suffix(help, ".") ? "" : ".", NULL);
    /* A first word such as "nA" or "corr_fit" keeps its spelling. */
    if (strchr(" ,:;.-'", text[strspn(text, G_CSET_a_2_z)])) {
        text[0] = g_ascii_toupper(text[0]);
    }
    return text;
}

static void clear_key(void *entry) {
    g_free(((mv_keyed_option *)entry)->key);
}

static void flatten(GArray *flat, const mv_option *table, const char *prefix, bool variants) {
    for (const mv_option *option = table; option && option->name; option++) {
        const mv_keyed_option entry = {
            g_strconcat(prefix, variants ? "(kind: " : "", option->name, variants ? ")" : "", NULL),
            option};
        g_array_append_val(flat, entry);
        if (option->type == MV_OPTION_GROUP || option->type == MV_OPTION_VARIANT) {
            g_autofree char *inner = g_strconcat(entry.key, option->list_depth ? "[]." : ".", NULL);
            flatten(flat, option->fields, inner, option->type == MV_OPTION_VARIANT);
        }
    }
}

GArray *mv_options_flatten(const mv_option *table) {
    GArray *flat = g_array_new(FALSE, FALSE, sizeof(mv_keyed_option));
    g_array_set_clear_func(flat, clear_key);
    flatten(flat, table, "", false);
    return flat;
}

static void clear_name(void *entry) {
    g_free(((mv_listed_plugin *)entry)->name);
}

GArray *mv_plugins_of_kind(mv_runtime *runtime, mv_kind kind) {
    GArray *plugins = g_array_new(FALSE, FALSE, sizeof(mv_listed_plugin));
    g_array_set_clear_func(plugins, clear_name);
    for (const char *const *name = mv_plugin_names(runtime, kind); *name; name++) {
        mv_listed_plugin entry;
        mv_error error;
        if (mv_plugin_load(runtime, kind, *name, &entry.plugin, &error) == MV_OK) {
            entry.name = g_strdup(*name);
            g_array_append_val(plugins, entry);
        } else {
            mv_log(mv_runtime_host(runtime), MV_WARNING, "%s", error.message);
        }
    }
    return plugins;
}
