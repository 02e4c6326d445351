/* parameters.safetensors: a 64-bit length, a JSON header of that length, then the float32 values.
 */
#include "common/system/file.h"
#include "core/network/network.h"

#include <math.h>

#define FORMAT "1"

enum { LARGEST_HEADER = 1 << 20 };

mv_status mv_network_save(const mv_network *network, const char *path, mv_error *error) {
    g_autoptr(json_t) header =
        json_pack("{s{ss}}", "__metadata__", "matevo_network_format", FORMAT);
    for (size_t i = 0; i < network->parameters->len; i++) {
        const mv_parameter *each = &g_array_index(network->parameters, mv_parameter, i);
        const size_t offsets[] = {each->offset * sizeof(float),
                                  (each->offset + each->count) * sizeof(float)};
        json_object_set_new(header, each->name,
                            json_pack("{ss so so}", "dtype", "F32", "shape",
                                      mv_json_sizes(each->shape, each->dimensions), "data_offsets",
                                      mv_json_sizes(offsets, 2)));
    }
    g_autofree char *text = json_dumps(header, JSON_COMPACT);
    const uint64_t length = (strlen(text) + sizeof length - 1) / sizeof length * sizeof length;
    g_autoptr(GString) file = g_string_new_len((const char *)&length, sizeof length);
    g_string_append_printf(file, "%-*s", (int)length, text);
    g_string_append_len(file, (const char *)network->values,
                        (gssize)(network->count * sizeof(float)));
    return mv_file_write(path, file->str, file->len, false, error);
}

static bool read_parameter(mv_network *network, const mv_parameter *wanted, const json_t *entry,
                           const uint8_t *data, size_t size) {
    g_autoptr(json_t) shape = mv_json_sizes(wanted->shape, wanted->dimensions);
    const size_t start = mv_size_in(json_object_get(entry, "data_offsets"), 0),
                 bytes = wanted->count * sizeof(float);
    bool sound = json_equal(shape, json_object_get(entry, "shape")) &&
                 strcmp(mv_text_at(entry, "dtype"), "F32") == 0 && start <= size &&
                 bytes <= size - start;
    if (sound) {
        memcpy(network->values + wanted->offset, data + start, bytes);
    }
    for (size_t i = 0; sound && i < wanted->count; i++) {
        sound = isfinite(network->values[wanted->offset + i]);
    }
    return sound;
}

mv_status mv_network_load(mv_network *network, const char *path, mv_error *error) {
    g_autoptr(GBytes) contents = NULL;
    MV_TRY(mv_file_read(path, LARGEST_HEADER + network->count * sizeof(float), &contents, error));
    size_t size;
    const uint8_t *data = g_bytes_get_data(contents, &size);
    uint64_t length = 0;
    memcpy(&length, data, MIN(size, sizeof length));
    const bool whole = size >= sizeof length && length <= size - sizeof length;
    g_autoptr(json_t) header =
        whole ? json_loadb((const char *)data + sizeof length, length, 0, NULL) : NULL;
    if (!header ||
        (*mv_text_at(header, "__metadata__.matevo_network_format") &&
         strcmp(mv_text_at(header, "__metadata__.matevo_network_format"), FORMAT) != 0)) {
        return mv_fail(error, MV_BAD_INPUT, "%s: it is damaged, or was written by a newer matevo",
                       path);
    }
    for (size_t i = 0; i < network->parameters->len; i++) {
        const mv_parameter *each = &g_array_index(network->parameters, mv_parameter, i);
        if (!read_parameter(network, each, json_object_get(header, each->name),
                            data + sizeof length + length, size - sizeof length - length)) {
            return mv_fail(error, MV_BAD_INPUT,
                           "%s: it has no tensor '%s' of the %zu finite float32 numbers, in the "
                           "shape that the network needs",
                           path, each->name, each->count);
        }
    }
    return MV_OK;
}
