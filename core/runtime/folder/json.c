#include "core/runtime/folder/json.h"

#include "common/system/file.h"
#include <math.h>

#define LARGEST_JSON ((size_t)1 << 30)

json_t *mv_json_real(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *mv_json_reals(const double *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, mv_json_real(values[i]));
    }
    return list;
}

json_t *mv_json_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *mv_json_sizes(const size_t *sizes, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_integer((json_int_t)sizes[i]));
    }
    return list;
}

json_t *mv_json_ranges(const mv_range *ranges, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_pack("[ff]", ranges[i].low, ranges[i].high));
    }
    return list;
}

const json_t *mv_json_at(const json_t *object, const char *dotted) {
    for (const char *key = dotted;; key++) {
        const size_t length = strcspn(key, ".");
        object = json_object_getn(object, key, length);
        key += length;
        if (!*key) {
            return json_is_null(object) ? NULL : object;
        }
    }
}

static double real_of(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static size_t size_of(const json_t *value) {
    return (size_t)MAX(json_integer_value(value), 0);
}

double mv_real_at(const json_t *object, const char *dotted) {
    return real_of(mv_json_at(object, dotted));
}

const char *mv_text_at(const json_t *object, const char *dotted) {
    const char *text = json_string_value(mv_json_at(object, dotted));
    return text ? text : "";
}

size_t mv_size_at(const json_t *object, const char *dotted) {
    return size_of(mv_json_at(object, dotted));
}

size_t mv_size_in(const json_t *array, size_t index) {
    return size_of(json_array_get(array, index));
}

double mv_real_in(const json_t *array, size_t index) {
    return real_of(json_array_get(array, index));
}

mv_range mv_range_in(const json_t *array, size_t index) {
    const json_t *pair = json_array_get(array, index);
    return (mv_range){mv_real_in(pair, 0), mv_real_in(pair, 1)};
}

mv_status mv_json_read(const char *path, int64_t format, json_t **json, mv_error *error) {
    g_autoptr(GBytes) bytes = NULL;
    MV_TRY(mv_file_read(path, LARGEST_JSON, &bytes, error));
    json_error_t fault;
    g_autoptr(json_t) root =
        json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, &fault);
    if (!root) {
        return mv_fail(error, MV_BAD_INPUT, "%s:%d:%d: %s", path, fault.line, fault.column,
                       fault.text);
    }
    const json_int_t found = json_integer_value(json_object_get(root, "format"));
    if (found < 1) {
        return mv_fail(error, MV_BAD_INPUT, "%s: matevo did not write this file", path);
    }
    if (found > format) {
        return mv_fail(error, MV_BAD_INPUT, "%s: its format, %lld, needs a newer matevo than %s",
                       path, found, MV_VERSION);
    }
    *json = g_steal_pointer(&root);
    return MV_OK;
}

static int append_piece(const char *piece, size_t size, void *text) {
    g_string_append_len(text, piece, (gssize)size);
    return 0;
}

mv_status mv_json_write(const char *path, const json_t *json, mv_error *error) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (json_dump_callback(json, append_piece, text, JSON_INDENT(2)) != 0) {
        return mv_fail_memory(error);
    }
    g_string_append_c(text, '\n');
    return mv_file_write(path, text->str, text->len, false, error);
}
