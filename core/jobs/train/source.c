/* Finds a source's file, tells its format, and reads what its folder says of the device. */
#include "core/jobs/train/source.h"

#include "common/formats/archive.h"
#include "common/formats/npy.h"
#include "common/formats/smg_facts.h"
#include "common/system/text.h"
#include "core/jobs/sample/files.h"
#include "core/runtime/config/python_yaml.h"
#include "core/runtime/folder/folder.h"
#include "core/runtime/plugin/runtime.h"

enum { MOST_NUMBERS = 1000000000, FIRST_ALLOCATION = 256, MAGIC_BYTES = 16 };

static const char SQLITE_MAGIC[MAGIC_BYTES] = "SQLite format 3";

mv_status mv_source_shape(mv_source *source, size_t electrodes, size_t readouts, mv_error *error) {
    mv_readings *readings = source->readings;
    if (electrodes < 1 || electrodes > MV_MAX_ELECTRODES || readouts < 1 ||
        readouts > MV_MAX_READOUTS) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: it has %zu columns of voltages and %zu of currents; training needs 1 "
                       "to %d of each",
                       source->path, electrodes, readouts, MV_MAX_ELECTRODES);
    }
    if (readings->electrodes == 0) {
        readings->electrodes = electrodes;
        readings->readouts = readouts;
    }
    if (electrodes != readings->electrodes || readouts != readings->readouts) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: it has %zu voltages and %zu currents in a row, but the data before it "
                       "have %zu and %zu",
                       source->path, electrodes, readouts, readings->electrodes,
                       readings->readouts);
    }
    return MV_OK;
}

size_t mv_source_electrodes(const mv_source *source) {
    const size_t ranges = source->ranges->len / 2;
    return source->electrodes ? source->electrodes : ranges > 1 ? ranges : 0;
}

mv_status mv_source_shape_unnamed(mv_source *source, size_t columns, mv_error *error) {
    const size_t known = mv_source_electrodes(source);
    if (known > 0 && known < columns) {
        mv_note(source->runtime, "%s: voltages from the first %zu columns; currents from the rest",
                source->path, known);
        return mv_source_shape(source, known, columns - known, error);
    }
    MV_TRY(mv_source_shape(source, MAX(columns, 1) - 1, 1, error));
    mv_warn(source->runtime,
            "%s: its columns have no names, so the first %zu are taken for voltages and the last "
            "for the current; a range for each electrode in device.ranges settles it",
            source->path, columns - 1);
    return MV_OK;
}

mv_status mv_source_extend(mv_source *source, size_t rows, float **cells, mv_error *error) {
    mv_readings *readings = source->readings;
    const size_t width = mv_readings_width(readings), most_rows = MOST_NUMBERS / width;
    if (rows > most_rows - readings->count) {
        return mv_fail(error, MV_BAD_INPUT, "%s: the data exceed the limit of %d numbers",
                       source->path, MOST_NUMBERS);
    }
    if (readings->count + rows > readings->allocated || !readings->cells) {
        const size_t allocated =
            MAX(readings->count + rows, readings->allocated * 3 / 2 + FIRST_ALLOCATION);
        float *grown = g_try_renew(float, readings->cells, allocated *width);
        if (!grown) {
            g_autofree char *size = mv_format_bytes(allocated * width * sizeof(float));
            return mv_fail(error, MV_BAD_INPUT,
                           "%s: the readings take %s, more memory than is free", source->path,
                           size);
        }
        readings->cells = grown;
        readings->allocated = allocated;
    }
    *cells = readings->cells + readings->count * width;
    readings->count += rows;
    return MV_OK;
}

static void append_limits(GArray *limits, const mv_value *value) {
    if (value && (value->type == MV_INT || value->type == MV_REAL)) {
        g_array_append_val(limits, value->real);
    }
    for (size_t i = 0; value && value->type == MV_LIST && i < value->count; i++) {
        append_limits(limits, value->items[i]);
    }
}

/* Leaves `root` NULL if the source has no such file beside it. */
static mv_status load_neighbour(const mv_source *source, const char *name, mv_tree *tree,
                                const mv_value **root, mv_error *error) {
    g_autofree char *folder = g_path_get_dirname(source->path);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    *root = NULL;
    return g_file_test(path, G_FILE_TEST_IS_REGULAR)
               ? mv_python_yaml_load(tree, path, &(mv_yaml_dialect){0}, root, error)
               : MV_OK;
}

static mv_status read_run_config(mv_source *source, mv_error *error) {
    g_autoptr(mv_tree) tree = mv_tree_new();
    const mv_value *root;
    MV_TRY(load_neighbour(source, "config.yaml", tree, &root, error));
    append_limits(source->ranges, mv_tree_find(root, "device.ranges"));
    append_limits(source->clipping, mv_tree_find(root, "device.clipping"));
    return MV_OK;
}

/* The config may give one range for all electrodes, so only the result tells their number. */
static mv_status read_sampling(mv_source *source, mv_error *error) {
    g_autofree char *folder = g_path_get_dirname(source->path);
    g_autoptr(json_t) result = NULL;
    mv_error ignored;
    if (source->electrodes == 0 && mv_folder_read_result(folder, &result, &ignored) == MV_OK) {
        const json_t *count = json_object_get(json_object_get(result, "device"), "electrodes");
        source->electrodes = (size_t)json_integer_value(count);
    }
    return read_run_config(source, error);
}

/* The waves may be narrower than the driver's ranges, and the network knows only what they span. */
static void append_spans(GArray *limits, const mv_value *waves) {
    const mv_value *offsets = mv_get(waves, "offset"), *amplitudes = mv_get(waves, "amplitude");
    for (size_t i = 0; offsets && amplitudes && i < MIN(offsets->count, amplitudes->count); i++) {
        const mv_range span = mv_smg_span(offsets->items[i]->real, amplitudes->items[i]->real);
        g_array_append_vals(limits, &span, 2);
    }
}

static mv_status read_sampler_config(mv_source *source, mv_error *error) {
    g_autoptr(mv_tree) tree = mv_tree_new();
    const mv_value *root;
    MV_TRY(load_neighbour(source, "sampler_configs.json", tree, &root, error));
    append_spans(source->ranges, mv_get(root, "input_data"));
    if (source->ranges->len == 0) {
        append_limits(source->ranges,
                      mv_tree_find(root, "driver.instruments_setup.activation_voltage_ranges"));
    }
    const double limit = mv_smg_saturation(mv_tree_find(root, "driver.amplification"));
    g_array_append_vals(source->clipping, (const double[]){-limit, limit}, 2);
    return MV_OK;
}

/* The files that a folder stands for, best first, and how each learns of its device. */
static const struct known_file {
    const char *name;
    mv_status (*read_facts)(mv_source *source, mv_error *error);
} KNOWN_FILES[] = {{MV_SAMPLES_FILE, read_sampling},
                   {"samples.csv", read_run_config},
                   {"measurements.sqlite", read_run_config},
                   {"postprocessed_data.npz", NULL},
                   {"IO.dat", read_sampler_config}};

static char *file_in(const char *folder) {
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN_FILES); i++) {
        g_autofree char *path = g_build_filename(folder, KNOWN_FILES[i].name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            return g_steal_pointer(&path);
        }
    }
    return NULL;
}

typedef mv_status source_reader(mv_source *source, mv_error *error);

/* The reader of tables reports a file that cannot be opened. */
static source_reader *reader_of(const char *path) {
    uint8_t start[MAGIC_BYTES] = {0};
    FILE *file = fopen(path, "rbe");
    const size_t size = file ? fread(start, 1, sizeof start, file) : 0;
    g_clear_pointer(&file, fclose);
    return mv_npy_has_magic(start, size)                    ? mv_source_read_npy
           : mv_archive_has_magic(start, size)              ? mv_source_read_npz
           : memcmp(start, SQLITE_MAGIC, sizeof start) == 0 ? mv_source_read_journal
                                                            : mv_source_read_table;
}

bool mv_source_is_text(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && reader_of(path) == mv_source_read_table;
}

bool mv_source_is_table(const char *path) {
    return mv_source_is_text(path) ||
           (g_file_test(path, G_FILE_TEST_IS_REGULAR) && reader_of(path) == mv_source_read_npy);
}

static mv_status read_file(mv_source *source, mv_error *error) {
    g_autofree char *name = g_path_get_basename(source->path);
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN_FILES); i++) {
        if (KNOWN_FILES[i].read_facts && g_str_equal(name, KNOWN_FILES[i].name)) {
            MV_TRY(KNOWN_FILES[i].read_facts(source, error));
        }
    }
    if (g_file_test(source->path, G_FILE_TEST_EXISTS) &&
        !g_file_test(source->path, G_FILE_TEST_IS_REGULAR)) {
        return mv_fail(error, MV_BAD_INPUT, "%s: a pipe or a device; save the readings to a file",
                       source->path);
    }
    return reader_of(source->path)(source, error);
}

mv_status mv_source_read(mv_source *source, const char *path, mv_error *error) {
    g_autofree char *file = g_file_test(path, G_FILE_TEST_IS_DIR) ? file_in(path) : g_strdup(path);
    if (!file) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s: this folder holds no readings; it must be from `matevo sample`, from a "
                       "run on hardware or from brainspy-smg",
                       path);
    }
    source->path = file;
    const mv_status status = read_file(source, error);
    source->path = path;
    return status;
}
