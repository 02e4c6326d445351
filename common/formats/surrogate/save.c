/* Writes a surrogate as safetensors. Every text in the header is ours, so none needs escaping. */
#include "common/formats/surrogate/reader.h"
#include "common/system/file.h"
#include "common/system/text.h"

static void append_range(GString *header, const mv_range *range) {
    g_string_append_printf(header, "[%s, %s]", mv_format_real(range->low).text,
                           mv_format_real(range->high).text);
}

static void append_metadata(GString *header, const mv_dense_network *network,
                            const mv_range *ranges, const mv_range *clipping) {
    g_string_append_printf(header,
                           "\"__metadata__\":{\"matevo_format\":\"%s\",\"activation\":\"%s\"",
                           MV_SURROGATE_FORMAT, mv_activation_name(network->activation));
    g_string_append(header, ",\"voltage_ranges\":\"");
    for (size_t i = 0; ranges && i < network->layers[0].inputs; i++) {
        g_string_append(header, i ? ", " : "[");
        append_range(header, &ranges[i]);
    }
    g_string_append(header, ranges ? "]" : "null");
    g_string_append(header, "\",\"amplification\":\"");
    for (size_t i = 0; i < network->layers[network->depth - 1].outputs; i++) {
        g_string_append(header, i ? ", " : "[");
        g_string_append(header, mv_format_real(network->amplification[i]).text);
    }
    g_string_append(header, "]\",\"clipping\":\"");
    if (clipping) {
        append_range(header, clipping);
    } else {
        g_string_append(header, "null");
    }
    g_string_append(header, "\"}");
}

/* Ends the tensor's entry in the header, and adds its numbers to the data. */
static void append_numbers(GString *header, GString *data, const float *numbers, size_t count) {
    const size_t start = data->len;
    g_string_append_len(data, (const char *)numbers, (gssize)(count * sizeof *numbers));
    g_string_append_printf(header, ",\"dtype\":\"F32\",\"data_offsets\":[%zu,%zu]}", start,
                           data->len);
}

mv_status mv_surrogate_save(const char *path, const mv_dense_network *network,
                            const mv_range *ranges, const mv_range *clipping, mv_error *error) {
    g_autoptr(GString) header = g_string_new("{");
    g_autoptr(GString) file = g_string_new(NULL);
    append_metadata(header, network, ranges, clipping);
    for (size_t k = 0; k < network->depth; k++) {
        const mv_dense_layer *layer = &network->layers[k];
        g_string_append_printf(header, ",\"layers.%zu.weight\":{\"shape\":[%zu,%zu]", k,
                               layer->outputs, layer->inputs);
        append_numbers(header, file, layer->weight, layer->outputs * layer->inputs);
        g_string_append_printf(header, ",\"layers.%zu.bias\":{\"shape\":[%zu]", k, layer->outputs);
        append_numbers(header, file, layer->bias, layer->outputs);
    }
    g_string_append_c(header, '}');
    while (header->len % sizeof(uint64_t) != 0) { /* so that a mapped file's data are aligned */
        g_string_append_c(header, ' ');
    }
    const uint64_t length = header->len;
    g_string_prepend_len(header, (const char *)&length, sizeof length);
    g_string_prepend_len(file, header->str, (gssize)header->len);
    return mv_file_write(path, file->str, file->len, true, error);
}
