#include "common/formats/npy.h"

#include <string.h>

static const char MAGIC[] = "\x93NUMPY";

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    LENGTH_OFFSET = MAGIC_SIZE + 2, /* after the major and minor version */
    PREFIX_SIZE = LENGTH_OFFSET + sizeof(uint16_t),
    WIDE_PREFIX_SIZE = LENGTH_OFFSET + sizeof(uint32_t), /* from version 2 */
    NEWEST_VERSION = 3,
    ALIGNMENT = 64,
    LARGEST_ELEMENT = 16
};

GString *mv_npy_header(const char *type, size_t dimensions, const size_t *shape) {
    GString *header = g_string_new(MAGIC);
    g_string_append_len(header, "\1\0\0\0", PREFIX_SIZE - MAGIC_SIZE);
    g_string_append_printf(header, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
    for (size_t i = 0; i < dimensions; i++) {
        g_string_append_printf(header, "%s%zu", i ? ", " : "", shape[i]);
    }
    g_string_append(header, dimensions == 1 ? ",), }" : "), }");
    while ((header->len + 1) % ALIGNMENT != 0) {
        g_string_append_c(header, ' ');
    }
    g_string_append_c(header, '\n');
    const uint16_t length = GUINT16_TO_LE((uint16_t)(header->len - PREFIX_SIZE));
    memcpy(header->str + LENGTH_OFFSET, &length, sizeof length);
    return header;
}

bool mv_npy_has_magic(const uint8_t *start, size_t size) {
    return size >= MAGIC_SIZE && memcmp(start, MAGIC, MAGIC_SIZE) == 0;
}

/* The text of the value of `key`, which includes its quotes and colon; "" if it is absent. */
static const char *value_of(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    if (!found) {
        return "";
    }
    found += strlen(key);
    return found + strspn(found, " ");
}

static bool parse_type(const char *text, mv_npy *npy) {
    if (*text != '\'') {
        return false;
    }
    const size_t length = strcspn(++text, "'");
    if (length >= sizeof npy->type || text[length] != '\'') {
        return false;
    }
    memcpy(npy->type, text, length);
    return g_str_is_ascii(npy->type);
}

static bool parse_shape(const char *text, mv_npy *npy) {
    if (*text++ != '(') {
        return false;
    }
    npy->count = 1;
    while (g_ascii_isdigit(*text) && npy->dimensions < MV_NPY_MAX_DIMENSIONS) {
        char *end;
        const size_t length = g_ascii_strtoull(text, &end, 10);
        npy->shape[npy->dimensions++] = length;
        if (!g_size_checked_mul(&npy->count, npy->count, length)) {
            return false;
        }
        text = end + strspn(end, "L, ");
    }
    return *text == ')' && npy->count <= SIZE_MAX / LARGEST_ELEMENT;
}

mv_status mv_npy_parse(const uint8_t *start, size_t size, const char *name, mv_npy *npy,
                       mv_error *error) {
    *npy = (mv_npy){0};
    if (!mv_npy_has_magic(start, size) || size < WIDE_PREFIX_SIZE) {
        return mv_fail(error, MV_BAD_INPUT, "%s: not a NumPy .npy file", name);
    }
    const uint8_t version = start[MAGIC_SIZE];
    if (version < 1 || version > NEWEST_VERSION) {
        return mv_fail(error, MV_BAD_INPUT, "%s: unknown .npy version %u", name, version);
    }
    const size_t prefix = version == 1 ? PREFIX_SIZE : WIDE_PREFIX_SIZE;
    uint32_t length = 0;
    memcpy(&length, start + LENGTH_OFFSET, prefix - LENGTH_OFFSET);
    npy->data_offset = prefix + GUINT32_FROM_LE(length);
    if (npy->data_offset > MV_NPY_MAX_HEADER) {
        return mv_fail(error, MV_BAD_INPUT, "%s: its header is larger than the limit of %d KiB",
                       name, MV_NPY_MAX_HEADER >> 10);
    }
    if (npy->data_offset > size) {
        return mv_fail(error, MV_BAD_INPUT, "%s: truncated inside its header", name);
    }
    g_autofree char *dictionary =
        g_strndup((const char *)start + prefix, npy->data_offset - prefix);
    if (!parse_type(value_of(dictionary, "'descr':"), npy)) {
        return mv_fail(error, MV_BAD_INPUT, "%s: its elements are not plain numbers", name);
    }
    const char *order = value_of(dictionary, "'fortran_order':");
    npy->fortran_order = g_str_has_prefix(order, "True");
    if ((!npy->fortran_order && !g_str_has_prefix(order, "False")) ||
        !parse_shape(value_of(dictionary, "'shape':"), npy)) {
        return mv_fail(error, MV_BAD_INPUT, "%s: its header gives no usable shape", name);
    }
    return MV_OK;
}

size_t mv_npy_element_size(const char *type) {
    static const char *const known[] = {"<f4", "<f8", "|i1", "<i2", "<i4", "<i8",
                                        "|b1", "|u1", "<u2", "<u4", "<u8", NULL};
    return g_strv_contains(known, type) ? (size_t)g_ascii_digit_value(type[2]) : 0;
}

double mv_npy_element(const char *type, const uint8_t *bytes) {
    union {
        float f4;
        double f8;
        uint64_t whole;
    } element = {.whole = 0};
    if (type[1] == 'f' && type[2] == '4') {
        memcpy(&element, bytes, sizeof element.f4);
        return (double)element.f4;
    }
    const size_t size = (size_t)(type[2] - '0');
    if (type[1] == 'i' && bytes[size - 1] > INT8_MAX) {
        element.whole = UINT64_MAX;
    }
    memcpy(&element, bytes, size);
    return type[1] == 'f'   ? element.f8
           : type[1] == 'i' ? (double)(int64_t)element.whole
                            : (double)element.whole;
}
