#include "common/formats/npy.h"
#include "common/formats/pickle.h"

#include <math.h>
#include <string.h>

enum { MOST_NUMBERS = 8192, DEEPEST_LIST = 4 };

enum { BUFFER_BYTES, BUFFER_TYPE, BUFFER_SHAPE, BUFFER_ORDER }; /* in _frombuffer's arguments */

static const double LARGEST_EXACT_INTEGER = 0x1p53;

size_t mv_pickled_count(const mv_pickled *value) {
    return value && value->items ? value->items->len : 0;
}

const mv_pickled *mv_pickled_item(const mv_pickled *value, size_t index) {
    return index < mv_pickled_count(value) ? value->items->pdata[index] : NULL;
}

static bool has_text(const mv_pickled *value) {
    return value && (value->kind == MV_PICKLED_TEXT || value->kind == MV_PICKLED_NAME);
}

bool mv_pickled_is(const mv_pickled *value, const char *text) {
    return has_text(value) && value->length == strlen(text) &&
           memcmp(value->data, text, value->length) == 0;
}

bool mv_pickled_is_made_by(const mv_pickled *value, const char *maker) {
    return value && mv_pickled_is(value->maker, maker);
}

static const mv_pickled *entry_of(const mv_pickled *value, const char *key) {
    if (!value || value->kind == MV_PICKLED_LIST) {
        return NULL;
    }
    for (size_t i = 0; i < mv_pickled_count(value); i += 2) {
        if (mv_pickled_is(mv_pickled_item(value, i), key)) {
            return mv_pickled_item(value, i + 1);
        }
    }
    return NULL;
}

const mv_pickled *mv_pickled_find(const mv_pickled *value, const char *dotted) {
    g_auto(GStrv) keys = g_strsplit(dotted, ".", -1);
    for (size_t i = 0; keys[i]; i++) {
        value = entry_of(value, keys[i]);
    }
    return value && value->kind != MV_PICKLED_NONE ? value : NULL;
}

bool mv_pickled_size(const mv_pickled *value, size_t *size) {
    const bool whole = value && value->kind == MV_PICKLED_NUMBER && value->number >= 0 &&
                       value->number < LARGEST_EXACT_INTEGER &&
                       value->number == floor(value->number);
    *size = whole ? (size_t)value->number : 0;
    return whole;
}

mv_pickled_label mv_pickled_label_of(const mv_pickled *value) {
    static const char *const kinds[] = {
        [MV_PICKLED_NONE] = "None",     [MV_PICKLED_NUMBER] = "number",
        [MV_PICKLED_BYTES] = "bytes",   [MV_PICKLED_LIST] = "list",
        [MV_PICKLED_DICT] = "dict",     [MV_PICKLED_REFERENCE] = "storage",
        [MV_PICKLED_OBJECT] = "object",
    };
    mv_pickled_label label = {{0}};
    const mv_pickled *named = value && has_text(value->maker) ? value->maker : value;
    if (!has_text(named)) {
        g_strlcpy(label.text, kinds[value ? value->kind : MV_PICKLED_NONE], sizeof label.text);
        return label;
    }
    for (size_t i = 0; i < MIN(named->length, sizeof label.text - 1); i++) {
        label.text[i] = g_ascii_isprint(named->data[i]) ? named->data[i] : '?';
    }
    return label;
}

/* Protocol 2 has no bytes, so Python writes them as a call that encodes a text as Latin-1. */
static GBytes *bytes_of(const mv_pickled *value) {
    if (!value) {
        return NULL;
    }
    if (value->kind == MV_PICKLED_BYTES) {
        return g_bytes_new_static(value->data, value->length);
    }
    const mv_pickled *text = mv_pickled_item(value->arguments, 0);
    if (!mv_pickled_is_made_by(value, "_codecs.encode") || !has_text(text) ||
        text->length > 2 * sizeof(double) * MOST_NUMBERS) {
        return NULL;
    }
    gsize size = 0;
    char *bytes = g_convert(text->data, (gssize)text->length, "LATIN1", "UTF-8", NULL, &size, NULL);
    return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

static bool append_elements(const mv_pickled *dtype, const mv_pickled *content, GArray *numbers) {
    if (!mv_pickled_is_made_by(dtype, "numpy.dtype")) {
        return false;
    }
    g_autofree char *type = g_strconcat(
        mv_pickled_label_of(mv_pickled_item(dtype->state, MV_NUMPY_TYPE_BYTE_ORDER)).text,
        mv_pickled_label_of(mv_pickled_item(dtype->arguments, 0)).text, NULL);
    const size_t width = mv_npy_element_size(type);
    g_autoptr(GBytes) bytes = bytes_of(content);
    if (!width || !bytes || numbers->len + g_bytes_get_size(bytes) / width > MOST_NUMBERS) {
        return false;
    }
    const uint8_t *data = g_bytes_get_data(bytes, NULL);
    for (size_t at = 0; at + width <= g_bytes_get_size(bytes); at += width) {
        const double number = mv_npy_element(type, data + at);
        g_array_append_val(numbers, number);
    }
    return g_bytes_get_size(bytes) > 0;
}

/* Turns the last numbers, which fill a matrix column by column, into its rows. */
static bool transpose_from(GArray *numbers, size_t first, const mv_pickled *shape) {
    const size_t count = numbers->len - first;
    size_t rows;
    if (mv_pickled_count(shape) > 2 || !mv_pickled_size(mv_pickled_item(shape, 0), &rows) ||
        rows == 0 || count % rows != 0) {
        return false;
    }
    double *matrix = &g_array_index(numbers, double, first);
    g_autofree double *columns = g_memdup2(matrix, count * sizeof *matrix);
    for (size_t i = 0; i < count; i++) {
        matrix[i % rows * (count / rows) + i / rows] = columns[i];
    }
    return true;
}

static bool append_numpy(const mv_pickled *value, GArray *numbers) {
    /* NumPy 2 moved these from numpy.core to numpy._core. */
    const mv_pickled_label maker = mv_pickled_label_of(value);
    if (g_str_has_suffix(maker.text, "core.multiarray.scalar")) {
        return append_elements(mv_pickled_item(value->arguments, 0),
                               mv_pickled_item(value->arguments, 1), numbers);
    }
    const size_t first = numbers->len;
    if (g_str_has_suffix(maker.text, "core.numeric._frombuffer")) { /* under protocol 5 */
        const mv_pickled *arguments = value->arguments;
        return append_elements(mv_pickled_item(arguments, BUFFER_TYPE),
                               mv_pickled_item(arguments, BUFFER_BYTES), numbers) &&
               (mv_pickled_is(mv_pickled_item(arguments, BUFFER_ORDER), "C") ||
                transpose_from(numbers, first, mv_pickled_item(arguments, BUFFER_SHAPE)));
    }
    size_t is_fortran;
    return g_str_has_suffix(maker.text, "core.multiarray._reconstruct") &&
           mv_pickled_size(mv_pickled_item(value->state, MV_NUMPY_ARRAY_IS_FORTRAN), &is_fortran) &&
           append_elements(mv_pickled_item(value->state, MV_NUMPY_ARRAY_TYPE),
                           mv_pickled_item(value->state, MV_NUMPY_ARRAY_BYTES), numbers) &&
           (!is_fortran ||
            transpose_from(numbers, first, mv_pickled_item(value->state, MV_NUMPY_ARRAY_SHAPE)));
}

/* Every success adds a number, so the limit on those also bounds the walk. */
static bool append_numbers(const mv_pickled *value, size_t depth, GArray *numbers) {
    if (!value || depth > DEEPEST_LIST || numbers->len >= MOST_NUMBERS) {
        return false;
    }
    if (value->kind == MV_PICKLED_NUMBER) {
        g_array_append_val(numbers, value->number);
        return true;
    }
    if (value->kind == MV_PICKLED_OBJECT) {
        return append_numpy(value, numbers);
    }
    bool numeric = value->kind == MV_PICKLED_LIST && mv_pickled_count(value) > 0;
    for (size_t i = 0; numeric && i < mv_pickled_count(value); i++) {
        numeric = append_numbers(mv_pickled_item(value, i), depth + 1, numbers);
    }
    return numeric;
}

bool mv_pickled_numbers(const mv_pickled *value, GArray *numbers) {
    return append_numbers(value, 0, numbers);
}
