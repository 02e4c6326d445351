#include "core/cli/conformance/batches.h"

#include "core/cli/conformance/fenced.h"

enum { WORKSPACE_ALIGNMENT = 64 };

mv_status mv_check_description(const mv_device_info *info, bool needs_ranges, mv_error *error) {
    if (info->electrodes < 1 || info->electrodes > MV_MAX_ELECTRODES || info->readouts < 1 ||
        info->readouts > MV_MAX_READOUTS) {
        return mv_fail(error, MV_FAILED,
                       "`describe` gives %zu electrodes and %zu read-outs; there must be 1 to %d "
                       "and 1 to %d",
                       info->electrodes, info->readouts, MV_MAX_ELECTRODES, MV_MAX_READOUTS);
    }
    if (needs_ranges && !info->ranges) {
        return mv_fail(error, MV_FAILED, "`describe` gives no `ranges`");
    }
    MV_TRY(mv_fenced_check_lasts("ranges", info->ranges, error));
    MV_TRY(mv_fenced_check_lasts("clipping", info->clipping, error));
    for (size_t i = 0; info->ranges && i < info->electrodes; i++) {
        const mv_range range = info->ranges[i];
        if (!(range.low < range.high) || !isfinite(range.high - range.low)) {
            return mv_fail(error, MV_FAILED,
                           "electrode %zu has the range [%g, %g]; the ends must be finite, and the "
                           "low one first",
                           i, range.low, range.high);
        }
    }
    if (info->clipping && !(info->clipping->low < info->clipping->high)) {
        return mv_fail(error, MV_FAILED, "`clipping` is empty or reversed; NULL means none");
    }
    if (!(info->noise_std >= 0) || isinf(info->noise_std)) {
        return mv_fail(error, MV_FAILED, "`noise_std` must be finite and not negative");
    }
    return MV_OK;
}

static mv_device_info description_of(const mv_instance *model) {
    mv_device_info info = {.size = sizeof info};
    mv_model_of(model)->describe(model->self, &info);
    return info;
}

mv_status mv_describe_model(mv_plugin_test *test, const mv_instance *model, mv_device_info *info,
                            mv_error *error) {
    mv_plugin_test_enter(test, "`describe`");
    *info = description_of(model);
    return mv_check_description(info, true, error);
}

static const size_t *electrode_list(const char *name, size_t first, size_t count, bool downwards) {
    size_t list[MV_MAX_ELECTRODES] = {0};
    for (size_t i = 0; i < count; i++) {
        list[i] = downwards ? first - i : first + i;
    }
    return mv_fenced_seal(name, list, count * sizeof *list);
}

static const double *random_volts(mv_plugin_test *test, const char *name, const mv_range *ranges,
                                  const size_t *electrodes, size_t width, size_t rows) {
    g_autofree double *volts = g_new(double, rows *width + 1);
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < width; i++) {
            const mv_range range = ranges[electrodes[i]];
            volts[row * width + i] = mv_random_between(&test->random, range.low, range.high);
        }
    }
    return mv_fenced_seal(name, volts, rows * width * sizeof *volts);
}

static mv_layout layout_of(size_t electrodes, size_t inputs) {
    return (mv_layout){.input_count = inputs,
                       .control_count = electrodes - inputs,
                       .inputs = electrode_list("layout.inputs", electrodes - 1, inputs, true),
                       .controls =
                           electrode_list("layout.controls", 0, electrodes - inputs, false)};
}

mv_batch mv_random_batch(mv_plugin_test *test, const mv_device_info *info, size_t inputs,
                         size_t genomes, size_t points) {
    const mv_layout layout = layout_of(info->electrodes, MIN(inputs, info->electrodes - 1));
    mv_batch batch = {.size = sizeof batch, .layout = layout, .genomes = genomes, .points = points};
    batch.controls = random_volts(test, "controls", info->ranges, layout.controls,
                                  layout.control_count, genomes);
    batch.inputs =
        random_volts(test, "inputs", info->ranges, layout.inputs, layout.input_count, points);
    return batch;
}

mv_batch mv_row_as_batch(const mv_batch *batch, size_t row) {
    const size_t electrodes = batch->layout.input_count + batch->layout.control_count;
    double volts[MV_MAX_ELECTRODES];
    mv_batch_row(batch, row, volts);
    return (mv_batch){.size = sizeof(mv_batch),
                      .layout = layout_of(electrodes, 0),
                      .genomes = 1,
                      .points = 1,
                      .controls = mv_fenced_seal("controls", volts, electrodes * sizeof *volts),
                      .inputs = mv_fenced_seal("inputs", volts, 0)};
}

void *mv_new_workspace(mv_plugin_test *test, const mv_instance *model) {
    const mv_model_ops *ops = mv_model_of(model);
    mv_plugin_test_enter(test, "`workspace_size`");
    const size_t bytes = ops->workspace_size ? ops->workspace_size(model->self) : 0;
    const size_t blocks = (bytes + WORKSPACE_ALIGNMENT - 1) / WORKSPACE_ALIGNMENT;
    return mv_fenced_new("workspace", blocks * WORKSPACE_ALIGNMENT);
}

mv_status mv_model_currents(mv_plugin_test *test, const mv_instance *model, const mv_batch *batch,
                            size_t first, size_t count, double **currents, mv_error *error) {
    const size_t values = count * description_of(model).readouts;
    void *workspace = mv_new_workspace(test, model);
    *currents = mv_fenced_new("currents", values * sizeof(double));
    mv_plugin_test_enter(test, "the model's `evaluate` (%zu rows from row %zu)", count, first);
    const mv_status status =
        mv_model_of(model)->evaluate(model->self, batch, first, count, workspace, *currents, error);
    MV_TRY(mv_plugin_test_expect_ok(test, status, error));
    return mv_fenced_check_written("currents", *currents, values, error);
}
