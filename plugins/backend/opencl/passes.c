#include "passes.h"

#include "launcher.h"
#include "wiring.h"
#include <stdlib.h>

/* The kernels count in 32 bits. */
enum { MOST_NUMBERS = 1 << 30 };

typedef enum layer_kind { NODES, BATCH_NORM, LINEAR, SCALE, RELU, POOL, UNKNOWN } layer_kind;

static const struct {
    const char *name;
    opencl_kernel forward, gradient, backward;
} kinds[] = {{"nodes", OPENCL_nodes_forward, OPENCL_nodes_gradient, OPENCL_nodes_backward},
             {"batch_norm", OPENCL_norm_forward, OPENCL_norm_gradient, OPENCL_norm_backward},
             {"linear", OPENCL_linear_forward, OPENCL_linear_gradient, OPENCL_linear_backward},
             {"scale", OPENCL_scale_forward, OPENCL_scale_gradient, OPENCL_scale_backward},
             {"relu", OPENCL_relu_forward, OPENCL_NO_KERNEL, OPENCL_relu_backward},
             {"pool", OPENCL_pool_forward, OPENCL_NO_KERNEL, OPENCL_pool_backward}};

typedef struct layer {
    layer_kind kind;
    size_t by_output, by_signal; /* of its wiring */
    opencl_buffer outputs, kept, wiring;
} layer;

struct opencl_passes {
    const opencl_engine *engine;
    opencl_launcher launcher;
    size_t piece;
    float *constants;
    uint64_t network; /* that `layers` are of */
    size_t depth;
    layer *layers;
    opencl_buffer values, gradient, inputs, volts, slopes[2];
};

static layer_kind kind_of(const mv_layer_plan *plan) {
    layer_kind found = NODES;
    while (found < UNKNOWN && strcmp(kinds[found].name, plan->kind) != 0) {
        found++;
    }
    return found;
}

bool opencl_passes_accept(const mv_layers_pass *pass) {
    bool fits = pass->rows > 0 && pass->value_count > 0;
    for (const mv_layer_plan *plan = pass->layers; plan < pass->layers + pass->depth; plan++) {
        fits = fits && kind_of(plan) != UNKNOWN &&
               pass->rows * (mv_row_size(plan->in) + mv_row_size(plan->out)) < MOST_NUMBERS &&
               plan->use_count * MV_MAX_ELECTRODES < MOST_NUMBERS;
    }
    return fits;
}

static size_t constant_count(const opencl_network *model) {
    return 2 * model->electrodes + model->readouts;
}

mv_status opencl_passes_new(const opencl_engine *engine, size_t piece, opencl_passes **passes,
                            mv_error *error) {
    const opencl_site site = opencl_engine_site(engine);
    opencl_passes *self = calloc(1, sizeof *self);
    if (!self) {
        return mv_fail_memory(error);
    }
    const size_t most = MOST_NUMBERS / site.network->electrodes;
    *self = (opencl_passes){engine, .piece = piece < most ? piece : most,
                            .constants = calloc(constant_count(site.network), sizeof(float))};
    const mv_status status = self->constants ? opencl_launcher_open(&self->launcher, site, error)
                                             : mv_fail_memory(error);
    if (status == MV_OK) {
        *passes = self;
    } else {
        opencl_passes_free(self);
    }
    return status;
}

static void forget_layers(opencl_passes *self) {
    for (size_t i = 0; i < self->depth; i++) {
        opencl_release(&self->layers[i].outputs);
        opencl_release(&self->layers[i].kept);
        opencl_release(&self->layers[i].wiring);
    }
    free(self->layers);
    self->layers = NULL;
    self->network = self->depth = 0;
}

void opencl_passes_free(opencl_passes *passes) {
    if (passes) {
        forget_layers(passes);
        opencl_buffer *const buffers[] = {&passes->values, &passes->gradient,  &passes->inputs,
                                          &passes->volts,  &passes->slopes[0], &passes->slopes[1]};
        for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
            opencl_release(buffers[i]);
        }
        opencl_launcher_clear(&passes->launcher);
        free(passes->constants);
    }
    free(passes);
}

/* Waits even after a failure, as what was queued uses the host's memory. */
static mv_status finish(const opencl_site *site, mv_status status, mv_error *error) {
    const cl_int code = clFinish(site->queue);
    return status != MV_OK ? status : opencl_check(site->device, code, "compute a network", error);
}

static mv_status send_wiring(const opencl_site *site, const mv_layer_plan *plan, layer *to,
                             mv_error *error) {
    opencl_wiring wiring;
    MV_TRY(opencl_wire(plan, site->network, &wiring, error));
    to->by_output = wiring.by_output;
    to->by_signal = wiring.by_signal;
    mv_status status = opencl_reserve(site, &to->wiring, wiring.count, error);
    if (status == MV_OK) {
        status = finish(
            site, opencl_send(site, to->wiring.memory, 0, wiring.count, wiring.numbers, error),
            error);
    }
    free(wiring.numbers);
    return status;
}

static mv_status learn_layers(opencl_passes *self, const mv_layers_pass *pass, mv_error *error) {
    forget_layers(self);
    if (!(self->layers = calloc(pass->depth, sizeof *self->layers))) {
        return mv_fail_memory(error);
    }
    self->depth = pass->depth;
    for (size_t i = 0; i < pass->depth; i++) {
        self->layers[i].kind = kind_of(&pass->layers[i]);
        MV_TRY(self->layers[i].kind == NODES
                   ? send_wiring(&self->launcher.site, &pass->layers[i], &self->layers[i], error)
                   : MV_OK);
    }
    self->network = pass->network;
    return MV_OK;
}

static size_t rows_in_a_piece(const opencl_passes *self, const mv_layers_pass *pass, size_t index) {
    const size_t uses = pass->layers[index].use_count,
                 rows = uses ? self->piece / uses : pass->rows;
    return rows == 0 ? 1 : rows < pass->rows ? rows : pass->rows;
}

static mv_status make_room(opencl_passes *self, const mv_layers_pass *pass, mv_error *error) {
    const opencl_site *site = &self->launcher.site;
    const opencl_network *model = site->network;
    MV_TRY(opencl_reserve(site, &self->values, pass->value_count + constant_count(model), error));
    MV_TRY(opencl_reserve(site, &self->gradient, model->slopes ? pass->value_count : 0, error));
    MV_TRY(opencl_reserve(site, &self->inputs, pass->rows * mv_row_size(pass->layers->in), error));
    for (size_t i = 0; i < pass->depth; i++) {
        const mv_layer_plan *plan = &pass->layers[i];
        layer *own = &self->layers[i];
        const size_t signals = pass->rows * mv_row_size(plan->out);
        const size_t evaluations = rows_in_a_piece(self, pass, i) * plan->use_count;
        MV_TRY(opencl_reserve(site, &own->outputs, signals, error));
        MV_TRY(opencl_reserve(site, &self->slopes[i % 2], model->slopes ? signals : 0, error));
        MV_TRY(opencl_reserve(site, &self->volts, (1 + evaluations) * model->electrodes, error));
        MV_TRY(opencl_reserve(
            site, &own->kept,
            own->kind == BATCH_NORM ? 2 * plan->in.channels : evaluations * model->results, error));
    }
    return MV_OK;
}

/* For the piece of a layer that begins at a row; only nodes have more than one. */
static opencl_call call_of(const opencl_passes *self, const mv_layers_pass *pass, size_t index,
                           size_t first_row) {
    const mv_layer_plan *plan = &pass->layers[index];
    const layer *own = &self->layers[index];
    const size_t piece = rows_in_a_piece(self, pass, index), left = pass->rows - first_row;
    const uint64_t key = pass->noise_key + index;
    return (opencl_call){.facts = {.rows = (cl_uint)(piece < left ? piece : left),
                                   .first_row = (cl_uint)first_row,
                                   .offset = (cl_uint)plan->offset,
                                   .constants = (cl_uint)pass->value_count,
                                   .in = (cl_uint)mv_row_size(plan->in),
                                   .out = (cl_uint)mv_row_size(plan->out),
                                   .channels = (cl_uint)plan->in.channels,
                                   .height = (cl_uint)plan->in.height,
                                   .width = (cl_uint)plan->in.width,
                                   .block = (cl_uint)plan->block,
                                   .nodes = (cl_uint)plan->nodes,
                                   .uses = (cl_uint)plan->use_count,
                                   .inputs = (cl_uint)plan->input_count,
                                   .by_output = (cl_uint)own->by_output,
                                   .by_signal = (cl_uint)own->by_signal,
                                   .key_low = (cl_uint)key,
                                   .key_high = (cl_uint)(key >> 32),
                                   .noise = (float)pass->noise_std,
                                   .lowest = (float)pass->clipping.low,
                                   .highest = (float)pass->clipping.high,
                                   .learning = (float)pass->learning},
                         .values = self->values.memory,
                         .gradient = self->gradient.memory,
                         .inputs = index > 0 ? own[-1].outputs.memory : self->inputs.memory,
                         .outputs = own->outputs.memory,
                         .by_outputs = self->slopes[index % 2].memory,
                         .by_inputs = self->slopes[1 - index % 2].memory,
                         .kept = own->kept.memory,
                         .wiring = own->wiring.memory,
                         .volts = self->volts.memory};
}

static mv_status go_forward(const opencl_passes *self, layer_kind kind, opencl_call call,
                            mv_error *error) {
    const opencl_launcher *launcher = &self->launcher;
    const size_t rows = call.facts.rows, evaluations = rows * call.facts.uses;
    if (kind == NODES) {
        MV_TRY(opencl_launch(launcher, OPENCL_nodes_volts,
                             evaluations * launcher->site.network->electrodes, call, error));
        MV_TRY(opencl_engine_launch(self->engine, call.volts, evaluations, call.kept, error));
    } else if (kind == BATCH_NORM) {
        MV_TRY(opencl_launch(launcher, OPENCL_norm_statistics, call.facts.channels, call, error));
    }
    return opencl_launch(launcher, kinds[kind].forward, rows * call.facts.out, call, error);
}

static mv_status send_values(opencl_passes *self, const mv_layers_pass *pass, mv_error *error) {
    const opencl_site *site = &self->launcher.site;
    float *next = self->constants;
    for (size_t i = 0; i < site->network->electrodes; i++) {
        *next++ = (float)pass->ranges[i].low;
        *next++ = (float)pass->ranges[i].high;
    }
    for (size_t i = 0; i < site->network->readouts; i++) {
        *next++ = (float)site->network->source->amplification[i];
    }
    MV_TRY(opencl_send(site, self->values.memory, 0, pass->value_count, pass->values, error));
    return opencl_send(site, self->values.memory, pass->value_count, constant_count(site->network),
                       self->constants, error);
}

static mv_status queue_forward(opencl_passes *self, const mv_layers_pass *pass, const float *inputs,
                               float *outputs, mv_error *error) {
    const opencl_site *site = &self->launcher.site;
    MV_TRY(send_values(self, pass, error));
    MV_TRY(opencl_send(site, self->inputs.memory, 0, pass->rows * mv_row_size(pass->layers->in),
                       inputs, error));
    for (size_t i = 0; i < pass->depth; i++) {
        const mv_layer_plan *plan = &pass->layers[i];
        for (size_t row = 0; row < pass->rows; row += rows_in_a_piece(self, pass, i)) {
            MV_TRY(go_forward(self, self->layers[i].kind, call_of(self, pass, i, row), error));
        }
        if (self->layers[i].kind == BATCH_NORM && pass->learning > 0) {
            MV_TRY(opencl_fetch(site, self->values.memory, plan->offset, 2 * plan->in.channels,
                                pass->values + plan->offset, error));
        }
    }
    const size_t last = pass->depth - 1;
    return opencl_fetch(site, self->layers[last].outputs.memory, 0,
                        pass->rows * mv_row_size(pass->layers[last].out), outputs, error);
}

mv_status opencl_passes_forward(opencl_passes *passes, const mv_layers_pass *pass,
                                const float *inputs, float *outputs, mv_error *error) {
    MV_TRY(passes->network == pass->network ? MV_OK : learn_layers(passes, pass, error));
    MV_TRY(make_room(passes, pass, error));
    return finish(&passes->launcher.site, queue_forward(passes, pass, inputs, outputs, error),
                  error);
}

/* A layer of several pieces has kept the slopes of one only, so it works them out again. */
static mv_status go_back(const opencl_passes *self, const mv_layers_pass *pass, size_t index,
                         opencl_call call, mv_error *error) {
    const layer_kind kind = self->layers[index].kind;
    const size_t in = call.facts.in, electrodes = self->launcher.site.network->electrodes;
    const size_t sums = kind == NODES        ? call.facts.nodes * (electrodes - call.facts.inputs)
                        : kind == BATCH_NORM ? call.facts.channels
                        : kind == LINEAR     ? (in + 1) * call.facts.out
                                             : in;
    MV_TRY(call.facts.rows < pass->rows ? go_forward(self, kind, call, error) : MV_OK);
    MV_TRY(opencl_launch(&self->launcher, kinds[kind].gradient, sums, call, error));
    return index > 0 ? opencl_launch(&self->launcher, kinds[kind].backward, call.facts.rows * in,
                                     call, error)
                     : MV_OK;
}

static mv_status queue_backward(const opencl_passes *self, const mv_layers_pass *pass,
                                const float *by_outputs, float *gradient, mv_error *error) {
    const opencl_site *site = &self->launcher.site;
    const size_t last = pass->depth - 1;
    const float zero = 0;
    MV_TRY(opencl_check(site->device,
                        clEnqueueFillBuffer(site->queue, self->gradient.memory, &zero, sizeof zero,
                                            0, pass->value_count * sizeof zero, 0, NULL, NULL),
                        "clear a buffer", error));
    MV_TRY(opencl_send(site, self->slopes[last % 2].memory, 0,
                       pass->rows * mv_row_size(pass->layers[last].out), by_outputs, error));
    for (size_t i = pass->depth; i-- > 0;) {
        for (size_t row = 0; row < pass->rows; row += rows_in_a_piece(self, pass, i)) {
            MV_TRY(go_back(self, pass, i, call_of(self, pass, i, row), error));
        }
    }
    return opencl_fetch(site, self->gradient.memory, 0, pass->value_count, gradient, error);
}

mv_status opencl_passes_backward(opencl_passes *passes, const mv_layers_pass *pass,
                                 const float *by_outputs, float *gradient, mv_error *error) {
    return finish(&passes->launcher.site, queue_backward(passes, pass, by_outputs, gradient, error),
                  error);
}
