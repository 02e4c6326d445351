/* Finds a surrogate in a checkpoint of brains-py, brainspy-smg or SkyNEt. The network is a torch
 * Sequential in a state dict. The chip's facts are buffers beside it, or entries of the dict
 * `info`. */
#include "common/formats/surrogate/reader.h"
#include "common/formats/surrogate/torch.h"
#include "common/numeric/microvolt.h"

static const char *const ACTIVATION_KEYS[] = {
    "info.model_structure.activation", "info.smg_configs.processor.torch_model_dict.activation"};

typedef struct checkpoint {
    mv_torch_file *file;
    const mv_pickled *root, *state;
    char *
        prefix; /* of the layers' keys, such as "processor.model.raw_model."; "" if they are bare */
} checkpoint;

/* Where one fact may be kept, best place first. */
typedef struct fact {
    const char *buffer, *keys[2];
} fact;

static const fact RANGES = {"voltage_ranges",
                            {"info.electrode_info.activation_electrodes.voltage_ranges"}};
static const fact OFFSET = {NULL, {"info.data_info.input_data.offset"}};
static const fact AMPLITUDE = {NULL, {"info.data_info.input_data.amplitude"}};
static const fact AMPLIFICATION = {"amplification",
                                   {"info.electrode_info.output_electrodes.amplification",
                                    "info.data_info.processor.amplification"}};
static const fact CONVERSION = {NULL, {"info.conversion", "info.amplification"}};
static const fact CLIPPING = {
    "output_clipping",
    {"info.electrode_info.output_electrodes.clipping_value", "info.data_info.clipping_value"}};

static size_t entry_count(const checkpoint *source) {
    return mv_pickled_count(source->state) / 2;
}

static mv_pickled_label key_at(const checkpoint *source, size_t entry) {
    return mv_pickled_label_of(mv_pickled_item(source->state, 2 * entry));
}

static const mv_pickled *value_at(const checkpoint *source, size_t entry) {
    return mv_pickled_item(source->state, 2 * entry + 1);
}

static mv_status find_network(checkpoint *source, mv_error *error) {
    static const char first_key[] = "0.weight";
    source->state = mv_pickled_find(source->root, "model_state_dict");
    source->state = source->state ? source->state : mv_pickled_find(source->root, "state_dict");
    source->state = source->state ? source->state : source->root;
    if (source->state->kind != MV_PICKLED_DICT &&
        !mv_pickled_is_made_by(source->state, "collections.OrderedDict")) {
        return mv_fail(error, MV_BAD_INPUT,
                       "it holds a pickled %s, which is never run; save the model's state_dict()",
                       mv_pickled_label_of(source->state).text);
    }
    for (size_t i = 0; i < entry_count(source); i++) {
        const mv_pickled_label key = key_at(source, i);
        if (!g_str_has_suffix(key.text, "model.0.weight") && !g_str_equal(key.text, first_key)) {
            continue;
        }
        if (source->prefix) {
            return mv_fail(error, MV_BAD_INPUT, "it holds more than one network: '%s%s' and '%s'",
                           source->prefix, first_key, key.text);
        }
        source->prefix = g_strndup(key.text, strlen(key.text) - strlen(first_key));
    }
    return source->prefix ? MV_OK
                          : mv_fail(error, MV_BAD_INPUT,
                                    "a PyTorch checkpoint, but not of a brains-py surrogate: no "
                                    "key is '%s' or ends in 'model.%s'",
                                    first_key, first_key);
}

static void copy_elements(const mv_tensor *tensor, float *numbers) {
    for (size_t i = 0; i < tensor->count; i++) {
        numbers[i] = (float)mv_tensor_element(tensor, i);
    }
}

/* Beside bare keys stand facts, of which only some are tensors. */
static bool is_of_network(const checkpoint *source, const char *key) {
    return *source->prefix ? g_str_has_prefix(key, source->prefix)
                           : g_ascii_isdigit(*key) || g_str_has_suffix(key, ".weight");
}

/* Linear modules alternate with activations, so layer K is module 2K. Gives each layer's weight and
 * bias in turn, in whatever order the file has them. */
static mv_status sort_parameters(const checkpoint *source, GPtrArray *parameters, mv_error *error) {
    for (size_t entry = 0; entry < entry_count(source); entry++) {
        const mv_pickled_label key = key_at(source, entry);
        if (!is_of_network(source, key.text)) {
            continue;
        }
        char *part;
        const guint64 module = g_ascii_strtoull(key.text + strlen(source->prefix), &part, 10);
        const bool bias = g_str_equal(part, ".bias");
        if (module % 2 || (!bias && !g_str_equal(part, ".weight"))) {
            return mv_fail(error, MV_BAD_INPUT,
                           "it has '%s'; only plain dense layers can be read, without batch norm "
                           "or dropout",
                           key.text);
        }
        if (module / 2 >= MV_SURROGATE_MAX_DEPTH) {
            return mv_fail(error, MV_BAD_INPUT, "more layers than the limit of %d",
                           MV_SURROGATE_MAX_DEPTH);
        }
        g_ptr_array_set_size(parameters, (gint)MAX(parameters->len, module + 2));
        parameters->pdata[module + bias] = (gpointer)value_at(source, entry);
    }
    return MV_OK;
}

static mv_status read_parameter(checkpoint *source, const GPtrArray *parameters, size_t index,
                                mv_tensor *tensor, mv_error *error) {
    g_autofree char *key =
        g_strdup_printf("%s%zu.%s", source->prefix, index / 2 * 2, index % 2 ? "bias" : "weight");
    if (!parameters->pdata[index]) {
        return mv_fail(error, MV_BAD_INPUT,
                       "it lacks '%s'; only plain dense layers can be read, without batch norm or "
                       "dropout",
                       key);
    }
    return mv_torch_tensor(source->file, parameters->pdata[index], key, tensor, error);
}

static mv_status read_layers(checkpoint *source, mv_surrogate *surrogate, mv_error *error) {
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    MV_TRY(sort_parameters(source, parameters, error));
    for (size_t layer = 0; layer < parameters->len / 2; layer++) {
        mv_tensor weight, bias;
        MV_TRY(read_parameter(source, parameters, 2 * layer, &weight, error));
        MV_TRY(read_parameter(source, parameters, 2 * layer + 1, &bias, error));
        if (weight.dimensions != 2 || bias.count != weight.shape[0]) {
            return mv_fail(error, MV_BAD_INPUT, "layer %zu is not a dense layer", layer);
        }
        float *weights, *biases;
        MV_TRY(mv_surrogate_add_layer(surrogate, weight.shape[1], weight.shape[0], &weights,
                                      &biases, error));
        copy_elements(&weight, weights);
        copy_elements(&bias, biases);
    }
    return MV_OK;
}

/* The buffer of that name in a module that contains the network. */
static const mv_pickled *find_buffer(const checkpoint *source, const char *name) {
    for (size_t i = 0; name && i < entry_count(source); i++) {
        const mv_pickled_label key = key_at(source, i);
        const char *dot = strrchr(key.text, '.');
        const size_t owner = dot ? (size_t)(dot + 1 - key.text) : 0;
        if (g_str_equal(key.text + owner, name) && strncmp(key.text, source->prefix, owner) == 0) {
            return value_at(source, i);
        }
    }
    return NULL;
}

/* Leaves `numbers` NULL if the checkpoint does not give the fact. */
static mv_status read_fact(checkpoint *source, const fact *wanted, GArray **numbers,
                           mv_error *error) {
    const char *name = wanted->buffer;
    const mv_pickled *value = find_buffer(source, name);
    for (size_t i = 0; !value && i < G_N_ELEMENTS(wanted->keys) && wanted->keys[i]; i++) {
        name = wanted->keys[i];
        value = mv_pickled_find(source->root, name);
    }
    if (!value) {
        return MV_OK;
    }
    *numbers = g_array_new(FALSE, FALSE, sizeof(double));
    if (!mv_is_tensor(value)) {
        return mv_pickled_numbers(value, *numbers)
                   ? MV_OK
                   : mv_fail(error, MV_BAD_INPUT, "'%s' is a pickled %s, not a few numbers", name,
                             mv_pickled_label_of(value).text);
    }
    mv_tensor tensor;
    MV_TRY(mv_torch_tensor(source->file, value, name, &tensor, error));
    if (tensor.count > 2 * MV_MAX_ELECTRODES) {
        return mv_fail(error, MV_BAD_INPUT, "'%s' holds too many numbers", name);
    }
    for (size_t i = 0; i < tensor.count; i++) {
        const double number = mv_tensor_element(&tensor, i);
        g_array_append_val(*numbers, number);
    }
    return MV_OK;
}

static mv_status read_ranges_of_waves(checkpoint *source, GArray **limits, mv_error *error) {
    g_autoptr(GArray) offsets = NULL;
    g_autoptr(GArray) amplitudes = NULL;
    MV_TRY(read_fact(source, &OFFSET, &offsets, error));
    MV_TRY(read_fact(source, &AMPLITUDE, &amplitudes, error));
    if (offsets && amplitudes) {
        *limits = g_array_new(FALSE, FALSE, sizeof(double));
        for (size_t i = 0; i < MIN(offsets->len, amplitudes->len); i++) {
            const double offset = g_array_index(offsets, double, i);
            const double amplitude = g_array_index(amplitudes, double, i);
            g_array_append_vals(*limits, (double[]){offset - amplitude, offset + amplitude}, 2);
        }
    }
    return MV_OK;
}

static mv_status read_ranges(checkpoint *source, mv_surrogate *surrogate, mv_error *error) {
    g_autoptr(GArray) limits = NULL;
    MV_TRY(read_fact(source, &RANGES, &limits, error));
    if (!limits) {
        MV_TRY(read_ranges_of_waves(source, &limits, error));
    }
    /* They went through float32, which turned 0.35 into 0.34999996. */
    for (size_t i = 0; limits && i < limits->len; i++) {
        g_array_index(limits, double, i) = mv_nearest_microvolt(g_array_index(limits, double, i));
    }
    return mv_surrogate_set_ranges(surrogate, limits, error);
}

static mv_status read_clipping(checkpoint *source, mv_surrogate *surrogate, mv_error *error) {
    g_autoptr(GArray) limits = NULL;
    MV_TRY(read_fact(source, &CLIPPING, &limits, error));
    if (limits && limits->len == 2) { /* some releases of brains-py put the upper limit first */
        double *pair = &g_array_index(limits, double, 0);
        const mv_range sorted = {fmin(pair[0], pair[1]), fmax(pair[0], pair[1])};
        memcpy(pair, &sorted, sizeof sorted);
    }
    return mv_surrogate_set_clipping(surrogate, limits, error);
}

/* SkyNEt keeps a name, or the module itself, and builds just that. */
static mv_status read_skynet_activation(const checkpoint *source, mv_surrogate *surrogate,
                                        mv_error *error) {
    static const char modules[] = "torch.nn.modules.activation.";
    const mv_pickled *value = mv_pickled_find(source->root, "activation");
    value = value ? value : mv_pickled_find(source->root, "info.activation");
    if (*source->prefix || !value) {
        surrogate->activation_unknown = surrogate->network.depth > 1;
        return MV_OK;
    }
    const mv_pickled_label name = mv_pickled_label_of(value);
    return mv_activation_parse(name.text +
                                   (g_str_has_prefix(name.text, modules) ? strlen(modules) : 0),
                               &surrogate->network.activation, error);
}

/* brains-py builds a ReLU for every name but these, even for "Tanh". */
static mv_status read_activation(const checkpoint *source, mv_surrogate *surrogate,
                                 mv_error *error) {
    static const char *const spellings[] = {"relu", "elu", "tanh", "sigmoid", "hard-tanh", NULL};
    const mv_pickled *value = NULL;
    for (size_t i = 0; !value && i < G_N_ELEMENTS(ACTIVATION_KEYS); i++) {
        value = mv_pickled_find(source->root, ACTIVATION_KEYS[i]);
    }
    const mv_pickled_label name = mv_pickled_label_of(value);
    return value ? mv_activation_parse(g_strv_contains(spellings, name.text) ? name.text : "relu",
                                       &surrogate->network.activation, error)
                 : read_skynet_activation(source, surrogate, error);
}

static mv_status read_surrogate(checkpoint *source, mv_surrogate *surrogate, mv_error *error) {
    MV_TRY(find_network(source, error));
    MV_TRY(read_layers(source, surrogate, error));
    MV_TRY(read_activation(source, surrogate, error));
    MV_TRY(read_ranges(source, surrogate, error));
    MV_TRY(read_clipping(source, surrogate, error));
    g_autoptr(GArray) factors = NULL;
    MV_TRY(read_fact(source, &AMPLIFICATION, &factors, error));
    MV_TRY(factors || *source->prefix ? MV_OK : read_fact(source, &CONVERSION, &factors, error));
    return mv_surrogate_set_amplification(surrogate, factors, error);
}

mv_status mv_read_checkpoint(const uint8_t *data, size_t size, mv_surrogate *surrogate,
                             mv_error *error) {
    g_autoptr(mv_torch_file) file = NULL;
    MV_TRY(mv_torch_open(data, size, &file, error));
    checkpoint source = {.file = file, .root = mv_torch_root(file)};
    const mv_status status = read_surrogate(&source, surrogate, error);
    g_free(source.prefix);
    return status;
}
