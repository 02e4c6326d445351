#include "common/formats/surrogate/reader.h"
#include "common/formats/surrogate/torch.h"
#include "common/system/file.h"
#include "common/system/text.h"
#include <float.h>

static const char *const ACTIVATIONS[] = {[MV_RELU] = "relu",           [MV_ELU] = "elu",
                                          [MV_TANH] = "tanh",           [MV_SIGMOID] = "sigmoid",
                                          [MV_HARD_TANH] = "hard_tanh", NULL};

const char *mv_activation_name(mv_activation activation) {
    return ACTIVATIONS[activation];
}

mv_status mv_activation_parse(const char *name, mv_activation *activation, mv_error *error) {
    /* brains-py spells it "hard-tanh". */
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
    for (size_t i = 0; ACTIVATIONS[i]; i++) {
        if (g_str_equal(plain, ACTIVATIONS[i])) {
            *activation = (mv_activation)i;
            return MV_OK;
        }
    }
    g_autofree char *shown = g_strescape(name, NULL);
    g_autofree char *hint = mv_suggest(plain, ACTIVATIONS);
    return mv_fail(error, MV_BAD_INPUT, "unknown activation '%.64s'%s", shown, hint);
}

static size_t readouts_of(const mv_dense_network *network) {
    return network->layers[network->depth - 1].outputs;
}

mv_status mv_surrogate_add_layer(mv_surrogate *surrogate, size_t inputs, size_t outputs,
                                 float **weight, float **bias, mv_error *error) {
    mv_dense_network *network = &surrogate->network;
    if (network->depth == MV_SURROGATE_MAX_DEPTH) {
        return mv_fail(error, MV_BAD_INPUT, "more layers than the limit of %d",
                       MV_SURROGATE_MAX_DEPTH);
    }
    if (MIN(inputs, outputs) < 1 || MAX(inputs, outputs) > MV_SURROGATE_MAX_WIDTH) {
        return mv_fail(error, MV_BAD_INPUT, "layer %zu is %zu x %zu; each side must be 1 to %d",
                       network->depth, outputs, inputs, MV_SURROGATE_MAX_WIDTH);
    }
    if (network->depth > 0 && inputs != readouts_of(network)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "layer %zu takes %zu inputs, but the layer before it gives %zu",
                       network->depth, inputs, readouts_of(network));
    }
    /* Tensors may share their bytes, so the file's size alone does not bound the network's. */
    size_t weights = inputs * outputs;
    for (size_t i = 0; i < network->depth; i++) {
        weights += network->layers[i].inputs * network->layers[i].outputs;
    }
    if (weights > MV_SURROGATE_MAX_BYTES / sizeof(float)) {
        return mv_fail(error, MV_BAD_INPUT, "the network is larger than the limit of %d MiB",
                       MV_SURROGATE_MAX_BYTES >> 20);
    }
    *weight = g_try_new0(float, (inputs + 1) * outputs);
    if (!*weight) {
        return mv_fail_memory(error);
    }
    *bias = *weight + inputs * outputs;
    mv_dense_layer *layers = g_renew(mv_dense_layer, (void *)network->layers, network->depth + 1);
    layers[network->depth++] = (mv_dense_layer){inputs, outputs, *weight, *bias};
    network->layers = layers;
    return MV_OK;
}

mv_status mv_surrogate_set_ranges(mv_surrogate *surrogate, const GArray *limits, mv_error *error) {
    if (!limits) {
        return MV_OK;
    }
    const size_t electrodes = surrogate->network.layers[0].inputs;
    if (limits->len != 2 * electrodes) {
        return mv_fail(error, MV_BAD_INPUT,
                       "its voltage ranges hold %u numbers, but its %zu electrodes need %zu",
                       limits->len, electrodes, 2 * electrodes);
    }
    surrogate->ranges = g_memdup2(limits->data, electrodes * sizeof(mv_range));
    for (size_t i = 0; i < electrodes; i++) {
        const mv_range range = surrogate->ranges[i];
        if (!isfinite(range.low) || !isfinite(range.high) || range.low > range.high) {
            return mv_fail(error, MV_BAD_INPUT,
                           "the voltage range of electrode %zu is not [low, high]", i);
        }
    }
    return MV_OK;
}

mv_status mv_surrogate_set_clipping(mv_surrogate *surrogate, const GArray *limits,
                                    mv_error *error) {
    if (!limits) {
        return MV_OK;
    }
    const double *values = &g_array_index(limits, double, 0);
    if (limits->len != 2 || !(values[0] < values[1])) {
        return mv_fail(error, MV_BAD_INPUT, "its clipping is not [low, high]");
    }
    if (isfinite(values[0]) || isfinite(values[1])) {
        const mv_range range = {fmax(values[0], -DBL_MAX), fmin(values[1], DBL_MAX)};
        surrogate->clipping = g_memdup2(&range, sizeof range);
    }
    return MV_OK;
}

mv_status mv_surrogate_set_amplification(mv_surrogate *surrogate, const GArray *factors,
                                         mv_error *error) {
    const size_t readouts = readouts_of(&surrogate->network);
    if (factors && factors->len != 1 && factors->len != readouts) {
        return mv_fail(error, MV_BAD_INPUT, "it has %u amplifications for %zu read-outs",
                       factors->len, readouts);
    }
    double *amplification = g_new(double, readouts);
    surrogate->network.amplification = amplification;
    for (size_t i = 0; i < readouts; i++) {
        amplification[i] = factors ? g_array_index(factors, double, i % factors->len) : 1.0;
        if (!isfinite(amplification[i])) {
            return mv_fail(error, MV_BAD_INPUT, "its amplification is not finite");
        }
    }
    return MV_OK;
}

static mv_status check_network(const mv_dense_network *network, mv_error *error) {
    if (network->layers[0].inputs > MV_MAX_ELECTRODES || readouts_of(network) > MV_MAX_READOUTS) {
        return mv_fail(error, MV_BAD_INPUT, "more than the limit of %d electrodes or %d read-outs",
                       MV_MAX_ELECTRODES, MV_MAX_READOUTS);
    }
    for (size_t k = 0; k < network->depth; k++) {
        const mv_dense_layer *layer = &network->layers[k];
        /* The biases follow the weights. */
        for (size_t i = 0; i < (layer->inputs + 1) * layer->outputs; i++) {
            if (!isfinite(layer->weight[i])) {
                return mv_fail(error, MV_BAD_INPUT, "layer %zu holds a number that is not finite",
                               k);
            }
        }
    }
    return MV_OK;
}

static const char *describe_foreign(const uint8_t *data, size_t size) {
    static const char lfs_pointer[] = "version https://git-lfs";
    enum { PICKLE_PROTOCOL_OPCODE = 0x80 };
    if (size == 0) {
        return "the file is empty";
    }
    if (size >= strlen(lfs_pointer) && memcmp(data, lfs_pointer, strlen(lfs_pointer)) == 0) {
        return "a Git LFS pointer in place of the model; fetch that with `git lfs pull`";
    }
    return data[0] == PICKLE_PROTOCOL_OPCODE
               ? "a plain pickle or a truncated checkpoint, not a file that torch.save finished"
               : "neither a safetensors file nor a PyTorch checkpoint";
}

static mv_status read_any_format(const uint8_t *data, size_t size, mv_surrogate *surrogate,
                                 mv_error *error) {
    if (mv_is_safetensors(data, size)) {
        MV_TRY(mv_read_safetensors(data, size, surrogate, error));
    } else if (mv_is_torch_file(data, size)) {
        MV_TRY(mv_read_checkpoint(data, size, surrogate, error));
    } else {
        return mv_fail(error, MV_BAD_INPUT, "%s", describe_foreign(data, size));
    }
    return check_network(&surrogate->network, error);
}

mv_status mv_surrogate_parse(const uint8_t *data, size_t size, const char *name,
                             mv_surrogate **surrogate, mv_error *error) {
    g_autoptr(mv_surrogate) fresh = g_new0(mv_surrogate, 1);
    const mv_status status = read_any_format(data, size, fresh, error);
    if (status != MV_OK) {
        return mv_fail(error, status, "%s: %s", name, error->message);
    }
    *surrogate = g_steal_pointer(&fresh);
    return MV_OK;
}

mv_status mv_surrogate_load(const char *path, mv_surrogate **surrogate, mv_error *error) {
    g_autoptr(GBytes) contents = NULL;
    MV_TRY(mv_file_read(path, MV_SURROGATE_MAX_BYTES, &contents, error));
    return mv_surrogate_parse(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents), path,
                              surrogate, error);
}

void mv_surrogate_free(mv_surrogate *surrogate) {
    if (!surrogate) {
        return;
    }
    for (size_t i = 0; i < surrogate->network.depth; i++) {
        g_free((void *)surrogate->network.layers[i].weight);
    }
    g_free((void *)surrogate->network.layers);
    g_free((void *)surrogate->network.amplification);
    g_free(surrogate->ranges);
    g_free(surrogate->clipping);
    g_free(surrogate);
}
