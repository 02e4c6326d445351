/* Reads safetensors: a little-endian 64-bit length, a JSON header of that length, then the data. */
#include "common/formats/surrogate/reader.h"
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

enum { LENGTH_SIZE = sizeof(uint64_t), MAX_HEADER_BYTES = 1 << 20 };

typedef struct archive {
    const json_t *header;
    const uint8_t *data;
    size_t size;
} archive;

typedef struct tensor {
    size_t shape[2];
    const uint8_t *data;
    size_t size;
} tensor;

bool mv_is_safetensors(const uint8_t *data, size_t size) {
    /* No header is 4 GiB long, which tells this from text that has a brace in the same place. */
    return size > LENGTH_SIZE && data[LENGTH_SIZE] == '{' && data[LENGTH_SIZE - 1] == 0;
}

static bool read_sizes(const json_t *list, size_t count, size_t *sizes) {
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        if (!json_is_integer(item) || json_integer_value(item) < 0) {
            return false;
        }
        sizes[i] = (size_t)json_integer_value(item);
    }
    return json_array_size(list) == count;
}

static mv_status find_tensor(const archive *file, size_t layer, const char *part, size_t dimensions,
                             tensor *found, mv_error *error) {
    g_autofree char *name = g_strdup_printf("layers.%zu.%s", layer, part);
    const json_t *entry = json_object_get(file->header, name);
    if (!entry) {
        return mv_fail(error, MV_BAD_INPUT, "it has no tensor '%s'", name);
    }
    const char *type = json_string_value(json_object_get(entry, "dtype"));
    if (g_strcmp0(type, "F32") != 0) {
        return mv_fail(error, MV_BAD_INPUT, "'%s' has the type %.16s; save it as float32 (F32)",
                       name, type ? type : "null");
    }
    *found = (tensor){.shape = {1, 1}};
    if (!read_sizes(json_object_get(entry, "shape"), dimensions, found->shape)) {
        return mv_fail(error, MV_BAD_INPUT, "'%s' must be a %s", name,
                       dimensions == 1 ? "vector" : "matrix");
    }
    size_t offsets[2];
    if (!read_sizes(json_object_get(entry, "data_offsets"), 2, offsets) ||
        !g_size_checked_mul(&found->size, found->shape[0], found->shape[1]) ||
        !g_size_checked_mul(&found->size, found->size, sizeof(float)) || offsets[1] < offsets[0] ||
        offsets[1] - offsets[0] != found->size) {
        return mv_fail(error, MV_BAD_INPUT, "the data_offsets of '%s' do not match its shape",
                       name);
    }
    if (offsets[1] > file->size) {
        return mv_fail(error, MV_BAD_INPUT, "truncated: '%s' ends %zu bytes past the file's end",
                       name, offsets[1] - file->size);
    }
    found->data = file->data + offsets[0];
    return MV_OK;
}

static mv_status read_layer(const archive *file, size_t layer, mv_surrogate *surrogate,
                            mv_error *error) {
    tensor weight, bias;
    MV_TRY(find_tensor(file, layer, "weight", 2, &weight, error));
    MV_TRY(find_tensor(file, layer, "bias", 1, &bias, error));
    if (bias.shape[0] != weight.shape[0]) {
        return mv_fail(error, MV_BAD_INPUT, "layer %zu has %zu outputs but %zu biases", layer,
                       weight.shape[0], bias.shape[0]);
    }
    float *weights, *biases;
    MV_TRY(mv_surrogate_add_layer(surrogate, weight.shape[1], weight.shape[0], &weights, &biases,
                                  error));
    memcpy(weights, weight.data, weight.size);
    memcpy(biases, bias.data, bias.size);
    return MV_OK;
}

static bool flatten(const json_t *value, size_t depth_left, GArray *numbers) {
    if (json_is_number(value)) {
        const double number = json_number_value(value);
        g_array_append_val(numbers, number);
        return true;
    }
    bool flat = json_is_array(value) && depth_left > 0;
    for (size_t i = 0; flat && i < json_array_size(value); i++) {
        flat = flatten(json_array_get(value, i), depth_left - 1, numbers);
    }
    return flat;
}

typedef mv_status number_setter(mv_surrogate *surrogate, const GArray *numbers, mv_error *error);

static mv_status read_numbers(const json_t *metadata, const char *key, number_setter *set,
                              mv_surrogate *surrogate, mv_error *error) {
    const json_t *entry = json_object_get(metadata, key);
    const char *text = entry ? json_string_value(entry) : "null";
    g_autoptr(json_t) value = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    if (json_is_null(value)) {
        return set(surrogate, NULL, error);
    }
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    if (!flatten(value, 2, numbers) || numbers->len == 0) {
        return mv_fail(error, MV_BAD_INPUT, "the metadata '%s' is not JSON text of numbers", key);
    }
    return set(surrogate, numbers, error);
}

static mv_status read_network(const archive *file, mv_surrogate *surrogate, mv_error *error) {
    const json_t *metadata = json_object_get(file->header, "__metadata__");
    const char *format = json_string_value(json_object_get(metadata, "matevo_format"));
    if (!format) {
        return mv_fail(error, MV_BAD_INPUT,
                       "a safetensors file, but not a surrogate: its metadata lacks matevo_format");
    }
    if (!g_str_equal(format, MV_SURROGATE_FORMAT)) {
        return mv_fail(error, MV_BAD_INPUT, "its matevo_format is %.16s, and this release reads %s",
                       format, MV_SURROGATE_FORMAT);
    }
    const char *activation = json_string_value(json_object_get(metadata, "activation"));
    if (!activation) {
        return mv_fail(error, MV_BAD_INPUT, "its metadata lacks the activation");
    }
    MV_TRY(mv_activation_parse(activation, &surrogate->network.activation, error));
    /* Every tensor must belong to a layer: ignoring one would give wrong currents. */
    const size_t tensors = json_object_size(file->header) - 1;
    for (size_t layer = 0; layer == 0 || 2 * layer < tensors; layer++) {
        MV_TRY(read_layer(file, layer, surrogate, error));
    }
    MV_TRY(read_numbers(metadata, "voltage_ranges", mv_surrogate_set_ranges, surrogate, error));
    MV_TRY(read_numbers(metadata, "clipping", mv_surrogate_set_clipping, surrogate, error));
    return read_numbers(metadata, "amplification", mv_surrogate_set_amplification, surrogate,
                        error);
}

mv_status mv_read_safetensors(const uint8_t *data, size_t size, mv_surrogate *surrogate,
                              mv_error *error) {
    uint64_t length;
    memcpy(&length, data, sizeof length);
    if (length > MAX_HEADER_BYTES) {
        return mv_fail(error, MV_BAD_INPUT, "its header is larger than the limit of %d MiB",
                       MAX_HEADER_BYTES >> 20);
    }
    if (length > size - LENGTH_SIZE) {
        return mv_fail(error, MV_BAD_INPUT, "truncated inside its header");
    }
    json_error_t cause;
    g_autoptr(json_t) header =
        json_loadb((const char *)data + LENGTH_SIZE, length, JSON_REJECT_DUPLICATES, &cause);
    if (!header) {
        return mv_fail(error, MV_BAD_INPUT, "its header is damaged at byte %d: %s",
                       cause.position + LENGTH_SIZE, cause.text);
    }
    const archive file = {header, data + LENGTH_SIZE + length, size - LENGTH_SIZE - length};
    return read_network(&file, surrogate, error);
}
