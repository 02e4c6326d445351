#include "core/network/nodes.h"

#include "common/numeric/resolution.h"
#include <math.h>

enum { MOST_USES = 1 << 22, MOST_NODES_DESCRIBED = 256 };

mv_status mv_nodes_open(mv_layer *layer, const mv_value *options, const mv_config *config,
                        mv_error *error) {
    const mv_value *inputs = mv_get(options, "inputs") ? mv_get(options, "inputs")
                                                       : mv_config_get(config, "device.inputs");
    const size_t electrodes = mv_device_describe(layer->network->device)->electrodes;
    mv_nodes *nodes = layer->state = g_new0(mv_nodes, 1);
    bool is_input[MV_MAX_ELECTRODES] = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        const size_t electrode = (size_t)inputs->items[i]->integer;
        if (inputs->items[i]->type != MV_INT || electrode >= electrodes || is_input[electrode]) {
            return mv_fail(error, MV_BAD_INPUT,
                           "its inputs must be different electrodes from 0 to %zu, and '%s' is not",
                           electrodes - 1, inputs->items[i]->text);
        }
        const mv_range range = layer->network->ranges[electrode];
        if (range.low == range.high) {
            return mv_fail(error, MV_BAD_INPUT,
                           "its inputs name electrode %zu, which device.ranges pins", electrode);
        }
        is_input[electrode] = true;
        nodes->electrodes[nodes->input_count++] = electrode;
    }
    for (size_t electrode = 0; electrode < electrodes; electrode++) {
        if (!is_input[electrode]) {
            nodes->electrodes[nodes->input_count + nodes->control_count++] = electrode;
        }
    }
    return nodes->input_count > 0 && nodes->control_count > 0
               ? MV_OK
               : mv_fail(
                     error, MV_BAD_INPUT,
                     "its inputs must list some of the %zu electrodes, and leave one for a control",
                     electrodes);
}

mv_status mv_nodes_plan(mv_layer *layer, double uses, const size_t shape[3], mv_error *error) {
    mv_nodes *nodes = layer->state;
    if (uses > MOST_USES) {
        return mv_fail(error, MV_BAD_INPUT,
                       "it takes %.0f device evaluations a row, past the limit of %d", uses,
                       MOST_USES);
    }
    size_t whole[4] = {0}, dimensions = 0;
    for (nodes->count = 1; dimensions < 3 && shape[dimensions]; dimensions++) {
        nodes->count *= whole[dimensions] = shape[dimensions];
    }
    whole[dimensions] = nodes->control_count;
    mv_layer_add_parameter(layer, "controls", MV_ON_CHIP, whole);
    layer->evaluations = (size_t)uses;
    nodes->uses = g_try_new(uint32_t, layer->evaluations * (2 + nodes->input_count));
    return nodes->uses ? MV_OK : mv_fail_memory(error);
}

void mv_nodes_close(void *state) {
    mv_nodes *nodes = state;
    mv_buffer_clear(&nodes->volts);
    mv_buffer_clear(&nodes->currents);
    mv_buffer_clear(&nodes->slopes);
    mv_buffer_clear(&nodes->order);
    g_free(nodes->uses);
    g_free(nodes);
}

void mv_nodes_draw_up(const mv_layer *layer, mv_layer_plan *plan) {
    const mv_nodes *nodes = layer->state;
    plan->kind = "nodes";
    plan->nodes = nodes->count;
    plan->use_count = layer->evaluations;
    plan->input_count = nodes->input_count;
    plan->electrodes = nodes->electrodes;
    plan->uses = nodes->uses;
}

static mv_range range_of(const mv_layer *layer, size_t value) {
    const mv_nodes *nodes = layer->state;
    return layer->network
        ->ranges[nodes->electrodes[nodes->input_count + value % nodes->control_count]];
}

void mv_nodes_initialise(mv_layer *layer, const mv_layer_start *start) {
    const mv_nodes *nodes = layer->state;
    for (size_t i = 0; i < nodes->count * nodes->control_count; i++) {
        const mv_range range = range_of(layer, i);
        mv_layer_values(layer)[i] = (float)mv_random_between(start->random, range.low, range.high);
        mv_layer_units(layer)[i] = (float)((range.high - range.low) / 2);
    }
    mv_nodes_confine(layer, 0);
}

/* The ends are rounded inwards, so that the file holds no voltage outside its range. */
double mv_nodes_confine(mv_layer *layer, double step) {
    const mv_nodes *nodes = layer->state;
    float *controls = mv_layer_values(layer), furthest = 0;
    for (size_t control = 0; control < nodes->control_count; control++) {
        const mv_range range = range_of(layer, control);
        const float low = (float)range.low < range.low ? nextafterf((float)range.low, INFINITY)
                                                       : (float)range.low;
        const float high = (float)range.high > range.high ? nextafterf((float)range.high, -INFINITY)
                                                          : (float)range.high;
        for (size_t i = control; i < nodes->count * nodes->control_count;
             i += nodes->control_count) {
            const float nearest = (float)mv_nearest_step(controls[i], step, range);
            const float inside = CLAMP(nearest, low, high);
            furthest = MAX(furthest, fabsf(inside - controls[i]));
            controls[i] = inside;
        }
    }
    return furthest;
}

void mv_nodes_describe(const mv_layer *layer, json_t *object) {
    const mv_nodes *nodes = layer->state;
    json_t *volts = json_array();
    for (size_t node = 0; node < MIN(nodes->count, MOST_NODES_DESCRIBED); node++) {
        double own[MV_MAX_ELECTRODES];
        for (size_t i = 0; i < nodes->control_count; i++) {
            own[i] = mv_nearest_step(mv_layer_values(layer)[node * nodes->control_count + i],
                                     layer->network->resolution, range_of(layer, i));
        }
        json_array_append_new(volts, mv_json_reals(own, nodes->control_count));
    }
    json_object_update_new(
        object,
        json_pack("{sI so so so}", "nodes", (json_int_t)nodes->count, "inputs",
                  mv_json_sizes(nodes->electrodes, nodes->input_count), "controls",
                  mv_json_sizes(nodes->electrodes + nodes->input_count, nodes->control_count),
                  "volts", volts));
}

void mv_network_probe(const mv_network *network, size_t index, double *volts) {
    const mv_layer *layer = network->layers;
    while (layer->evaluations == 0) {
        layer++;
    }
    const mv_nodes *nodes = layer->state;
    const float *controls = mv_layer_values(layer) + index % nodes->count * nodes->control_count;
    for (size_t i = 0; i < nodes->input_count + nodes->control_count; i++) {
        const mv_range range = network->ranges[nodes->electrodes[i]];
        volts[nodes->electrodes[i]] =
            i >= nodes->input_count ? CLAMP(controls[i - nodes->input_count], range.low, range.high)
            : index >> i % 3 & 1    ? range.high
                                    : range.low;
    }
}
