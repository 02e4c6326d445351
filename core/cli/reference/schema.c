#include "core/cli/reference/schema.h"

#include "core/cli/reference/option_text.h"
#include <jansson.h>
#include <matevo/config.h>

/* Jansson's `o` in a format, and its *_new functions, take over the value that they are given. */

#define PATH_PATTERN "/|\\.(so|py)$|^python:"

static json_t *schema_of(const mv_option *option);

static void describe(json_t *schema, const char *help) {
    g_autofree char *sentence = mv_help_sentence(help);
    json_object_set_new(schema, "description", json_string(sentence));
}

static json_t *reference_to(mv_kind kind, const char *plugin) {
    g_autofree char *name = g_strjoin(".", mv_kind_name(kind), plugin, NULL);
    g_autofree char *escaped = g_uri_escape_string(name, NULL, FALSE);
    return json_pack("{s:s+}", "$ref", "#/definitions/", escaped);
}

static json_t *limit(double value) {
    const bool whole = value == floor(value) && fabs(value) < 0x1p53;
    return whole ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *number_schema(const mv_option *option, const char *type) {
    json_t *schema = json_pack("{s:s}", "type", type);
    if (mv_option_has_min(option)) {
        json_object_set_new(schema, option->above_min ? "exclusiveMinimum" : "minimum",
                            limit(option->min));
    }
    if (mv_option_has_max(option)) {
        json_object_set_new(schema, "maximum", limit(option->max));
    }
    return schema;
}

static json_t *choice_schema(const char *choices) {
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    json_t *list = json_array();
    for (char **word = words; *word; word++) {
        json_array_append_new(list, json_string(*word));
        /* YAML reads a choice such as 9600 as a number; any other gives NULL, which is left out. */
        json_array_append_new(list, json_loads(*word, JSON_DECODE_ANY, NULL));
    }
    return json_pack("{s:o}", "enum", list);
}

static void add_fields(json_t *mapping, const mv_option *table) {
    for (const mv_option *option = table; option && option->name; option++) {
        json_object_set_new(json_object_get(mapping, "properties"), option->name,
                            schema_of(option));
        if (option->required) {
            json_array_append_new(json_object_get(mapping, "required"), json_string(option->name));
        }
    }
}

/* `selector` is the key that chose this table, or NULL. */
static json_t *mapping_schema(const char *selector, const mv_option *table) {
    json_t *schema = json_pack("{s:s, s:{}, s:[], s:b}", "type", "object", "properties", "required",
                               "additionalProperties", false);
    if (selector) {
        json_object_set_new(json_object_get(schema, "properties"), selector, json_true());
    }
    add_fields(schema, table);
    return schema;
}

/* Applies `schema` to a mapping whose `selector` is `name`. */
static json_t *case_of(const char *selector, const char *name, json_t *schema) {
    return json_pack("{s:{s:s, s:{s:{s:s}}, s:[s]}, s:o}", "if", "type", "object", "properties",
                     selector, "const", name, "required", selector, "then", schema);
}

static json_t *name_of(const char *name, const char *help) {
    json_t *schema = json_pack("{s:s}", "const", name);
    if (schema) {
        describe(schema, help);
    }
    return schema;
}

/* A name alone, or a mapping that has the name under `selector`. */
static json_t *selection_schema(const char *selector, json_t *names, json_t *cases) {
    json_array_append_new(cases, json_pack("{s:{s:s}, s:{s:{s:{s:O}}}, s:{s:o}}", "if", "type",
                                           "object", "then", "properties", selector, "anyOf", names,
                                           "else", "anyOf", names));
    return json_pack("{s:o}", "allOf", cases);
}

static json_t *variant_schema(const mv_option *option) {
    json_t *names = json_array(), *cases = json_array();
    for (const mv_option *variant = option->fields; variant->name; variant++) {
        json_array_append_new(names, name_of(variant->name, variant->help));
        json_array_append_new(cases,
                              case_of(mv_option_selector(option), variant->name,
                                      mapping_schema(mv_option_selector(option), variant->fields)));
    }
    if (!option->fallback) {
        json_array_append_new(cases, json_pack("{s:[s]}", "required", mv_option_selector(option)));
    }
    return selection_schema(mv_option_selector(option), names, cases);
}

static bool is_word(const char *text) {
    return text && g_regex_match_simple("\\A[A-Za-z][\\w-]*\\z", text, G_REGEX_RAW, 0);
}

/* A mapping that names no plugin holds the options of the default one. */
static json_t *plugin_schema(const mv_option *option) {
    json_t *schema = json_pack("{s:[o]}", "allOf", reference_to(option->kind, NULL));
    if (is_word(option->fallback)) {
        json_object_set_new(
            schema, "if",
            json_pack("{s:s, s:{s:[s]}}", "type", "object", "not", "required", "plugin"));
        json_object_set_new(schema, "then", reference_to(option->kind, option->fallback));
    }
    return schema;
}

static json_t *single_schema(const mv_option *option) {
    switch (option->type) {
    case MV_OPTION_BOOL:
        return json_pack("{s:s}", "type", "boolean");
    case MV_OPTION_INT:
        return option->choices ? json_pack("{s:[o, o]}", "anyOf", number_schema(option, "integer"),
                                           choice_schema(option->choices))
                               : number_schema(option, "integer");
    case MV_OPTION_REAL:
        return number_schema(option, "number");
    case MV_OPTION_SEED:
        return json_pack("{s:[s,s], s:s}", "type", "integer", "string", "pattern", "^-?[0-9]+$");
    case MV_OPTION_CHOICE:
        return choice_schema(option->choices);
    case MV_OPTION_RANGE:
        return json_pack("{s:s, s:o, s:i, s:i}", "type", "array", "items",
                         number_schema(option, "number"), "minItems", 2, "maxItems", 2);
    case MV_OPTION_GROUP:
        return mapping_schema(NULL, option->fields);
    case MV_OPTION_VARIANT:
        return variant_schema(option);
    case MV_OPTION_PLUGIN:
        return plugin_schema(option);
    default:
        return json_pack("{s:[s,s,s]}", "type", "string", "number", "boolean");
    }
}

/* One item may stand for a list of one. */
static json_t *nested_schema(const mv_option *option, size_t depth) {
    if (depth == 0) {
        return single_schema(option);
    }
    json_t *item = nested_schema(option, depth - 1);
    return json_pack("{s:[{s:s, s:O}, o]}", "anyOf", "type", "array", "items", item, item);
}

/* Defaults are YAML. Nearly all are JSON too, or one word; the description shows the others. */
static json_t *default_of(const char *fallback) {
    json_t *value = fallback ? json_loads(fallback, JSON_DECODE_ANY, NULL) : NULL;
    return !value && is_word(fallback) ? json_string(fallback) : value;
}

static json_t *schema_of(const mv_option *option) {
    json_t *schema = nested_schema(option, option->list_depth);
    if (!option->required) { /* an empty value stands for the default */
        schema = json_pack("{s:[o, {s:s}]}", "anyOf", schema, "type", "null");
    }
    g_autofree char *help = mv_help_sentence(option->help);
    g_autofree char *terms = mv_option_terms(option);
    json_object_set_new(schema, "description", json_sprintf("%s (%s)", help, terms));
    json_object_set_new(schema, "default", default_of(option->fallback));
    return schema;
}

static void define_kind(mv_runtime *runtime, mv_kind kind, json_t *definitions) {
    json_t *names = json_array(), *cases = json_array();
    g_autoptr(GArray) plugins = mv_plugins_of_kind(runtime, kind);
    for (guint i = 0; i < plugins->len; i++) {
        const mv_listed_plugin *entry = &g_array_index(plugins, mv_listed_plugin, i);
        g_autofree char *key = g_strjoin(".", mv_kind_name(kind), entry->name, NULL);
        json_t *options = mapping_schema("plugin", mv_kind_options(kind));
        add_fields(options, entry->plugin->options);
        json_object_set_new(definitions, key, options);
        json_array_append_new(names, name_of(entry->name, entry->plugin->help));
        json_array_append_new(cases,
                              case_of("plugin", entry->name, reference_to(kind, entry->name)));
    }
    json_array_append_new(names, json_pack("{s:s, s:s, s:s}", "type", "string", "pattern",
                                           PATH_PATTERN, "description", "The path of a plugin."));
    json_object_set_new(definitions, mv_kind_name(kind), selection_schema("plugin", names, cases));
}

char *mv_schema_text(mv_runtime *runtime) {
    json_t *schema = json_pack("{s:s, s:s}", "$schema", "http://json-schema.org/draft-07/schema#",
                               "title", "A config for matevo " MV_VERSION);
    json_object_update_new(schema, mapping_schema(NULL, mv_config_options()));
    json_object_set_new(schema, "patternProperties", json_pack("{s:b}", "^x-", true));
    json_t *definitions = json_object();
    for (mv_kind kind = MV_MODEL; mv_kind_name(kind); kind++) {
        define_kind(runtime, kind, definitions);
    }
    json_object_set_new(schema, "definitions", definitions);
    char *dumped = json_dumps(schema, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    char *text = g_strconcat(dumped, "\n", NULL);
    free(dumped);
    json_decref(schema);
    return text;
}
