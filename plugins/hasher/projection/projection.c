#include "common/numeric/element.h"
#include "common/numeric/siphash.h"

#include <glib.h>

enum { MAX_COMPONENTS = 1024 };

static const mv_option options[] = {
    {.name = "components",
     .type = MV_OPTION_INT,
     .min = 1,
     .max = MAX_COMPONENTS,
     .fallback = "16",
     .help = "Columns of the random matrix"},
    {.name = "seed", .type = MV_OPTION_SEED, .fallback = "0", .help = "Picks the random matrix"},
    {.name = "matrix",
     .type = MV_OPTION_REAL,
     .list_depth = 2,
     .help = "A matrix to use in place of the random one, with a row for each value of the input"},
    {.name = "resolution",
     .type = MV_OPTION_REAL,
     .min = 0,
     .max = INFINITY,
     .fallback = "0",
     .help = "The width of a cell along each component; 0 leaves only bfloat16's own rounding"},
    {0}};

typedef struct projector {
    const mv_value *given; /* the option `matrix`, or NULL */
    mv_random stream;
    double resolution;
    size_t features, components;
    float *matrix; /* features x components, rounded to bfloat16 */
} projector;

static float round_to_bfloat16(double value) {
    return mv_bfloat16_value(mv_bfloat16_from((float)value));
}

static mv_status check_matrix(const mv_value *matrix, mv_error *error) {
    const size_t columns = matrix->count > 0 ? matrix->items[0]->count : 0;
    if (columns == 0 || columns > MAX_COMPONENTS) {
        return mv_fail_at(error, matrix, "the matrix needs 1 to %d columns, not %zu",
                          MAX_COMPONENTS, columns);
    }
    for (size_t i = 1; i < matrix->count; i++) {
        if (matrix->items[i]->count != columns) {
            return mv_fail_at(error, matrix->items[i],
                              "this row of the matrix has %zu values, but the first has %zu",
                              matrix->items[i]->count, columns);
        }
    }
    return MV_OK;
}

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    const uint64_t seed = (uint64_t)mv_get_int(setup->options, "seed");
    projector made = {.given = mv_get(setup->options, "matrix"),
                      .stream = mv_random_stream(setup->host, seed, "projection"),
                      .resolution = mv_get_real(setup->options, "resolution"),
                      .components = mv_get_size(setup->options, "components")};
    if (made.given) {
        MV_TRY(check_matrix(made.given, error));
        made.components = made.given->items[0]->count;
    }
    *self = g_memdup2(&made, sizeof made);
    return MV_OK;
}

static void destroy(void *self) {
    g_free(((projector *)self)->matrix);
    g_free(self);
}

/* Adds rows to the matrix and never changes one, so a key does not depend on earlier calls. */
static mv_status grow_matrix(projector *self, size_t features, mv_error *error) {
    if (features <= self->features) {
        return MV_OK;
    }
    float *matrix = g_try_realloc_n(self->matrix, features, self->components * sizeof *matrix);
    if (!matrix) {
        return mv_fail_memory(error);
    }
    for (size_t i = self->features; i < features; i++) {
        for (size_t j = 0; j < self->components; j++) {
            matrix[i * self->components + j] =
                round_to_bfloat16(self->given ? self->given->items[i]->items[j]->real
                                              : mv_random_normal(&self->stream));
        }
    }
    self->matrix = matrix;
    self->features = features;
    return MV_OK;
}

static uint64_t row_key(const projector *self, const mv_rows *rows, size_t row) {
    float sums[MAX_COMPONENTS];
    memset(sums, 0, self->components * sizeof *sums);
    for (size_t i = 0; i < rows->length; i++) {
        const float value = round_to_bfloat16(mv_element_real(rows, row * rows->length + i));
        for (size_t j = 0; j < self->components; j++) {
            sums[j] += value * self->matrix[i * self->components + j];
        }
    }
    uint16_t cell[MAX_COMPONENTS], scratch[MAX_COMPONENTS];
    for (size_t j = 0; j < self->components; j++) {
        const double place = self->resolution > 0 ? floor(sums[j] / self->resolution) : sums[j];
        cell[j] = mv_bfloat16_from((float)place);
    }
    return mv_siphash_bfloat16(&MV_SIPHASH_1_3, cell, self->components, scratch);
}

static mv_status hash(void *instance, const mv_rows *rows, uint64_t *keys, mv_error *error) {
    projector *self = instance;
    if (self->given && self->given->count != rows->length) {
        return mv_fail_at(error, self->given,
                          "the matrix has %zu rows, but the rows to hash have %zu values",
                          self->given->count, rows->length);
    }
    MV_TRY(grow_matrix(self, rows->length, error));
    for (size_t row = 0; row < rows->count; row++) {
        keys[row] = row_key(self, rows, row);
    }
    return MV_OK;
}

static const mv_hasher_ops ops = {.size = sizeof ops, .hash = hash};

MV_PLUGIN(.kind = MV_HASHER, .name = "projection",
          .help = "SipHash of a random projection, so that rows close together share a key",
          .options = options, .create = create, .destroy = destroy, .ops = &ops);
