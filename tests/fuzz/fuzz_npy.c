/* The readers of .npy and .npz files, as a training uses them. */
#include "common/formats/archive.h"
#include "core/jobs/train/source.h"
#include "core/runtime/plugin/runtime.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mv_error error;
    mv_readings readings = {0};
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) clipping = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(mv_runtime) runtime = mv_runtime_new(NULL);
    mv_source source = {.runtime = runtime,
                        .path = fuzz_file(data, size),
                        .readings = &readings,
                        .ranges = ranges,
                        .clipping = clipping};
    const bool zipped = mv_archive_has_magic(data, size);
    if (fuzz_accepted((zipped ? mv_source_read_npz : mv_source_read_npy)(&source, &error), &error,
                      source.path)) {
        g_assert_true(readings.electrodes > 0 && readings.readouts > 0);
        g_assert_true(zipped || readings.count * mv_readings_width(&readings) <= size);
    }
    mv_readings_clear(&readings);
    return 0;
}
