#include "tests/support/support.h"

#include "core/search/task/task.h"

static mv_error error;
static const mv_range ranges[] = {{-1, 1}, {-1.2, 0.6}, {-0.7, 0.3}};

/* The table, if any, is saved as data.csv beside the config. */
static mv_status make(const char *section, const char *table, mv_task **task) {
    static const size_t inputs[] = {2, 1}, controls[] = {0};
    test_file("data.csv", table ? table : "", -1);
    g_autofree char *text = g_strconcat("task: ", section, "\n", NULL);
    g_autoptr(mv_config) config = NULL;
    assert_ok(mv_config_load(test_runtime(), test_file("a.yaml", text, -1), NULL, &config, &error));
    return mv_task_new(test_runtime(), mv_config_get(config, "task"), 0,
                       strstr(section, "fit") ? MV_TARGETS_VALUES : MV_TARGETS_CLASSES,
                       &(mv_layout){2, 1, inputs, controls}, ranges, task, &error);
}

static mv_task *accept_task(const char *section, const char *table) {
    mv_task *task = NULL;
    assert_ok(make(section, table, &task));
    return task;
}

static void corners_land_exactly_on_the_ends_of_their_electrodes(void **state) {
    g_autoptr(mv_task) task = accept_task("{kind: boolean, gate: nand}", NULL);
    static const double volts[] = {-0.7, -1.2, -0.7, 0.6, 0.3, -1.2, 0.3, 0.6};
    assert_memory_equal(task->train.volts, volts, sizeof volts);
    assert_memory_equal(task->train.targets, ((double[]){1, 1, 1, 0}), 4 * sizeof(double));
}

static void check_ring_part(const mv_points *points, double gap, double expected_count) {
    assert_close((double)points->count, expected_count, 2);
    double outer = 0;
    for (size_t i = 0; i < points->count; i++) {
        const double radius = hypot(points->inputs[2 * i], points->inputs[2 * i + 1]);
        assert_true(points->targets[i] ? radius >= (1 + gap) / 2 - 1e-12 && radius <= 1 + 1e-12
                                       : radius <= (1 - gap) / 2 + 1e-12);
        assert_true(points->targets[i] == points->rows[i] % 2);
        assert_true(i == 0 || points->rows[i] > points->rows[i - 1]);
        outer += points->targets[i];
    }
    assert_close(outer, (double)points->count / 2, 1);
}

static void rings_keep_their_gap_and_split_each_class_evenly(void **state) {
    mv_random random = test_random("rings");
    for (int i = 0; i < 40; i++) {
        const double gap = mv_random_between(&random, 0, 0.9);
        const size_t samples = 20 + mv_random_below(&random, 500);
        g_autofree char *section =
            g_strdup_printf("{kind: ring, gap: %.17g, samples: %zu, seed: %d}", gap, samples, i);
        g_autoptr(mv_task) task = accept_task(section, NULL);
        assert_int_equal(task->train.count + task->validation.count + task->test.count, samples);
        check_ring_part(&task->train, gap, 0.6 * (double)samples);
        check_ring_part(&task->validation, gap, 0.2 * (double)samples);
        check_ring_part(&task->test, gap, 0.2 * (double)samples);
    }
}

static void classes_may_be_digits_signs_or_words(void **state) {
    static const char *const tables[] = {"x0,x1,target\n0,0,0\n5,10,1\n",
                                         "x0,x1,target\n0,0,-1\n5,10,+1\n",
                                         "Target;X1;X0\nno;0;0\nyes;10;5,0\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autoptr(mv_task) task =
            accept_task("{kind: table, file: data.csv, input_range: [0, 10]}", tables[i]);
        assert_true(task->two_classes);
        assert_memory_equal(task->train.targets, ((double[]){0, 1}), 2 * sizeof(double));
        assert_memory_equal(task->train.inputs, ((double[]){-1, -1, 0, 1}), 4 * sizeof(double));
    }
    g_autoptr(mv_task) task =
        accept_task("{kind: table, file: data.csv} # fit", "x0,x1,target\n0,0,-1\n0,1,0\n1,1,1\n");
    assert_false(task->two_classes);
    assert_true(task->train.targets[0] == -1);
}

static void class_words_do_not_depend_on_the_order_of_rows(void **state) {
    static const char *const pairs[][2] = {{"no", "yes"},
                                           {"FALSE", "TRUE"},
                                           {"low", "High"},
                                           {"off", "on"},
                                           {"negative", "positive"},
                                           {"-", "+"},
                                           {"inactive", "active"},
                                           {"cat", "Dog"},
                                           {"not ill", "ill"},
                                           {"zero", "one"},
                                           {"9", "10"},
                                           {"0.5", "1.5"}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(pairs); i++) {
        const char *const *pair = pairs[i / 2];
        const double first = i % 2;
        g_autofree char *shouted = g_ascii_strup(pair[i % 2], -1);
        g_autofree char *text = g_strdup_printf("x0,x1,target\n1,1,%s\n2,2,%s\n3,3,%s\n",
                                                pair[i % 2], pair[1 - i % 2], shouted);
        g_autoptr(mv_task) task = accept_task("{kind: table, file: data.csv}", text);
        assert_string_equal(task->words[1], pair[1]);
        assert_memory_equal(task->train.targets, ((double[]){first, 1 - first, first}),
                            3 * sizeof(double));
    }
    g_autoptr(mv_task) task =
        accept_task("{kind: table, file: data.csv, positive: 'NO'}", "0,0,yes\n1,1,no\n");
    assert_memory_equal(task->train.targets, ((double[]){0, 1}), 2 * sizeof(double));
}

static void voltages_are_applied_as_they_are_unless_a_span_is_given(void **state) {
    static const char table[] = "x0 (mV),x1 (V),target\n-500,0.25,0\n250,-0.5,1\n";
    g_autoptr(mv_task) task = accept_task("{kind: table, file: data.csv}", table);
    mv_task_place(task, (mv_range[]){{-2, 2}, {-2, 2}, {-2, 2}});
    assert_memory_equal(task->train.volts, ((double[]){-0.5, 0.25, 0.25, -0.5}),
                        4 * sizeof(double));
    g_auto(mv_points) rows = {0};
    assert_ok(mv_task_read_rows(test_runtime(), task, NULL,
                                test_file("new.csv", "x1 (uV),note,x0\n125000,a,0.1\n", -1), &rows,
                                &error));
    assert_memory_equal(rows.volts, ((double[]){0.1, 0.125}), 2 * sizeof(double));
    g_autoptr(mv_task) scaled = accept_task(
        "{kind: table, file: data.csv, input_range: [[-500, 250], [-0.5, 0.25]]}", table);
    assert_memory_equal(scaled->train.volts, ((double[]){-0.7, 0.6, 0.3, -1.2}),
                        4 * sizeof(double));
}

static void spans_come_from_the_training_rows_and_a_time_series_is_split_in_blocks(void **state) {
    g_autoptr(GString) table = g_string_new("id,level,slope,state\n");
    for (int row = 0; row < 2000; row++) {
        g_string_append_printf(table, "%d,%d,%d,%d\n", row, row + 5, (int)(100 * sin(row / 90.0)),
                               1 + row / 130 % 2);
    }
    g_autoptr(mv_task) task =
        accept_task("{kind: table, file: data.csv, split: [0.2, 0.4, 0.4]}", table->str);
    const mv_points *train = &task->train;
    assert_true(task->block == 40 && task->two_classes);
    assert_true(task->spans[0].low == train->rows[0] + 5 &&
                task->spans[0].high == train->rows[train->count - 1] + 5);
    assert_true(task->spans[0].high - task->spans[0].low < 1999);
    for (const mv_points *points = task->shares; points < task->shares + MV_SHARES; points++) {
        for (size_t i = 0; i < points->count; i++) {
            assert_true(points->rows[i] % 40 == i % 40 && fabs(points->inputs[2 * i]) <= 1);
        }
    }
}

static void impossible_tasks_are_refused(void **state) {
    static const char *const cases[][3] = {
        {"{kind: table, file: data.csv}", "x0,x1,target\n0,0,1\n1,1,1\n", "one class only"},
        {"{kind: table, file: data.csv, input_range: [-1, 1]}", "x0,x1,target\n0,0,0\n\n1,2,1\n",
         "data.csv:4: input 1"},
        {"{kind: table, file: data.csv, inputs: x0}", "x0,target\n0,0\n1,1\n", "1 input, but"},
        {"{kind: table, file: data.csv, split: [0.5, 0.5]}", "x0,x1,target\n0,0,0\n1,1,1\n",
         "no point for validation"},
        {"{kind: table, file: data.csv}", "1,1,a\n1,1,b\n1,1,c\n", "csv:3: 'c' is a third class"},
        {"{kind: table, file: data.csv}", "1,1,1\n1,1,O\n1,1,0\n", "csv:2: the target 'O' is not"},
        {"{kind: table, file: data.csv, positive: c}", "1,1,a\n2,2,b\n", "only 'a' and 'b'"},
        {"{kind: table, file: data.csv}", "a,b,c,d\n1,1,1,0\n2,2,2,1\n", "`network`"},
        {"{kind: table, file: data.csv}", "x0,x1,a,b\n1,1,1,0\n0,0,0,1\n", "among: x0, x1, a, b"},
        {"{kind: table, file: data.csv}", "a (V),b,c\n0.4,1,0\n0,0,1\n", "its electrode's range"},
        {"{kind: table, file: data.csv} # fit", "a,b,c (K)\n0,1,7\n0,0,9\n", "converted to nA"},
        {"{kind: ring, split: [0.6, 0.6]}", NULL, "add up to 1"},
        {"{kind: ring, gap: []}", NULL, "must list"},
        {"{kind: capacity, points: [4, 4]}", NULL, "lists 4 twice"},
        {"{kind: capacity, points: 11}", NULL, "task.coordinates"},
        {"{kind: capacity, coordinates: [[0, 1], [1, 0], [0, 1]]}", NULL, "points 0 and 2"},
        {"{kind: capacity, file: data.csv}", "0,1,0\n1,0,0\n", "3 inputs, but"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mv_task *task;
        assert_refused(make(cases[i][0], cases[i][1], &task), cases[i][2]);
    }
}

static void capacity_takes_the_first_of_the_points(void **state) {
    g_autoptr(mv_task) standard = accept_task("{kind: capacity, points: 5, gap: 2}", NULL);
    assert_true(standard->train.count == 5 && standard->labelling_gap == 2);
    assert_true(standard->train.inputs[8] == -0.0625 && standard->train.inputs[9] == 0.375);
    g_autoptr(mv_task) own = accept_task("{kind: capacity, file: data.csv}", "0 1\n1 0\n1 1\n");
    assert_true(own->train.count == 3 && own->train.inputs[2] == 1);
    assert_null(own->train.targets);
}

static void iris_needs_no_keys_and_is_no_time_series(void **state) {
    g_autofree char *path = test_reference("iris.csv");
    g_autofree char *text =
        g_strdup_printf("task: {kind: table, file: '%s', split: [0.6, 0.2, 0.2]}", path);
    g_autoptr(mv_config) config = NULL;
    g_autoptr(mv_task) task = NULL, again = NULL;
    assert_ok(mv_config_parse(test_runtime(), text, NULL, &config, &error));
    const mv_value *section = mv_config_get(config, "task");
    assert_ok(mv_task_new_for_network(test_runtime(), section, MV_TARGETS_AS_FOUND, &task, &error));
    assert_true(task->input_count == 4 && task->classes == 3 && task->block == 1);
    assert_string_equal(task->words[2], "virginica");
    for (size_t i = 0; i < 30; i++) {
        assert_int_equal(task->test.targets[i], i / 10);
    }
    g_autoptr(json_t) description = mv_task_describe(task);
    g_auto(mv_points) rows = {0};
    assert_ok(mv_task_from_description(description, NULL, NULL, &again, &error));
    assert_ok(mv_task_read_rows(test_runtime(), again, section, path, &rows, &error));
    assert_int_equal(rows.count, 150);
    assert_memory_equal(rows.inputs + 4 * task->test.rows[7], task->test.inputs + 4 * 7,
                        4 * sizeof(double));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corners_land_exactly_on_the_ends_of_their_electrodes),
        cmocka_unit_test(rings_keep_their_gap_and_split_each_class_evenly),
        cmocka_unit_test(classes_may_be_digits_signs_or_words),
        cmocka_unit_test(iris_needs_no_keys_and_is_no_time_series),
        cmocka_unit_test(class_words_do_not_depend_on_the_order_of_rows),
        cmocka_unit_test(voltages_are_applied_as_they_are_unless_a_span_is_given),
        cmocka_unit_test(spans_come_from_the_training_rows_and_a_time_series_is_split_in_blocks),
        cmocka_unit_test(impossible_tasks_are_refused),
        cmocka_unit_test(capacity_takes_the_first_of_the_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
