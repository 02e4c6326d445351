#include "tests/support/networks.h"

#include <matevo/training.h>

enum { ELECTRODES = 3, READOUTS = 2, COLUMNS = ELECTRODES + READOUTS, ROWS = 70, ACTIVATIONS = 5 };
static const double offsets[COLUMNS] = {0.2, -0.4, 0, 3, -1}, scales[COLUMNS] = {0.5, 2, 1, 4, 0.3};
static const mv_range ranges[ELECTRODES] = {{-1, 1}, {-1, 1}, {-1, 1}};
static mv_error error;

static mv_training training_from(const char *start) {
    static const mv_value batch_size = {.type = MV_INT, .key = "batch_size", .integer = ROWS};
    static const mv_value *const items[] = {&batch_size};
    static const mv_value options = {.type = MV_MAP, .count = 1, .items = items};
    return (mv_training){.size = sizeof(mv_training),
                         .host = mv_runtime_host(test_runtime()),
                         .options = &options,
                         .electrodes = ELECTRODES,
                         .readouts = READOUTS,
                         .offsets = offsets,
                         .scales = scales,
                         .ranges = ranges,
                         .start = start};
}

static void a_refit_begins_as_its_start_and_learns(void **state) {
    mv_random random = test_random("start");
    for (size_t trial = 0; trial < 15; trial++) {
        const size_t depth = 1 + trial % 3;
        size_t widths[] = {ELECTRODES, 20, 9, READOUTS};
        widths[depth] = READOUTS;
        const mv_training training =
            training_from(test_network_file(&random, depth, widths, trial % ACTIVATIONS));
        g_autoptr(mv_instance) start = NULL, saved = NULL;
        assert_ok(test_open_mlp(training.start, "", &start, &error));
        g_autofree mv_batch *batch = test_random_batch(&random, ELECTRODES, 0, ROWS, 1);
        g_autofree double *expected = test_reference_currents(test_dense_network(start), batch);
        float table[ROWS][COLUMNS], predicted[ROWS * READOUTS];
        uint32_t picks[ROWS];
        for (uint32_t row = 0; row < ROWS; row++) {
            double values[COLUMNS] = {0, 0, 0, expected[row * READOUTS] + 1,
                                      expected[row * READOUTS + 1]};
            mv_batch_row(batch, picks[row] = row, values);
            for (size_t i = 0; i < COLUMNS; i++) {
                table[row][i] = (float)((values[i] - offsets[i]) / scales[i]);
            }
        }
        const mv_training_rows rows = {*table, picks, ROWS};
        const mv_training_extension *ops =
            mv_plugin_extension(start->plugin, MV_TRAINING_EXTENSION);
        void *trainer;
        assert_ok(ops->open(&training, &trainer, &error));
        ops->predict(trainer, rows, false, predicted);
        const double first_error = ops->learn(trainer, rows, 0.002);
        assert_close(first_error, ROWS / (scales[ELECTRODES] * scales[ELECTRODES]), 1e-3);
        for (int step = 0; step < 300; step++) {
            ops->learn(trainer, rows, 0.002);
        }
        assert_true(ops->learn(trainer, rows, 0) < first_error / 4);

        const char *path = test_file("refit.safetensors", "", 0); /* of what is kept: the start */
        assert_ok(ops->save(trainer, path, &error));
        ops->close(trainer);
        assert_ok(test_open_mlp(path, "", &saved, &error));
        g_autofree double *again = test_reference_currents(test_dense_network(saved), batch);
        for (size_t i = 0; i < ROWS * READOUTS; i++) {
            const size_t column = ELECTRODES + i % READOUTS;
            assert_close(offsets[column] + scales[column] * predicted[i], expected[i], 2e-5);
            assert_close(again[i], expected[i], 2e-5);
        }
    }
}

static void a_start_of_another_chip_is_refused(void **state) {
    mv_random random = test_random("another");
    const mv_training training =
        training_from(test_network_file(&random, 2, (size_t[]){7, 5, 2}, MV_RELU));
    g_autoptr(mv_instance) model = NULL;
    assert_ok(test_open_mlp(training.start, "", &model, &error));
    const mv_training_extension *ops = mv_plugin_extension(model->plugin, MV_TRAINING_EXTENSION);
    void *trainer;
    assert_refused(ops->open(&training, &trainer, &error),
                   "takes 7 voltages to 2 currents, but a reading has 3 and 2");
    ops->close(trainer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refit_begins_as_its_start_and_learns),
        cmocka_unit_test(a_start_of_another_chip_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
