/* The table reader: every column, and as a training scans it. */
#include "common/formats/table.h"
#include "core/jobs/train/source.h"
#include "core/runtime/plugin/runtime.h"
#include "tests/fuzz/target.h"

static void read_whole(const char *path) {
    mv_error error;
    g_autoptr(mv_table) table = NULL;
    if (!fuzz_accepted(mv_table_open(path, &table, &error), &error, path)) {
        return;
    }
    for (size_t i = 0; i < table->width; i++) {
        mv_table_take(table, (mv_taken){i, (int32_t)(i % 2), false});
    }
    if (fuzz_accepted(mv_table_read(table, true, NULL, NULL, &error), &error, path)) {
        g_assert_true(table->rows > 0 && table->columns > 0);
        for (size_t i = 0; i < table->rows * table->columns; i++) {
            g_assert_true(isfinite(table->cells[i]));
        }
    }
}

static void scan_readings(const char *path) {
    mv_error error;
    mv_readings readings = {0};
    g_autoptr(mv_runtime) runtime = mv_runtime_new(NULL);
    g_autoptr(GArray) nothing = g_array_new(FALSE, FALSE, sizeof(double));
    mv_source source = {.runtime = runtime,
                        .path = path,
                        .readings = &readings,
                        .ranges = nothing,
                        .clipping = nothing};
    if (fuzz_accepted(mv_source_read_table(&source, &error), &error, path)) {
        g_assert_true(readings.count > 0);
    }
    mv_readings_clear(&readings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    read_whole(path);
    scan_readings(path);
    return 0;
}
