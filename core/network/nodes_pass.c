/* Takes a layer's uses through the device, node after node and in pieces. The slopes come with the
 * currents; if there are too many to keep, the backward pass asks for them again. */
#include "common/numeric/resolution.h"
#include "common/numeric/sort.h"
#include "core/network/nodes.h"

#include <math.h>

enum { PIECE = 1 << 14, MOST_SLOPES_KEPT = 1 << 22, HARDWARE_PIECE = 256, ITEMS_SHARED = 2048 };

typedef struct walk {
    mv_layer *layer;
    mv_nodes *nodes;
    const mv_pass *pass;
    const mv_device_info *info;
    const float *inputs;
    size_t items;      /* uses x rows; an item is a use and a row */
    size_t slope_size; /* of an item */
    size_t in_size, out_size, use_size;
} walk;

static walk start_walk(mv_layer *layer, const mv_pass *pass, const float *inputs) {
    const mv_device_info *info = mv_device_describe(layer->network->device);
    mv_nodes *nodes = layer->state;
    return (walk){layer,
                  nodes,
                  pass,
                  info,
                  inputs,
                  layer->evaluations * pass->rows,
                  info->readouts * info->electrodes,
                  mv_row_size(layer->in),
                  mv_row_size(layer->out),
                  2 + nodes->input_count};
}

static bool keeps_slopes(const walk *self) {
    return self->pass->learning > 0 && !self->pass->forward_only &&
           self->items * self->slope_size <= MOST_SLOPES_KEPT;
}

/* Whole uses, so that sums are made in one order whatever the rows. */
static size_t uses_in_a_piece(const walk *self) {
    return mv_device_is_hardware(self->layer->network->device)
               ? MAX(HARDWARE_PIECE / self->pass->rows, 1)
               : MAX(PIECE / self->pass->rows, 1);
}

static void fill_volts(const walk *self, const uint32_t *use, double *volts) {
    const mv_nodes *nodes = self->nodes;
    const size_t rows = self->pass->rows, width = self->info->electrodes;
    const float *controls = mv_layer_values(self->layer) + use[0] * nodes->control_count;
    for (size_t i = 0; i < width; i++) {
        const size_t electrode = nodes->electrodes[i];
        const mv_range range = self->layer->network->ranges[electrode];
        const double middle = range.low / 2 + range.high / 2, half = range.high / 2 - range.low / 2;
        const bool fixed = i >= nodes->input_count || use[2 + i] == MV_NO_SIGNAL;
        const double held = i < nodes->input_count
                                ? middle
                                : mv_nearest_step(controls[i - nodes->input_count],
                                                  self->layer->network->resolution, range);
        for (size_t row = 0; row < rows; row++) {
            const double wanted =
                fixed ? held : middle + half * self->inputs[row * self->in_size + use[2 + i]];
            volts[row * width + electrode] = wanted > range.high   ? range.high
                                             : wanted >= range.low ? wanted
                                                                   : range.low;
        }
    }
}

/* Strips of the first input, taken up and down the second in turn. */
static void order_for_short_ramps(const walk *self, double *volts, mv_keyed *order) {
    const size_t rows = self->pass->rows, width = self->info->electrodes;
    const size_t first = self->nodes->electrodes[0],
                 second = self->nodes->electrodes[self->nodes->input_count > 1];
    mv_order_as_snake(volts + first, volts + second, width, rows, order);
    g_autofree double *before = g_memdup2(volts, rows * width * sizeof *volts);
    for (size_t row = 0; row < rows; row++) {
        memcpy(volts + row * width, before + order[row].index * width, width * sizeof *volts);
    }
}

typedef struct use_span {
    const walk *walk;
    size_t first;
} use_span;

static void fill_uses(void *context, size_t first, size_t count) {
    const use_span *span = context;
    const walk *self = span->walk;
    const mv_nodes *nodes = self->nodes;
    const size_t rows = self->pass->rows;
    for (size_t i = first; i < first + count; i++) {
        double *volts = (double *)nodes->volts.data + i * rows * self->info->electrodes;
        fill_volts(self, nodes->uses + (span->first + i) * self->use_size, volts);
        if (self->pass->short_ramps) {
            order_for_short_ramps(self, volts, (mv_keyed *)nodes->order.data + i * rows);
        }
    }
}

/* `slopes` may be NULL. Leaves the currents in their buffer. */
static mv_status evaluate(const walk *self, size_t first, size_t uses, float *slopes,
                          mv_error *error) {
    mv_nodes *nodes = self->nodes;
    const size_t rows = self->pass->rows, width = self->info->electrodes;
    MV_TRY(mv_buffer_reserve(&nodes->volts, uses * rows, width * sizeof(double), error));
    MV_TRY(mv_buffer_reserve(&nodes->currents, uses * rows, self->info->readouts * sizeof(double),
                             error));
    MV_TRY(self->pass->short_ramps
               ? mv_buffer_reserve(&nodes->order, uses * rows, sizeof(mv_keyed), error)
               : MV_OK);
    mv_device_share(self->layer->network->device, uses, MAX(ITEMS_SHARED / rows, 1), fill_uses,
                    &(use_span){self, first});
    mv_request request = mv_device_request(self->layer->network->device, uses * rows,
                                           nodes->volts.data, nodes->currents.data);
    request.seed = self->pass->noise + self->layer->index;
    request.batch.first_evaluation = (self->pass->noise >> 2) + first * rows;
    request.kind = self->pass->kind;
    request.slopes = slopes;
    return mv_device_evaluate(self->layer->network->device, &request, 1, error);
}

mv_status mv_nodes_forward(mv_layer *layer, const mv_pass *pass, const float *inputs,
                           float *outputs, mv_error *error) {
    const walk self = start_walk(layer, pass, inputs);
    const size_t readouts = self.info->readouts, rows = pass->rows, piece = uses_in_a_piece(&self);
    const bool keeping = keeps_slopes(&self);
    MV_TRY(keeping ? mv_buffer_reserve(&self.nodes->slopes, self.items,
                                       self.slope_size * sizeof(float), error)
                   : MV_OK);
    memset(outputs, 0, rows * self.out_size * sizeof *outputs);
    for (size_t first = 0; first < layer->evaluations; first += piece) {
        const size_t uses = MIN(piece, layer->evaluations - first);
        MV_TRY(evaluate(&self, first, uses,
                        keeping ? (float *)self.nodes->slopes.data + first * rows * self.slope_size
                                : NULL,
                        error));
        const double *currents = self.nodes->currents.data;
        const mv_keyed *order = pass->short_ramps ? self.nodes->order.data : NULL;
        for (size_t use = 0; use < uses; use++) {
            for (size_t readout = 0; readout < readouts; readout++) {
                float *output = outputs + self.nodes->uses[(first + use) * self.use_size + 1] +
                                readout * (self.out_size / readouts);
                for (size_t item = use * rows, row = 0; row < rows; item++, row++) {
                    output[(order ? order[item].index : row) * self.out_size] +=
                        (float)currents[item * readouts + readout];
                }
            }
        }
    }
    return MV_OK;
}

/* A clamped signal passes no gradient back. */
static void pull_back(const walk *self, const uint32_t *use, const float *slopes,
                      const float *by_outputs, float *by_inputs) {
    const mv_nodes *nodes = self->nodes;
    const size_t rows = self->pass->rows;
    for (size_t i = by_inputs ? 0 : nodes->input_count; i < self->info->electrodes; i++) {
        const float *slope = slopes + nodes->electrodes[i];
        if (i >= nodes->input_count) {
            float sum = 0;
            for (size_t row = 0; row < rows; row++) {
                sum += by_outputs[row * self->out_size] * slope[row * self->slope_size];
            }
            mv_layer_gradient(
                self->layer)[use[0] * nodes->control_count + i - nodes->input_count] += sum;
        } else if (by_inputs && use[2 + i] != MV_NO_SIGNAL) {
            const mv_range range = self->layer->network->ranges[nodes->electrodes[i]];
            const float half = (float)(range.high / 2 - range.low / 2);
            for (size_t row = 0, at = use[2 + i]; row < rows; row++, at += self->in_size) {
                by_inputs[at] += (fabsf(self->inputs[at]) <= 1 ? half : 0) *
                                 by_outputs[row * self->out_size] * slope[row * self->slope_size];
            }
        }
    }
}

mv_status mv_nodes_backward(mv_layer *layer, const mv_pass *pass, const float *inputs,
                            const float *by_outputs, float *by_inputs, mv_error *error) {
    const walk self = start_walk(layer, pass, inputs);
    mv_nodes *nodes = self.nodes;
    const size_t readouts = self.info->readouts, use_slopes = pass->rows * self.slope_size;
    const size_t piece = keeps_slopes(&self) ? layer->evaluations : uses_in_a_piece(&self);
    MV_TRY(mv_buffer_reserve(&nodes->slopes, piece, use_slopes * sizeof(float), error));
    memset(mv_layer_gradient(layer), 0, nodes->count * nodes->control_count * sizeof(float));
    if (by_inputs) {
        memset(by_inputs, 0, pass->rows * self.in_size * sizeof *by_inputs);
    }
    for (size_t first = 0; first < layer->evaluations; first += piece) {
        const size_t uses = MIN(piece, layer->evaluations - first);
        MV_TRY(keeps_slopes(&self) ? MV_OK
                                   : evaluate(&self, first, uses, nodes->slopes.data, error));
        for (size_t i = 0; i < uses * readouts; i++) {
            const uint32_t *use = nodes->uses + (first + i / readouts) * self.use_size;
            pull_back(&self, use,
                      (const float *)nodes->slopes.data + i * self.info->electrodes +
                          i / readouts * (use_slopes - self.slope_size),
                      by_outputs + use[1] + i % readouts * (self.out_size / readouts), by_inputs);
        }
    }
    return MV_OK;
}
