/* A surrogate: a dense network that was fitted to a chip's measurements. */
#include "common/formats/surrogate.h"
#include "plugins/model/mlp/forward.h"
#include "plugins/model/mlp/gradient.h"
#include "plugins/model/mlp/train/trainer.h"
#include <glib.h>

typedef struct mlp {
    mv_surrogate *surrogate;
    mv_dense_network dense; /* the file's, with the amplification in force */
    double *amplification;
    mv_range clipping;
    mv_device_info info;
    mlp_network *network;
    /* Made when first needed. */
    mlp_network *backward;
    float *pull_back_workspace;
} mlp;

static const mv_option options[] = {
    {.name = "file",
     .type = MV_OPTION_FILE,
     .help = "The surrogate: safetensors, or a checkpoint from brains-py",
     .required = true},
    {.name = "activation",
     .type = MV_OPTION_CHOICE,
     .help = "Follows each hidden layer; required for a checkpoint that names none",
     .choices = MV_ACTIVATION_CHOICES},
    {.name = "noise_std",
     .type = MV_OPTION_REAL,
     .help = "The standard deviation of Gaussian noise added to each current",
     .unit = "nA",
     .fallback = "0",
     .max = INFINITY},
    {.name = "amplification",
     .type = MV_OPTION_REAL,
     .help = "Replaces the file's factor from network output to current: one, or one a read-out",
     .unit = "nA",
     .list_depth = 1},
    {.name = "clipping",
     .type = MV_OPTION_RANGE,
     .help = "Replaces the file's limits of the current",
     .unit = "nA"},
    {.name = "kernel",
     .type = MV_OPTION_CHOICE,
     .help = "The instruction set; auto takes the fastest that this processor has",
     .choices = "auto|avx512|avx2|neon|portable",
     .fallback = "auto"},
    {0}};

static mv_status choose_kernel(const mv_value *choice, const mlp_kernel **kernel, mv_error *error) {
    const bool any = strcmp(choice->text, "auto") == 0;
    *kernel = any ? mlp_fastest_kernel() : mlp_kernel_named(choice->text);
    if (!*kernel) {
        return mv_fail_at(error, choice, "this processor cannot run the kernel '%s'; use 'auto'",
                          choice->text);
    }
    return MV_OK;
}

static mv_status settle_activation(mlp *model, const mv_value *section, mv_error *error) {
    const mv_value *given = mv_get(section, "activation"), *file = mv_get(section, "file");
    const char *own = mv_activation_name(model->dense.activation);
    if (!given) {
        return model->surrogate->activation_unknown
                   ? mv_fail_at(error, file,
                                "%s names no activation, and a wrong one gives wrong currents; set "
                                "model.activation (brains-py's default is relu)",
                                file->text)
                   : MV_OK;
    }
    if (!model->surrogate->activation_unknown && model->dense.depth > 1 &&
        strcmp(given->text, own) != 0) {
        return mv_fail_at(error, given, "model.activation is %s, but %s is a network of %s",
                          given->text, file->text, own);
    }
    return mv_activation_parse(given->text, &model->dense.activation, error);
}

static mv_status replace_amplification(mlp *model, const mv_value *given, mv_error *error) {
    const size_t readouts = model->info.readouts;
    if (given->count != 1 && given->count != readouts) {
        return mv_fail_at(error, given,
                          "amplification has %zu values, but the model has %zu read-out%s",
                          given->count, readouts, readouts == 1 ? "" : "s");
    }
    model->dense.amplification = model->amplification = g_new(double, readouts);
    for (size_t i = 0; i < readouts; i++) {
        model->amplification[i] = given->items[i % given->count]->real;
        if (model->amplification[i] == 0.0) {
            return mv_fail_at(error, given, "an amplification of 0 would make every current 0");
        }
    }
    return MV_OK;
}

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    const mlp_kernel *kernel;
    MV_TRY(choose_kernel(mv_get(setup->options, "kernel"), &kernel, error));
    mlp *model = *self = g_new0(mlp, 1);
    MV_TRY(mv_surrogate_load(mv_get_text(setup->options, "file"), &model->surrogate, error));
    model->dense = model->surrogate->network;
    MV_TRY(settle_activation(model, setup->options, error));
    model->info = (mv_device_info){.electrodes = model->dense.layers[0].inputs,
                                   .readouts = model->dense.layers[model->dense.depth - 1].outputs,
                                   .ranges = model->surrogate->ranges,
                                   .clipping = model->surrogate->clipping,
                                   .noise_std = mv_get_real(setup->options, "noise_std")};

    const mv_value *amplification = mv_get(setup->options, "amplification");
    if (amplification) {
        MV_TRY(replace_amplification(model, amplification, error));
    }
    const mv_value *clipping = mv_get(setup->options, "clipping");
    if (clipping) {
        model->clipping = (mv_range){clipping->items[0]->real, clipping->items[1]->real};
        model->info.clipping = &model->clipping;
    }
    model->network = mlp_network_pack(&model->dense, kernel, MLP_FORWARD);
    return model->network ? MV_OK : mv_fail_memory(error);
}

static void destroy(void *self) {
    mlp *model = self;
    free(model->pull_back_workspace);
    mlp_network_free(model->backward);
    mlp_network_free(model->network);
    g_free(model->amplification);
    g_clear_pointer(&model->surrogate, mv_surrogate_free);
    g_free(model);
}

static void describe(void *self, mv_device_info *info) {
    const mlp *model = self;
    info->electrodes = model->info.electrodes;
    info->readouts = model->info.readouts;
    info->ranges = model->info.ranges;
    info->clipping = model->info.clipping;
    info->noise_std = model->info.noise_std;
}

static size_t workspace_size(void *self) {
    return mlp_forward_workspace_size(((const mlp *)self)->network);
}

static mv_status evaluate(void *self, const mv_batch *batch, size_t first, size_t count,
                          void *workspace, double *currents, mv_error *error G_GNUC_UNUSED) {
    mlp_forward(((const mlp *)self)->network, batch, first, count, workspace, currents);
    return MV_OK;
}

static const mv_dense_network *dense_network(void *self) {
    return &((const mlp *)self)->dense;
}

static mv_status prepare(void *self, size_t *bytes, mv_error *error) {
    mlp *model = self;
    if (!model->backward) {
        model->backward = mlp_network_pack(&model->dense, model->network->kernel, MLP_BACKWARD);
    }
    *bytes = mlp_gradient_workspace_size(model->network);
    return model->backward ? MV_OK : mv_fail_memory(error);
}

static mv_status differentiate(void *self, const mv_batch *batch, size_t first, size_t count,
                               void *workspace, double *currents, float *slopes,
                               mv_error *error G_GNUC_UNUSED) {
    const mlp *model = self;
    mlp_differentiate((mlp_gradient){model->network, model->backward}, batch, first, count,
                      workspace, currents, slopes);
    return MV_OK;
}

static mv_status pull_back(void *self, const mv_batch *batch, const double *weights,
                           double *gradients, mv_error *error) {
    mlp *model = self;
    size_t bytes;
    MV_TRY(prepare(model, &bytes, error));
    if (!model->pull_back_workspace) {
        model->pull_back_workspace = mlp_allocate(bytes / sizeof(float));
    }
    if (!model->pull_back_workspace) {
        return mv_fail_memory(error);
    }
    mlp_pull_back((mlp_gradient){model->network, model->backward}, batch, weights,
                  model->pull_back_workspace, gradients);
    return MV_OK;
}

static const mv_model_ops ops = {.size = sizeof ops,
                                 .describe = describe,
                                 .workspace_size = workspace_size,
                                 .evaluate = evaluate};
static const mv_dense_extension dense = {.network = dense_network};
static const mv_model_gradient_extension gradient = {.pull_back = pull_back};
static const mv_model_jacobian_extension jacobian = {.prepare = prepare,
                                                     .differentiate = differentiate};
static const mv_extension extensions[] = {{MV_DENSE_EXTENSION, &dense},
                                          {MV_MODEL_GRADIENT_EXTENSION, &gradient},
                                          {MV_MODEL_JACOBIAN_EXTENSION, &jacobian},
                                          {MV_TRAINING_EXTENSION, &mlp_training},
                                          {0}};

MV_PLUGIN(.kind = MV_MODEL, .name = "mlp",
          .help = "A dense neural network that was fitted to a chip's measurements",
          .options = options, .create = create, .destroy = destroy, .ops = &ops,
          .extensions = extensions);
