#include "common/formats/npy_table.h"

#include "common/formats/archive.h"
#include "common/formats/npy.h"
#include "common/system/file.h"
#include <math.h>

enum { ROWS_OBSERVED = 500, MAGIC_BYTES = 8 };
static const size_t MOST_BYTES = (size_t)4 << 30;

typedef struct array {
    GBytes *bytes;
    const uint8_t *elements;
    mv_npy npy;
    size_t size, rows, columns; /* the size of an element */
} array;

struct mv_npy_table {
    array parts[2];
};

/* Further dimensions, such as an image's, are laid out in one row. */
static mv_status parse(array *self, const char *path, mv_error *error) {
    size_t size;
    const uint8_t *data = g_bytes_get_data(self->bytes, &size);
    const mv_npy *npy = &self->npy;
    MV_TRY(mv_npy_parse(data, size, path, &self->npy, error));
    self->size = mv_npy_element_size(npy->type);
    const char *fault = self->size == 0 ? "it must hold little-endian floats or whole numbers"
                        : npy->dimensions == 0 || npy->count == 0 ? "it has no rows"
                        : npy->dimensions > 2 && npy->fortran_order
                            ? "save it in C order, as numpy.ascontiguousarray gives it"
                        : npy->count > (size - npy->data_offset) / self->size ? "it is truncated"
                                                                              : NULL;
    if (fault) {
        return mv_fail(error, MV_BAD_INPUT, "%s: %s", path, fault);
    }
    self->elements = data + npy->data_offset;
    self->rows = npy->shape[0];
    self->columns = npy->count / self->rows;
    return MV_OK;
}

static mv_status read_members(const char *path, mv_npy_table *self, mv_error *error) {
    static const char *const names[2][6] = {
        {"inputs.npy", "x.npy", "data.npy"},
        {"outputs.npy", "targets.npy", "target.npy", "y.npy", "labels.npy"}};
    g_autoptr(zip_t) archive = NULL;
    MV_TRY(mv_archive_open(path, NULL, 0, &archive, error));
    for (size_t part = 0; part < 2; part++) {
        for (const char *const *name = names[part]; *name && !self->parts[part].bytes; name++) {
            const zip_int64_t at = zip_name_locate(archive, *name, ZIP_FL_NOCASE);
            if (at >= 0) {
                MV_TRY(mv_archive_read(archive, zip_get_name(archive, (zip_uint64_t)at, 0),
                                       MOST_BYTES, &self->parts[part].bytes, error));
            }
        }
    }
    return self->parts[0].bytes
               ? MV_OK
               : mv_fail(
                     error, MV_BAD_INPUT,
                     "a zip archive without the array 'inputs'; an .npz file needs 'inputs' and "
                     "'outputs', and a workbook must be saved as \"CSV UTF-8\"");
}

static double element(const mv_npy_table *self, size_t row, size_t column) {
    const array *part = &self->parts[column >= self->parts[0].columns];
    column -= part == self->parts ? 0 : self->parts[0].columns;
    const size_t at =
        part->npy.fortran_order ? column * part->rows + row : row * part->columns + column;
    return mv_npy_element(part->npy.type, part->elements + at * part->size);
}

/* A pipe can be read only once, and is taken for text. */
static size_t read_start(const char *path, uint8_t start[MAGIC_BYTES]) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    const size_t size = file ? fread(start, 1, MAGIC_BYTES, file) : 0;
    g_clear_pointer(&file, fclose);
    return size;
}

mv_status mv_npy_table_open(mv_table *table, mv_npy_table **arrays, mv_error *error) {
    uint8_t start[MAGIC_BYTES];
    const size_t size = read_start(table->path, start);
    const bool archive = mv_archive_has_magic(start, size);
    if (!archive && !mv_npy_has_magic(start, size)) {
        return MV_OK;
    }
    mv_npy_table *self = *arrays = g_new0(mv_npy_table, 1);
    array *inputs = &self->parts[0], *outputs = &self->parts[1];
    if (!archive) {
        MV_TRY(mv_file_read(table->path, MOST_BYTES, &inputs->bytes, error));
    } else if (read_members(table->path, self, error) != MV_OK) {
        return mv_fail(error, MV_BAD_INPUT, "%s: %s", table->path, error->message);
    }
    MV_TRY(parse(inputs, table->path, error));
    MV_TRY(outputs->bytes ? parse(outputs, table->path, error) : MV_OK);
    if (outputs->bytes && outputs->rows != inputs->rows) {
        return mv_fail(error, MV_BAD_INPUT, "%s: it has %zu rows of inputs, but %zu of outputs",
                       table->path, inputs->rows, outputs->rows);
    }
    table->inputs = archive || inputs->npy.dimensions > 2 ? inputs->columns : 0;
    MV_TRY(mv_table_shape(table, inputs->columns + outputs->columns, error));
    for (size_t i = 0; i < MIN(inputs->rows, ROWS_OBSERVED) * table->width; i++) {
        mv_column_observe(&table->all[i % table->width],
                          element(self, i / table->width, i % table->width));
    }
    return MV_OK;
}

mv_status mv_npy_table_row(const mv_npy_table *arrays, const mv_table *table, size_t row,
                           double *cells, bool *more, mv_error *error) {
    *more = row < arrays->parts[0].rows;
    for (size_t i = 0; *more && i < table->columns; i++) {
        const mv_taken *taken = &table->taken[i];
        cells[i] = element(arrays, row, taken->column) * (taken->power ? pow(10, taken->power) : 1);
        if (!isfinite(cells[i]) && !table->gaps) {
            return mv_fail(error, MV_BAD_INPUT, "%s: row %zu, column %zu is not a finite number",
                           table->path, row + 1, taken->column + 1);
        }
    }
    return MV_OK;
}

void mv_npy_table_free(mv_npy_table *arrays) {
    for (size_t i = 0; arrays && i < G_N_ELEMENTS(arrays->parts); i++) {
        g_clear_pointer(&arrays->parts[i].bytes, g_bytes_unref);
    }
    g_free(arrays);
}
