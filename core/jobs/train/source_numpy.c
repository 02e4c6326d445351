/* Readings from NumPy: one array of voltages and then currents, or brainspy-smg's .npz. */
#include "core/jobs/train/source.h"

#include "common/formats/archive.h"
#include "common/formats/npy.h"
#include "common/formats/pickle.h"
#include "common/numeric/microvolt.h"
#include <sys/stat.h>

enum { MOST_CONFIG_BYTES = 16 << 20 };

/* An array that is read once, from a file or from a member of an archive. */
typedef struct array {
    char *name;
    FILE *file;
    zip_file_t *member;
    mv_npy npy;
    size_t rows, columns;
    uint8_t *buffer; /* of MV_NPY_MAX_HEADER bytes */
    size_t at, filled;
} array;

static void array_clear(array *self) {
    g_clear_pointer(&self->file, fclose);
    g_clear_pointer(&self->member, zip_fclose);
    g_free(self->buffer);
    g_free(self->name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(array, array_clear)

/* False if reading fails, which for a member includes a wrong checksum at its end. */
static bool refill(array *self) {
    self->filled -= self->at;
    memmove(self->buffer, self->buffer + self->at, self->filled);
    self->at = 0;
    uint8_t *end = self->buffer + self->filled;
    const size_t available = MV_NPY_MAX_HEADER - self->filled;
    const zip_int64_t got = self->member ? zip_fread(self->member, end, available)
                                         : (zip_int64_t)fread(end, 1, available, self->file);
    self->filled += (size_t)MAX(got, 0);
    return got >= 0;
}

static mv_status read_header(array *self, uint64_t size, mv_error *error) {
    const mv_npy *npy = &self->npy;
    self->buffer = g_malloc(MV_NPY_MAX_HEADER);
    if (!refill(self)) {
        return mv_fail(error, MV_BAD_INPUT, "%s: damaged, and cannot be read", self->name);
    }
    MV_TRY(mv_npy_parse(self->buffer, self->filled, self->name, &self->npy, error));
    self->at = npy->data_offset;
    const size_t element = mv_npy_element_size(npy->type);
    if (element == 0) {
        g_autofree char *type = g_strescape(npy->type, NULL);
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: its type is '%s'; save it as little-endian float32 or float64",
                       self->name, type);
    }
    if (npy->dimensions < 1 || npy->dimensions > 2) {
        return mv_fail(error, MV_BAD_INPUT, "%s: it has %zu dimensions, and not a row a reading",
                       self->name, npy->dimensions);
    }
    if (size < npy->data_offset || npy->count > (size - npy->data_offset) / element) {
        return mv_fail(error, MV_BAD_INPUT, "%s: truncated: too short for its %zu numbers",
                       self->name, npy->count);
    }
    self->rows = npy->shape[0];
    self->columns = npy->dimensions == 2 ? npy->shape[1] : 1;
    return MV_OK;
}

/* Into the first columns of `cells`, whose rows are `width` long. */
static mv_status copy_elements(array *self, float *cells, size_t width, mv_error *error) {
    const size_t element = mv_npy_element_size(self->npy.type);
    const bool by_column = self->npy.fortran_order;
    const size_t runs = by_column ? self->columns : self->rows;
    const size_t length = by_column ? self->rows : self->columns;
    bool whole = true;
    for (size_t run = 0; whole && run < runs; run++) {
        for (size_t i = 0; whole && i < length; i++) {
            whole = self->filled - self->at >= element || (refill(self) && self->filled >= element);
            if (whole) {
                cells[by_column ? i * width + run : run * width + i] =
                    (float)mv_npy_element(self->npy.type, self->buffer + self->at);
                self->at += element;
            }
        }
    }
    return whole && refill(self)
               ? MV_OK
               : mv_fail(error, MV_BAD_INPUT, "%s: truncated or damaged", self->name);
}

mv_status mv_source_read_npy(mv_source *source, mv_error *error) {
    g_auto(array) table = {.name = g_strdup(source->path), .file = fopen(source->path, "rbe")};
    struct stat info;
    if (!table.file || fstat(fileno(table.file), &info) != 0) {
        return mv_fail(error, MV_BAD_INPUT, "%s: cannot open it", source->path);
    }
    MV_TRY(read_header(&table, (uint64_t)info.st_size, error));
    if (table.rows > 0 && table.columns > table.rows) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: it has %zu rows and %zu columns; save it transposed, a row a reading",
                       source->path, table.rows, table.columns);
    }
    /* Where there is nothing to choose, the file need not be held in memory. */
    const bool keys = mv_source_listed(source->options, "inputs", source->index) ||
                      mv_source_listed(source->options, "outputs", source->index);
    if (table.rows > 0 && table.columns > 1 && (keys || mv_source_electrodes(source) == 0)) {
        return mv_source_read_table(source, error);
    }
    float *cells;
    MV_TRY(mv_source_shape_unnamed(source, table.columns, error));
    MV_TRY(mv_source_extend(source, table.rows, &cells, error));
    return copy_elements(&table, cells, table.columns, error);
}

static mv_status open_member(const mv_source *source, zip_t *archive, const char *key, array *self,
                             mv_error *error) {
    g_autofree char *member = g_strconcat(key, ".npy", NULL);
    self->name = g_strdup_printf("%s: %s", source->path, key);
    zip_stat_t info;
    if (zip_stat(archive, member, 0, &info) != 0) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: a zip archive without the array '%s'; an .npz file needs 'inputs' and "
                       "'outputs'",
                       source->path, key);
    }
    self->member = zip_fopen(archive, member, 0);
    return self->member ? read_header(self, info.size, error)
                        : mv_fail(error, MV_BAD_INPUT, "%s: %s", self->name, zip_strerror(archive));
}

static void take_numbers(const mv_pickled *configs, const char *key, GArray *numbers) {
    if (numbers->len == 0 && !mv_pickled_numbers(mv_pickled_find(configs, key), numbers)) {
        g_array_set_size(numbers, 0);
    }
}

/* The sampling's config is a dict, pickled as the one item of an array. */
static mv_status read_facts(mv_source *source, zip_t *archive, mv_error *error) {
    static const char member[] = "sampling_configs.npy";
    if (zip_name_locate(archive, member, 0) < 0) {
        return MV_OK;
    }
    g_autoptr(GBytes) bytes = NULL;
    g_autoptr(mv_pickle) pickle = NULL;
    mv_npy npy;
    size_t size;
    MV_TRY(mv_archive_read(archive, member, MOST_CONFIG_BYTES, &bytes, error));
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    MV_TRY(mv_npy_parse(data, size, member, &npy, error));
    if (!g_str_equal(npy.type, "|O")) {
        return MV_OK;
    }
    MV_TRY(mv_pickle_read(data + npy.data_offset, size - npy.data_offset, &pickle, error));
    const mv_pickled *configs =
        mv_pickled_item(mv_pickled_item(pickle->root->state, MV_NUMPY_ARRAY_BYTES), 0);
    take_numbers(configs, "electrode_info.activation_electrodes.voltage_ranges", source->ranges);
    take_numbers(configs, "driver.instruments_setup.activation_voltage_ranges", source->ranges);
    take_numbers(configs, "electrode_info.output_electrodes.clipping_value", source->clipping);
    for (size_t i = 0; i < source->ranges->len; i++) {
        double *limit = &g_array_index(source->ranges, double, i);
        *limit = mv_nearest_microvolt(*limit);
    }
    return MV_OK;
}

mv_status mv_source_read_npz(mv_source *source, mv_error *error) {
    g_autoptr(zip_t) archive = NULL;
    if (mv_archive_open(source->path, NULL, 0, &archive, error) != MV_OK ||
        read_facts(source, archive, error) != MV_OK) {
        return mv_fail(error, MV_BAD_INPUT, "%s: %s", source->path, error->message);
    }
    g_auto(array) inputs = {0};
    g_auto(array) outputs = {0};
    MV_TRY(open_member(source, archive, "inputs", &inputs, error));
    MV_TRY(open_member(source, archive, "outputs", &outputs, error));
    if (inputs.rows != outputs.rows) {
        return mv_fail(error, MV_BAD_INPUT, "%s: it has %zu rows of inputs, but %zu of outputs",
                       source->path, inputs.rows, outputs.rows);
    }
    float *cells;
    MV_TRY(mv_source_shape(source, inputs.columns, outputs.columns, error));
    MV_TRY(mv_source_extend(source, inputs.rows, &cells, error));
    const size_t width = inputs.columns + outputs.columns;
    MV_TRY(copy_elements(&inputs, cells, width, error));
    return copy_elements(&outputs, cells + inputs.columns, width, error);
}
