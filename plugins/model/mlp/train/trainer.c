/* A batch is cut into shards by its size alone, and their gradients are added in order. So the
 * number of threads changes nothing in the result. */
#include "plugins/model/mlp/train/trainer.h"

#include "common/system/pool.h"
#include "plugins/model/mlp/network.h"
#include "plugins/model/mlp/train/adam.h"
#include "plugins/model/mlp/train/parameters.h"
#include "plugins/model/mlp/train/passes.h"
#include <glib.h>

enum { MOST_SHARDS = 16, FEWEST_SHARD_ROWS = 2 * MLP_CHUNK_ROWS, STATE_VERSION = 1 };

typedef struct trainer {
    mv_training training;
    mlp_shape shape;
    mv_pool *pool;
    mlp_passes *passes[MOST_SHARDS]; /* one a thread */
    float *parameters, *kept;        /* these, the moments and the gradients lie forward */
    float *backward;                 /* the present parameters again */
    float *plain;                    /* for what comes in or goes out */
    mlp_moments moments;
    float *gradients[MOST_SHARDS];
    uint64_t steps;
} trainer;

/* The work of one call. */
typedef struct shards {
    const trainer *trainer;
    const float *parameters;
    mv_training_rows rows;
    size_t count, rows_each;
    double rate, squares[MOST_SHARDS];
    float *outputs;
} shards;

static mlp_offsets ends(const trainer *self) {
    return self->shape.starts[self->shape.depth];
}

static size_t most_shards(size_t rows) {
    return CLAMP(rows / FEWEST_SHARD_ROWS, 1, MOST_SHARDS);
}

static shards cut(const trainer *self, const float *parameters, mv_training_rows rows) {
    const size_t chunks = (rows.count + MLP_CHUNK_ROWS - 1) / MLP_CHUNK_ROWS;
    const size_t most = most_shards(rows.count), chunks_each = MAX((chunks + most - 1) / most, 1);
    return (shards){.trainer = self,
                    .parameters = parameters,
                    .rows = rows,
                    .count = (chunks + chunks_each - 1) / chunks_each,
                    .rows_each = chunks_each * MLP_CHUNK_ROWS};
}

static mv_training_rows shard_rows(const shards *work, size_t shard) {
    const size_t first = shard * work->rows_each;
    return (mv_training_rows){work->rows.table, work->rows.picks + first,
                              MIN(work->rows.count - first, work->rows_each)};
}

static bool allocate(trainer *self, size_t threads) {
    float **const arrays[] = {&self->parameters, &self->kept, &self->moments.mean,
                              &self->moments.square};
    self->backward = mlp_allocate(ends(self).backward + 1); /* a lone layer has none */
    bool enough = self->backward;
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        *arrays[i] = mlp_allocate(ends(self).forward);
        enough = enough && *arrays[i];
    }
    for (size_t i = 0; i < most_shards(mv_get_size(self->training.options, "batch_size")); i++) {
        self->gradients[i] = mlp_allocate(ends(self).forward);
        enough = enough && self->gradients[i];
    }
    for (size_t i = 0; i < threads; i++) {
        self->passes[i] = mlp_passes_new(&self->shape, mlp_fastest_kernel());
        enough = enough && self->passes[i];
    }
    return enough;
}

static void keep(void *opaque) {
    trainer *self = opaque;
    memcpy(self->kept, self->parameters, ends(self).forward * sizeof *self->kept);
}

static void transpose_all(trainer *self) {
    for (size_t k = 0; k < self->shape.depth; k++) {
        mlp_forward_to_backward(&self->shape, k, self->parameters, self->backward);
    }
}

static mv_status open_trainer(const mv_training *training, void **opaque, mv_error *error) {
    trainer *self = *opaque = g_new0(trainer, 1);
    memcpy(&self->training, training, MIN(training->size, sizeof *training));
    MV_TRY(mlp_parameters_begin(training, &self->shape, &self->plain, error));
    const size_t given = mv_get_size(training->options, "threads");
    const size_t wanted = given ? given : mv_usable_cores(), threads = MIN(wanted, MOST_SHARDS);
    self->pool = mv_pool_new(threads);
    if (!allocate(self, threads)) {
        return mv_fail_memory(error);
    }
    mlp_plain_to_forward(&self->shape, self->plain, self->parameters);
    transpose_all(self);
    keep(self);
    return MV_OK;
}

static void close_trainer(void *opaque) {
    trainer *self = opaque;
    mv_pool_free(self->pool);
    for (size_t i = 0; i < MOST_SHARDS; i++) {
        mlp_passes_free(self->passes[i]);
        free(self->gradients[i]);
    }
    free(self->parameters);
    free(self->kept);
    free(self->moments.mean);
    free(self->moments.square);
    free(self->backward);
    g_free(self->plain);
    g_free(self);
}

static size_t parameter_count(void *opaque) {
    return ends(opaque).plain;
}

static void find_gradient(void *context, size_t shard, size_t thread) {
    shards *work = context;
    const trainer *self = work->trainer;
    const float weight = 1.0F / (float)(work->rows.count * self->training.readouts);
    work->squares[shard] =
        mlp_passes_gradient(self->passes[thread], work->parameters, self->backward,
                            shard_rows(work, shard), weight, self->gradients[shard]);
}

static void update_layer(void *context, size_t k, size_t thread G_GNUC_UNUSED) {
    const shards *work = context;
    const trainer *self = work->trainer;
    const size_t at = self->shape.starts[k].forward, count = self->shape.starts[k + 1].forward - at;
    for (size_t shard = 1; shard < work->count; shard++) {
        mlp_add(count, self->gradients[shard] + at, self->gradients[0] + at);
    }
    mlp_adam(self->steps, work->rate, count, self->gradients[0] + at,
             (mlp_moments){self->moments.mean + at, self->moments.square + at},
             self->parameters + at);
    mlp_forward_to_backward(&self->shape, k, self->parameters, self->backward);
}

static double learn(void *opaque, mv_training_rows batch, double rate) {
    trainer *self = opaque;
    shards work = cut(self, self->parameters, batch);
    mv_pool_run(self->pool, work.count, find_gradient, &work);
    for (size_t shard = 1; shard < work.count; shard++) {
        work.squares[0] += work.squares[shard];
    }
    self->steps++;
    work.rate = rate;
    mv_pool_run(self->pool, self->shape.depth, update_layer, &work);
    return work.squares[0];
}

static void predict_shard(void *context, size_t shard, size_t thread) {
    const shards *work = context;
    mlp_passes_predict(work->trainer->passes[thread], work->parameters, shard_rows(work, shard),
                       work->outputs + shard * work->rows_each * work->trainer->training.readouts);
}

static void predict(void *opaque, mv_training_rows rows, bool kept, float *currents) {
    const trainer *self = opaque;
    shards work = cut(self, kept ? self->kept : self->parameters, rows);
    work.outputs = currents;
    mv_pool_run(self->pool, work.count, predict_shard, &work);
}

static mv_status save(void *opaque, const char *path, mv_error *error) {
    const trainer *self = opaque;
    mlp_forward_to_plain(&self->shape, self->kept, self->plain);
    return mlp_parameters_save(&self->training, &self->shape, self->plain, path, error);
}

static void transfer(void *opaque, mv_state *state) {
    trainer *self = opaque;
    mv_state_version(state, STATE_VERSION);
    MV_STATE_FIELD(state, self->steps);
    float *const arrays[] = {self->parameters, self->kept, self->moments.mean,
                             self->moments.square};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        mlp_forward_to_plain(&self->shape, arrays[i], self->plain);
        MV_STATE_ARRAY(state, self->plain, ends(self).plain);
        mlp_plain_to_forward(&self->shape, self->plain, arrays[i]);
    }
    transpose_all(self);
}

const mv_training_extension mlp_training = {.open = open_trainer,
                                            .close = close_trainer,
                                            .parameter_count = parameter_count,
                                            .learn = learn,
                                            .predict = predict,
                                            .keep = keep,
                                            .save = save,
                                            .transfer = transfer};
