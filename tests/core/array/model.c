#include "tests/core/array/checks.h"

#define EACH_TYPE(X)                                                                               \
    X(BOOL, bool)                                                                                  \
    X(INT8, int8_t)                                                                                \
    X(INT16, int16_t)                                                                              \
    X(INT32, int32_t)                                                                              \
    X(INT64, int64_t)                                                                              \
    X(UINT8, uint8_t)                                                                              \
    X(UINT16, uint16_t) X(UINT32, uint32_t) X(UINT64, uint64_t) X(FLOAT32, float) X(FLOAT64, double)

// NOLINTBEGIN(bugprone-macro-parentheses): types
double read_element(const void *element, mv_dtype dtype) {
#define READ(id, type)                                                                             \
    if (dtype == MV_DTYPE_##id) {                                                                  \
        return (double)*(const type *)element;                                                     \
    }
    EACH_TYPE(READ)
    return NAN;
}

void write_element(void *element, mv_dtype dtype, double value) {
#define WRITE(id, type)                                                                            \
    if (dtype == MV_DTYPE_##id) {                                                                  \
        *(type *)element = (type)value;                                                            \
    }
    EACH_TYPE(WRITE)
}
// NOLINTEND(bugprone-macro-parentheses)

void *element_at(const mv_view *view, const mv_box *box, const uint64_t *index) {
    uint64_t within[MV_MAX_AXES] = {0};
    for (size_t axis = 0; axis < box->axes; axis++) {
        within[axis] = index[axis] - box->start[axis];
    }
    return mv_view_at(view, within);
}

mv_partition random_partition(mv_random *random, size_t locales, const mv_partition *shaped) {
    static const mv_distribution kinds[] = {MV_BLOCK, MV_BLOCK,  MV_BLOCK,
                                            MV_SLAB,  MV_CLONED, MV_SINGLE};
    mv_partition partition = {.axes = shaped ? shaped->axes : 1 + mv_random_below(random, 4)};
    partition.distribution = kinds[mv_random_below(random, G_N_ELEMENTS(kinds))];
    partition.axis = mv_random_below(random, partition.axes);
    partition.owner = mv_random_below(random, locales);
    for (size_t axis = 0; axis < partition.axes; axis++) {
        const bool empty = mv_random_below(random, 40) == 0;
        const uint64_t length = empty ? 0 : 1 + mv_random_below(random, 24 / partition.axes);
        partition.shape[axis] = shaped ? shaped->shape[axis] : length;
        partition.halo[axis].low = mv_random_below(random, 4);
        partition.halo[axis].high = mv_random_below(random, 4);
    }
    if (partition.axes > 1 && locales % 2 == 0 && mv_random_below(random, 2)) {
        partition.grid[partition.axis] = 2;
    }
    return partition;
}

model model_of(mv_array *array, mv_locale locale) {
    model self = {.array = array, .partition = *mv_array_partition(array), .locale = locale};
    self.whole.axes = self.partition.axes;
    memcpy(self.whole.stop, self.partition.shape, sizeof self.whole.stop);
    self.values = g_new0(double, mv_box_cells(&self.whole) + 1);
    return self;
}

model model_new(mv_team *team, mv_random *random, const mv_partition *shaped) {
    const mv_locale locale = mv_random_below(random, 2) ? MV_NODE_LOCALE : MV_PROCESS_LOCALE;
    const size_t locales = locale == MV_NODE_LOCALE ? mv_team_nodes(team) : mv_team_size(team);
    const mv_dtype dtype = MV_DTYPE_BOOL + mv_random_below(random, MV_DTYPE_FLOAT64);
    const mv_partition partition = random_partition(random, locales, shaped);
    mv_array *array;
    OK(mv_array_new(team, dtype, &partition, locale, &array, &error));
    const model self = model_of(array, locale);
    model_check(&self, MV_PART);
    for (uint64_t cell = 0; cell < mv_box_cells(&self.whole); cell++) {
        self.values[cell] = (double)mv_random_below(random, dtype == MV_DTYPE_BOOL ? 2 : 100);
    }
    const mv_box part = mv_array_box(array, MV_PART);
    const mv_view view = mv_array_view(array, MV_PART);
    EACH_CELL(at, &part) {
        write_element(element_at(&view, &part, at.index), dtype, *model_at(&self, at.index));
    }
    return self;
}

void model_free(model *self) {
    mv_array_free(self->array);
    g_free(self->values);
}

double *model_at(const model *self, const uint64_t *index) {
    uint64_t cell = 0;
    for (size_t axis = 0; axis < self->whole.axes; axis++) {
        CHECK(index[axis] < self->whole.stop[axis]);
        cell = cell * self->whole.stop[axis] + index[axis];
    }
    return &self->values[cell];
}

void model_check(const model *self, mv_region region) {
    const mv_box box = mv_array_box(self->array, region);
    const mv_view view = mv_array_view(self->array, region);
    EACH_CELL(at, &box) {
        CHECK(read_element(element_at(&view, &box, at.index), view.dtype) ==
              *model_at(self, at.index));
    }
}
