/* PyYAML writes a NumPy value as the call that would rebuild it, with its bytes in Base64. The tags
 * that name those calls are gone by now, so they are known by their shape. */
#include "core/runtime/config/python_yaml.h"

#include "common/formats/npy.h"
#include "common/system/text.h"
#include <math.h>

enum { SCALAR_TYPE, SCALAR_BYTES, SCALAR_PARTS }; /* in the arguments of a scalar */

typedef struct elements {
    char type[8]; /* as in npy.h */
    uint8_t *bytes;
    size_t count;
} elements;

static const mv_value *item_of(const mv_value *list, size_t index) {
    return list && list->type == MV_LIST && index < list->count ? list->items[index] : NULL;
}

/* With a count of 0 if these are not a dtype of plain numbers and their bytes. */
static elements decode(const mv_value *dtype, const mv_value *base64) {
    const mv_value *order = item_of(mv_get(dtype, "state"), MV_NUMPY_TYPE_BYTE_ORDER);
    const mv_value *kind = item_of(mv_get(dtype, "args"), 0);
    elements found = {0};
    if (order && order->text && kind && kind->text && base64 && base64->text) {
        g_snprintf(found.type, sizeof found.type, "%s%s", order->text, kind->text);
        const size_t width = mv_npy_element_size(found.type);
        found.bytes = g_base64_decode(base64->text, &found.count);
        found.count = width ? found.count / width : 0;
    }
    return found;
}

static mv_value *number_at(mv_tree *tree, const elements *from, size_t index) {
    const double number =
        mv_npy_element(from->type, from->bytes + index * mv_npy_element_size(from->type));
    char digits[G_ASCII_DTOSTR_BUF_SIZE]; /* a float32 has only so many */
    return mv_tree_plain(tree, g_str_equal(from->type, "<f4")
                                   ? g_ascii_formatd(digits, sizeof digits, "%.7g", number)
                                   : mv_format_real(number).text);
}

static mv_value *list_of(mv_tree *tree, const elements *from, size_t first, size_t count,
                         size_t stride) {
    mv_value *list = mv_tree_value(tree, MV_LIST);
    for (size_t i = 0; i < count; i++) {
        mv_tree_append(tree, list, number_at(tree, from, first + i * stride));
    }
    return list;
}

static mv_value *arrange(mv_tree *tree, const elements *from, const mv_value *shape,
                         bool by_column) {
    if (shape->count < 2) {
        return shape->count ? list_of(tree, from, 0, from->count, 1) : number_at(tree, from, 0);
    }
    const size_t rows = (size_t)shape->items[0]->integer;
    if (shape->count > 2 || rows == 0 || from->count % rows != 0) {
        return NULL;
    }
    const size_t columns = from->count / rows;
    mv_value *matrix = mv_tree_value(tree, MV_LIST);
    for (size_t row = 0; row < rows; row++) {
        mv_tree_append(tree, matrix,
                       by_column ? list_of(tree, from, row, columns, rows)
                                 : list_of(tree, from, row * columns, columns, 1));
    }
    return matrix;
}

/* NULL for any other value. */
static mv_value *from_numpy(mv_tree *tree, const mv_value *value) {
    const mv_value *state = mv_get(value, "state");
    const bool scalar = value->count == SCALAR_PARTS && !state;
    const elements found =
        scalar ? decode(item_of(value, SCALAR_TYPE), item_of(value, SCALAR_BYTES))
               : decode(item_of(state, MV_NUMPY_ARRAY_TYPE), item_of(state, MV_NUMPY_ARRAY_BYTES));
    mv_value *made = NULL;
    if (found.count > 0) {
        made = scalar ? number_at(tree, &found, 0)
                      : arrange(tree, &found, state->items[MV_NUMPY_ARRAY_SHAPE],
                                state->items[MV_NUMPY_ARRAY_IS_FORTRAN]->integer != 0);
    }
    g_free(found.bytes);
    return made;
}

static const mv_value *make_plain(mv_tree *tree, const mv_value *value) {
    mv_value *made = from_numpy(tree, value);
    if (made) {
        made->key = value->key;
        made->key_place = value->key_place;
        made->place = value->place;
        return made;
    }
    made = mv_tree_copy(tree, value);
    for (size_t i = 0; i < made->count; i++) {
        mv_tree_replace(made, i, make_plain(tree, made->items[i]));
    }
    if (value->type == MV_BOOL) {
        made->text = mv_tree_bool(tree, value->integer)->text;
    } else if (value->type == MV_INT) {
        made->text = mv_tree_int(tree, value->integer)->text;
    }
    return made;
}

static bool is_form(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_ANCHORED, 0);
}

/* Reads digits in base 2, 8, 16 or 60; NULL if they are none of those. */
static mv_value *other_base(mv_tree *tree, const char *text) {
    if (!is_form("[-+]?(0b[01_]+|0[0-7_]+|0x[0-9a-fA-F_]+|[1-9][0-9_]*(:[0-5]?[0-9])+|"
                 "[0-9][0-9_]*(:[0-5]?[0-9])+\\.[0-9_]*)$",
                 text)) {
        return NULL;
    }
    g_autoptr(GString) digits = g_string_new(text + strspn(text, "+-"));
    g_string_replace(digits, "_", "", 0);
    g_auto(GStrv) places = g_strsplit(digits->str, ":", -1);
    double number = 0;
    for (char **place = places; places[1] && *place; place++) {
        number = 60 * number + g_ascii_strtod(*place, NULL);
    }
    if (!places[1]) {
        const bool binary = digits->str[1] == 'b';
        number = (double)g_ascii_strtoull(digits->str + (binary ? 2 : 0), NULL, binary ? 2 : 0);
    }
    number *= *text == '-' ? -1 : 1;
    return strchr(text, '.') || fabs(number) > 0x1p53 ? mv_tree_real(tree, number)
                                                      : mv_tree_int(tree, (int64_t)number);
}

/* YAML 1.1, as PyYAML resolves it; but 1e-3, which that leaves as text, is the number meant. */
static mv_value *resolve(mv_tree *tree, const char *text) {
    static const char *const truths[] = {"yes", "Yes", "YES", "on", "On", "ON", NULL};
    static const char *const falsehoods[] = {"no", "No", "NO", "off", "Off", "OFF", NULL};
    mv_value *value = NULL;
    if (g_strv_contains(truths, text) || g_strv_contains(falsehoods, text)) {
        value = mv_tree_bool(tree, g_strv_contains(truths, text));
        value->text = mv_tree_string(tree, text); /* it may be a key */
        return value;
    }
    const char *digits = text + strspn(text, "+-");
    if ((*digits == '0' && digits[1] && digits[1] != '.') || strchr(digits, ':')) {
        value = other_base(tree, text);
        value = !value && is_form("0[0-9_]+$", digits) ? mv_tree_text(tree, text) : value;
    }
    return value ? value : mv_tree_plain(tree, text);
}

mv_status mv_python_yaml_load(mv_tree *tree, const char *path, const mv_yaml_dialect *dialect,
                              const mv_value **root, mv_error *error) {
    mv_yaml_dialect python = *dialect;
    python.plain = resolve;
    MV_TRY(mv_yaml_load(tree, path, &python, root, error));
    *root = make_plain(tree, *root);
    return MV_OK;
}
