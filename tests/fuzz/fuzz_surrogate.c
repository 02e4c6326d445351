/* The readers of safetensors and of both PyTorch formats. */
#include "common/formats/surrogate.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mv_error error;
    g_autoptr(mv_surrogate) surrogate = NULL;
    if (!fuzz_accepted(mv_surrogate_parse(data, size, "input", &surrogate, &error), &error,
                       "input: ")) {
        return 0;
    }
    const mv_dense_network *network = &surrogate->network;
    g_assert_true(network->depth > 0);
    for (size_t k = 0; k < network->depth; k++) {
        const mv_dense_layer *layer = &network->layers[k];
        g_assert_true(k == 0 || layer->inputs == layer[-1].outputs);
        g_assert_true(isfinite(layer->weight[layer->inputs * layer->outputs - 1]));
        g_assert_true(isfinite(layer->bias[layer->outputs - 1]));
    }
    for (size_t i = 0; i < network->layers[network->depth - 1].outputs; i++) {
        g_assert_true(isfinite(network->amplification[i]));
    }
    for (size_t i = 0; surrogate->ranges && i < network->layers[0].inputs; i++) {
        g_assert_true(surrogate->ranges[i].low <= surrogate->ranges[i].high);
    }
    g_assert_true(!surrogate->clipping || surrogate->clipping->low < surrogate->clipping->high);
    return 0;
}
