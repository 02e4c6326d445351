#include "tests/support/support.h"

#include "core/runtime/folder/folder.h"

static mv_error error;

static mv_status load(const char *text, const char *override, mv_config **config) {
    const char *const overrides[] = {override, NULL};
    return mv_config_load(test_runtime(), test_file("a.yaml", text, -1), overrides, config, &error);
}

static mv_config *accept_with(const char *text, const char *override) {
    mv_config *config = NULL;
    assert_ok(load(text, override, &config));
    return config;
}

static void faults_are_named_with_their_place(void **state) {
    static const char *const cases[][3] = {
        {"seed: 1\noptimiser: genetic\n", "a.yaml:2:1", "did you mean 'optimizer'"},
        {"optimizer:\n  plugin: genetic\n  alpa: 1\n", "a.yaml:3:3", "did you mean 'alpha'"},
        {"criterion: corsig_fit\n", "a.yaml:1:12", "did you mean 'corrsig_fit'"},
        {"task: {kind: boolean, gate: xorr}\n", "a.yaml:1:29", "did you mean 'xor'"},
        {"task: {kind: rign}\n", "a.yaml:1:14", "did you mean 'ring'"},
        {"task: xor\n", "a.yaml:1:7", "'xor' (choices: boolean"},
        {"task: {gate: or}\n", "a.yaml:1:7", "'kind' (choices: boolean"},
        {"task: {kind: boolean}\n", "a.yaml:1:7", "task.gate is missing"},
        {"seed: 1\nname: a\nseed: 2\n", "a.yaml:3:1", "on line 1 and on line 3"},
        {"seed: 1\nSeed: 2\n", "a.yaml:2:1", "on line 1 and on line 2"},
        {"seed: 18446744073709551616\n", "a.yaml:1:7", "64 bits"},
        {"loop: {max_iterations: 0}\n", "a.yaml:1:24", "at least 1"},
        {"loop: {max_iterations: 2.5}\n", "a.yaml:1:24", "whole number"},
        {"loop: {unroll: false, jit: false}\n", "a.yaml:1:7", "cannot both be false"},
        {"stop: {gap: .nan}\n", "a.yaml:1:13", "finite"},
        {"stop:\n  gap: 0,5\n", "a.yaml:2:8", "decimal point"},
        {"stop: {gap: 0,5}\n", "a.yaml:1:15", "decimal point"},
        {"device:\n  inputs: 1,2\n", "a.yaml:2:11", "write a list"},
        {"checkpoint: 10\n", "a.yaml:1:13", "{seconds: ...}"},
        {"device: {ranges: [[1, -1]]}\n", "a.yaml:1:19", "reversed"},
        {"device: {clipping: [1, 1]}\n", "a.yaml:1:20", "empty"},
        {"stop:\n\tgap: 1\n", "a.yaml:2:1", "not tabs"},
        {"name:\u00a0a\nseed: 1\n", "a.yaml:2:5", "no-break space"},
        {"name: \xff\n", "a.yaml:1:7", "UTF-8"},
        {"seed: !!python/object/apply:os.system [ls]\n", "a.yaml:1:7", "unknown tag"},
        {"seed: 1\n---\nseed: 2\n", "a.yaml:2:1", "second document"},
        {"seed: !include missing.yaml\n", "a.yaml:1:7", "missing.yaml"},
        {"seed: !include a.yaml\n", "a.yaml:1:7", "include cycle"},
        {"x-a: &a [*a]\n", "a.yaml:1:10", "anchor"},
        {"- 1\n", "a.yaml:1:1", "must be a mapping"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mv_config *config;
        assert_refused(load(cases[i][0], NULL, &config), cases[i][1]);
        assert_contains(error.message, cases[i][2]);
    }
}

static void bombs_and_deep_nests_are_refused(void **state) {
    g_autoptr(GString) text = g_string_new("x-0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n");
    for (int i = 1; i < 30; i++) {
        g_string_append_printf(text, "x-%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
    }
    mv_config *config;
    assert_refused(load(text->str, NULL, &config), "too large");
    g_autofree char *nest = g_strnfill(100000, '[');
    assert_refused(load(nest, NULL, &config), "nested more than");
}

static void a_path_is_relative_to_the_file_that_holds_it(void **state) {
    test_file("parts/task.yaml", "{kind: table, file: ../rows/data.csv}", -1);
    const char *data = test_file("rows/data.csv", "", -1);
    g_autoptr(mv_config) config = accept_with("task: !include parts/task.yaml", NULL);
    assert_string_equal(mv_config_get(config, "task.file")->text, data);
}

static void merged_keys_yield_to_those_written_out(void **state) {
    g_autoptr(mv_config) config = accept_with(
        "x-ga: &ga {plugin: genetic, alpha: 1e-3, beta: 2}\noptimizer: {<<: *ga, beta: 3}", NULL);
    assert_true(mv_config_get(config, "optimizer.alpha")->real == 0.001);
    assert_true(mv_config_get(config, "optimizer.beta")->real == 3);
}

static void overrides_reach_into_names_lists_and_missing_sections(void **state) {
    static const char *const cases[][4] = {
        {"optimizer: genetic", "optimizer.alpha=2", "optimizer.alpha", "2"},
        {"", "seed=0xFFFFFFFFFFFFFFFE", "seed", "18446744073709551614"},
        {"", "stop.gap=1e-2", "stop.gap", "0.01"},
        {"", "loop.max_iterations=1e3", "optimizer.generations", "1000"},
        {"criterion: {plugin: corrsig, shift: 2}", "criterion=gap", "criterion.plugin", "gap"},
        {"loop: {unroll: true}", "loop.jit=false", "loop.plugin", "step"},
        {"loop: {unroll: true, max_iterations: 7}", "loop=step", "loop.max_iterations", "7"},
        {"optimizer: {alpha: 1}", "optimizer.plugin=random", "optimizer.plugin", "random"},
        {"task: {kind: boolean, gate: or}", "task.kind=ring", "task.samples", "1000"},
        {"Task: {Kind: Boolean, Gate: OR}", "task.gate=XOR", "task.gate", "xor"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(mv_config) config = accept_with(cases[i][0], cases[i][1]);
        assert_string_equal(mv_config_get(config, cases[i][2])->text, cases[i][3]);
    }
    g_autoptr(mv_config) config = accept_with("device: {inputs: [1, 2]}", "device.inputs.1=5");
    assert_int_equal(mv_config_get(config, "device.inputs")->items[1]->integer, 5);
    mv_config *none;
    assert_refused(load("loop: {plugin: step, kep: 1}", "loop.plugin=step", &none), "unknown key");
    assert_refused(load("", "device.ranges.0=[0, 1]", &none), "set the whole list");
    assert_refused(load("", "seed", &none), "KEY=VALUE");
    assert_refused(load("", "stop.gaps=1", &none), "--set stop.gaps: unknown key");
}

static char *random_name(mv_random *random) {
    static const char *const pieces[] = {"null", "1e3", "true", ": ", " #", "\"", "'",  "\\",
                                         "é",    "\n",  "*",    "!",  "~",  " ",  "- ", "no"};
    GString *name = g_string_new(NULL);
    for (size_t count = 1 + mv_random_below(random, 3); count > 0; count--) {
        g_string_append(name, pieces[mv_random_below(random, G_N_ELEMENTS(pieces))]);
    }
    g_autoptr(json_t) quoted = json_string(name->str);
    g_string_free(name, TRUE);
    return json_dumps(quoted, JSON_ENCODE_ANY);
}

static void a_saved_config_loads_as_itself(void **state) {
    mv_random random = test_random("saved configs");
    for (int i = 0; i < 150; i++) {
        const uint64_t seed = mv_random_bits(&random);
        const double gap =
            ldexp(mv_random_normal(&random), (int)mv_random_below(&random, 200) - 99);
        g_autofree char *name = random_name(&random);
        g_autofree char *text = g_strdup_printf(
            "{name: %s, seed: %" G_GUINT64_FORMAT ", stop: {gap: %.17g}}", name, seed, gap);
        g_autoptr(mv_config) first = accept_with(text, NULL);
        g_autofree char *saved = mv_config_to_yaml(first);
        g_autoptr(mv_config) second = accept_with(saved, NULL);
        g_autofree char *again = mv_config_to_yaml(second);
        assert_string_equal(saved, again);
        assert_string_equal(mv_config_get(second, "name")->text,
                            mv_config_get(first, "name")->text);
        assert_true((uint64_t)mv_config_get(second, "seed")->integer == seed);
        assert_true(mv_config_get(second, "stop.gap")->real == gap);
    }
}

static void a_mangled_config_loads_or_is_refused_with_its_file(void **state) {
    static const char clean[] =
        "x-a: &a {gap: 1.5}\nseed: 7\ndevice:\n  inputs: [1, 2]\n"
        "  ranges: [[-1, 1]]\ntask: {kind: ring, gap: [0.5, 0.2]}\n"
        "stop: {<<: *a}\noptimizer: {plugin: genetic, partition: [4, 22]}\n";
    static const char marks[] = "[]{}:,&*!-?|>'\"#~\n 0e.";
    mv_random random = test_random("mangled configs");
    size_t refused = 0;
    for (int i = 0; i < 1000; i++) {
        g_autofree char *text = g_strdup(clean);
        for (size_t edits = 1 + mv_random_below(&random, 3); edits > 0; edits--) {
            text[mv_random_below(&random, strlen(clean))] =
                marks[mv_random_below(&random, strlen(marks))];
        }
        g_autoptr(mv_config) config = NULL;
        const mv_status status = load(text, NULL, &config);
        if (status != MV_OK) {
            assert_refused(status, "a.yaml");
            refused++;
        }
    }
    assert_in_range(refused, 500, 990);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_named_with_their_place),
        cmocka_unit_test(bombs_and_deep_nests_are_refused),
        cmocka_unit_test(a_path_is_relative_to_the_file_that_holds_it),
        cmocka_unit_test(merged_keys_yield_to_those_written_out),
        cmocka_unit_test(overrides_reach_into_names_lists_and_missing_sections),
        cmocka_unit_test(a_saved_config_loads_as_itself),
        cmocka_unit_test(a_mangled_config_loads_or_is_refused_with_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
