#include "core/runtime/config/yaml.h"

#include "common/system/file.h"
#include <yaml.h>

/* Values are counted as if every alias were written out, which is what stops an alias bomb. */
enum {
    MOST_BYTES = 8 << 20,
    MOST_VALUES = 250000,
    MOST_DEPTH = 64,
    MOST_FILES = 1000,
    BYTES_PER_VALUE = 64
};

/* Shared by a file and all that it includes. */
typedef struct document {
    mv_tree *tree;
    const mv_yaml_dialect *dialect;
    size_t values, files, bytes, depth, deepest;
    mv_error *error;
} document;

typedef struct reader {
    document *document;
    const struct reader *includer;
    const char *source;
    const char *real_path; /* NULL for text */
    const char *text;
    size_t size;
    yaml_parser_t parser;
    yaml_event_t event;
    GHashTable *anchors;
} reader;

typedef struct anchor {
    const mv_value *value;
    size_t values, height;
} anchor;

static mv_status read_file(document *whole, const reader *includer, const char *path,
                           mv_place asked_at, const mv_value **value);
static mv_status read_value(reader *in, const mv_value **value);

#define fail_here(in, where, ...)                                                                  \
    mv_fail_at((in)->document->error, &(mv_value){.place = (where)}, __VA_ARGS__)

static mv_place place_of(const reader *in, yaml_mark_t mark) {
    if (!in->real_path && !memchr(in->text, '\n', in->size)) {
        return (mv_place){.file = in->source};
    }
    return (mv_place){in->source, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static mv_status explain_syntax(const reader *in) {
    const yaml_parser_t *parser = &in->parser;
    yaml_mark_t mark = parser->problem_mark;
    const char *hint = "";
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < MIN(parser->problem_offset, in->size); i++) {
            mark.line += in->text[i] == '\n';
            mark.column = in->text[i] == '\n' ? 0 : mark.column + 1;
        }
        hint = "; save the file as UTF-8 text";
    } else if (parser->buffer.pointer && *parser->buffer.pointer == '\t') {
        hint = "; YAML is indented with spaces, not tabs";
    } else if (strstr(in->text, "\u00a0")) {
        hint = "; the file holds a no-break space, as text copied from a page may: retype it";
    }
    const mv_place place = place_of(in, mark);
    g_autofree char *context =
        parser->context && place.line
            ? g_strdup_printf(" %s from line %zu", parser->context, parser->context_mark.line + 1)
            : g_strdup("");
    return fail_here(in, place, "not valid YAML: %s%s%s",
                     parser->problem ? parser->problem : "out of memory", context, hint);
}

static mv_status next_event(reader *in) {
    yaml_event_delete(&in->event);
    return yaml_parser_parse(&in->parser, &in->event) ? MV_OK : explain_syntax(in);
}

static mv_status count_values(reader *in, mv_place place, size_t values, size_t height) {
    document *whole = in->document;
    whole->values += values;
    whole->deepest = MAX(whole->deepest, whole->depth + height);
    if (whole->values > MOST_VALUES) {
        return fail_here(in, place,
                         "too large: more than %d values once aliases and includes are expanded",
                         MOST_VALUES);
    }
    if (whole->deepest > MOST_DEPTH) {
        return fail_here(in, place, "nested more than %d deep", MOST_DEPTH);
    }
    return MV_OK;
}

static mv_status read_list(reader *in, mv_value *list) {
    MV_TRY(next_event(in));
    while (in->event.type != YAML_SEQUENCE_END_EVENT) {
        const mv_value *item;
        MV_TRY(read_value(in, &item));
        mv_tree_append(in->document->tree, list, item);
        MV_TRY(next_event(in));
    }
    return MV_OK;
}

/* Adds the entries of `from`, a mapping or a list of them, whose keys are not `seen` yet. */
static mv_status merge(reader *in, mv_value *map, GHashTable *seen, const mv_value *from) {
    const size_t count = from->type == MV_LIST ? from->count : 1;
    for (size_t i = 0; i < count; i++) {
        const mv_value *other = from->type == MV_LIST ? from->items[i] : from;
        if (other->type != MV_MAP) {
            const mv_place place = from->key_place;
            return fail_here(in, place, "'<<' merges a mapping or a list of mappings");
        }
        for (size_t j = 0; j < other->count; j++) {
            if (g_hash_table_add(seen, (char *)other->items[j]->key)) {
                mv_tree_append(in->document->tree, map, other->items[j]);
            }
        }
    }
    return MV_OK;
}

static mv_status read_entry(reader *in, mv_value **entry) {
    const mv_value *key, *value;
    const mv_place place = place_of(in, in->event.start_mark);
    MV_TRY(read_value(in, &key));
    if (!key->text) {
        return fail_here(in, place, "a key must be a name, not a list or a mapping");
    }
    MV_TRY(next_event(in));
    MV_TRY(read_value(in, &value));
    *entry = mv_tree_copy(in->document->tree, value);
    (*entry)->key = key->text;
    (*entry)->key_place = place;
    return MV_OK;
}

static mv_status read_map(reader *in, mv_value *map) {
    const mv_yaml_dialect *dialect = in->document->dialect;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal); /* key -> index */
    g_autoptr(GPtrArray) merges = g_ptr_array_new();
    MV_TRY(next_event(in));
    while (in->event.type != YAML_MAPPING_END_EVENT) {
        mv_value *entry;
        void *index;
        MV_TRY(read_entry(in, &entry));
        if (strcmp(entry->key, "<<") == 0) {
            g_ptr_array_add(merges, entry);
        } else if (!g_hash_table_lookup_extended(seen, entry->key, NULL, &index)) {
            g_hash_table_insert(seen, (char *)entry->key, GSIZE_TO_POINTER(map->count));
            mv_tree_append(in->document->tree, map, entry);
        } else if (!dialect) {
            return mv_yaml_fail_duplicate(map->items[GPOINTER_TO_SIZE(index)], entry,
                                          in->document->error);
        } else {
            if (dialect->duplicate) {
                dialect->duplicate(dialect->context, map->items[GPOINTER_TO_SIZE(index)], entry);
            }
            mv_tree_replace(map, GPOINTER_TO_SIZE(index), entry);
        }
        MV_TRY(next_event(in));
    }
    for (guint i = 0; i < merges->len; i++) {
        MV_TRY(merge(in, map, seen, merges->pdata[i]));
    }
    return MV_OK;
}

mv_status mv_yaml_fail_duplicate(const mv_value *earlier, const mv_value *later, mv_error *error) {
    return mv_fail_at(error, &(mv_value){.place = later->key_place},
                      "duplicate key '%s', on line %u and on line %u", later->key,
                      earlier->key_place.line, later->key_place.line);
}

static mv_status read_scalar(reader *in, mv_place place, const mv_value **value) {
    const char *text = (const char *)in->event.data.scalar.value;
    const size_t length = in->event.data.scalar.length;
    if (strlen(text) != length) {
        return fail_here(in, place, "text may not hold a zero byte");
    }
    MV_TRY(count_values(in, place, length / BYTES_PER_VALUE, 0));
    const char *tag = (const char *)in->event.data.scalar.tag;
    if (g_strcmp0(tag, "!include") == 0) {
        g_autofree char *path = mv_yaml_path(place, text);
        return read_file(in->document, in, path, place, value);
    }
    const bool plain =
        in->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && g_strcmp0(tag, YAML_STR_TAG) != 0;
    const mv_yaml_dialect *dialect = in->document->dialect;
    mv_value *scalar = (!plain                      ? mv_tree_text
                        : dialect && dialect->plain ? dialect->plain
                                                    : mv_tree_plain)(in->document->tree, text);
    scalar->place = place;
    *value = scalar;
    return MV_OK;
}

static mv_status read_container(reader *in, mv_place place, const mv_value **value) {
    const bool is_list = in->event.type == YAML_SEQUENCE_START_EVENT;
    mv_value *container = mv_tree_value(in->document->tree, is_list ? MV_LIST : MV_MAP);
    container->place = place;
    *value = container;
    return is_list ? read_list(in, container) : read_map(in, container);
}

static mv_status read_alias(reader *in, mv_place place, const mv_value **value) {
    const char *name = (const char *)in->event.data.alias.anchor;
    const anchor *target = g_hash_table_lookup(in->anchors, name);
    if (!target) {
        return fail_here(in, place,
                         "the alias *%s has no finished anchor &%s before it in this file", name,
                         name);
    }
    *value = target->value;
    return count_values(in, place, target->values, target->height);
}

static mv_status check_tag(const reader *in, mv_place place, const char *tag) {
    const bool standard =
        tag && g_str_has_prefix(tag, "tag:yaml.org,2002:") && !strstr(tag, "python");
    const bool include = g_strcmp0(tag, "!include") == 0 && in->event.type == YAML_SCALAR_EVENT;
    if (!tag || standard || include || in->document->dialect) {
        return MV_OK;
    }
    return fail_here(in, place, "unknown tag '%s'; the only one is '!include FILE'", tag);
}

/* Reads the value that starts at the present event, up to and including its last event. */
static mv_status read_value(reader *in, const mv_value **value) {
    document *whole = in->document;
    const yaml_event_t *event = &in->event;
    const mv_place place = place_of(in, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT) {
        return read_alias(in, place, value);
    }
    /* Scalar, sequence and mapping events all begin with an anchor and a tag. */
    g_autofree char *name = g_strdup((const char *)event->data.scalar.anchor);
    MV_TRY(check_tag(in, place, (const char *)event->data.scalar.tag));

    const size_t values_before = whole->values, deepest_before = whole->deepest;
    whole->deepest = whole->depth++;
    MV_TRY(count_values(in, place, 1, 0));
    MV_TRY(event->type == YAML_SCALAR_EVENT ? read_scalar(in, place, value)
                                            : read_container(in, place, value));
    whole->depth--;
    if (name) {
        const anchor made = {*value, whole->values - values_before, whole->deepest - whole->depth};
        g_hash_table_insert(in->anchors, g_steal_pointer(&name), g_memdup2(&made, sizeof made));
    }
    whole->deepest = MAX(whole->deepest, deepest_before);
    return MV_OK;
}

static mv_status read_stream(reader *in, const mv_value **root) {
    mv_value *nothing = mv_tree_value(in->document->tree, MV_NULL);
    nothing->place = (mv_place){.file = in->source};
    *root = nothing;
    MV_TRY(next_event(in)); /* the stream's start */
    MV_TRY(next_event(in));
    while (in->event.type != YAML_STREAM_END_EVENT) {
        const mv_place place = place_of(in, in->event.start_mark);
        const mv_value *value;
        MV_TRY(next_event(in));
        MV_TRY(read_value(in, &value));
        if (value->type != MV_NULL && *root != nothing) {
            return fail_here(in, place, "a second document starts here; a file holds only one");
        }
        *root = value->type == MV_NULL ? *root : value;
        MV_TRY(next_event(in)); /* the document's end */
        MV_TRY(next_event(in));
    }
    return MV_OK;
}

static mv_status read_text(reader *in, const mv_value **root) {
    if (!yaml_parser_initialize(&in->parser)) {
        return mv_fail_memory(in->document->error);
    }
    yaml_parser_set_input_string(&in->parser, (const unsigned char *)in->text, in->size);
    in->source = mv_tree_string(in->document->tree, in->source);
    in->anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const mv_status status = read_stream(in, root);
    g_hash_table_unref(in->anchors);
    yaml_event_delete(&in->event);
    yaml_parser_delete(&in->parser);
    return status;
}

static mv_status read_file(document *whole, const reader *includer, const char *path,
                           mv_place asked_at, const mv_value **value) {
    const mv_value *at = &(mv_value){.place = asked_at};
    g_autoptr(GBytes) contents = NULL;
    if (mv_file_read(path, MOST_BYTES, &contents, whole->error) != MV_OK) {
        return mv_fail_at(whole->error, at, "%s", whole->error->message);
    }
    whole->bytes += g_bytes_get_size(contents);
    if (++whole->files > MOST_FILES || whole->bytes > MOST_BYTES) {
        return mv_fail_at(whole->error, at,
                          "too much is included: the limits are %d files and %d MiB", MOST_FILES,
                          MOST_BYTES >> 20);
    }
    g_autofree char *real_path = mv_file_absolute(path);
    for (const reader *outer = includer; outer; outer = outer->includer) {
        if (g_strcmp0(outer->real_path, real_path) == 0) {
            return mv_fail_at(whole->error, at, "include cycle: %s ends up including itself", path);
        }
    }
    reader in = {.document = whole, .includer = includer, .source = path, .real_path = real_path};
    in.text = g_bytes_get_data(contents, &in.size);
    return read_text(&in, value);
}

char *mv_yaml_path(mv_place place, const char *path) {
    if (g_str_has_prefix(path, "~/")) {
        return g_build_filename(g_get_home_dir(), path + 2, NULL);
    }
    g_autofree char *folder = g_path_get_dirname(place.line ? place.file : ".");
    return g_path_is_absolute(path) || strcmp(folder, ".") == 0
               ? g_strdup(path)
               : g_build_filename(folder, path, NULL);
}

mv_status mv_yaml_load(mv_tree *tree, const char *path, const mv_yaml_dialect *dialect,
                       const mv_value **root, mv_error *error) {
    document whole = {.tree = tree, .dialect = dialect, .error = error};
    return read_file(&whole, NULL, path, (mv_place){0}, root);
}

mv_status mv_yaml_parse(mv_tree *tree, const char *text, const char *source, const mv_value **root,
                        mv_error *error) {
    document whole = {.tree = tree, .error = error};
    reader in = {.document = &whole, .source = source, .text = text, .size = strlen(text)};
    return read_text(&in, root);
}
