/* The table reader: every column, named ones with class words, and as a training scans it. */
#include "common/formats/table.h"
#include "core/jobs/train/source.h"
#include "core/runtime/plugin/runtime.h"
#include "tests/fuzz/target.h"

static void read_whole(const char *path, const mv_table_query *query) {
    mv_error error;
    g_autoptr(mv_table) table = NULL;
    if (fuzz_accepted(mv_table_read(path, query, &table, &error), &error, path)) {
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
    static const char *const names[] = {"x0", "x1", "target", NULL};
    const char *path = fuzz_file(data, size);
    read_whole(path, NULL);
    read_whole(path, &(mv_table_query){.names = names, .last_may_be_words = true});
    scan_readings(path);
    return 0;
}
