/* The three hashers, through the public API. */
#include "common/numeric/element.h"
#include "tests/support/support.h"

enum { MOST_VALUES = 512 };

#define ROWS(type, rows, values, ...)                                                              \
    ((mv_rows){.size = sizeof(mv_rows),                                                            \
               .element = (type),                                                                  \
               .count = (rows),                                                                    \
               .length = (values),                                                                 \
               .data = (__VA_ARGS__)})

static mv_status hash(const char *yaml, mv_rows rows, uint64_t *keys, mv_error *error) {
    g_autoptr(mv_instance) hasher = NULL;
    MV_TRY(mv_instance_open(test_runtime(), MV_HASHER, yaml, NULL, &hasher, error));
    return mv_hash(hasher, &rows, keys, error);
}

static uint64_t key_of(const char *yaml, mv_rows row) {
    mv_error error;
    uint64_t key;
    assert_ok(hash(yaml, row, &key, &error));
    return key;
}

/* Nested lists as rows: the innermost lists are the rows. */
static void flatten(const json_t *list, double *values, mv_rows *rows) {
    const bool innermost = json_is_number(json_array_get(list, 0));
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (innermost) {
            rows->length = json_array_size(list);
            values[rows->count * rows->length + i] = json_number_value(json_array_get(list, i));
        } else {
            flatten(json_array_get(list, i), values, rows);
        }
    }
    rows->count += innermost;
}

static uint64_t key_at(const json_t *entry, const char *field, size_t row) {
    const char *text = json_string_value(json_array_get(json_object_get(entry, field), row));
    return (uint64_t)g_ascii_strtoll(text, NULL, 10);
}

static const char *text_at(const json_t *entry, const char *field) {
    return json_string_value(json_object_get(entry, field));
}

static void binary_matches_the_vectors(void **vectors) {
    const json_t *entry;
    size_t index;
    json_array_foreach(json_object_get(*vectors, "binary_to_decimal"), index, entry) {
        mv_error error;
        double values[MOST_VALUES];
        uint64_t keys[MOST_VALUES];
        mv_rows rows = ROWS(MV_FLOAT64, 0, 0, values);
        flatten(json_object_get(entry, "input"), values, &rows);
        g_autofree char *yaml = g_strdup_printf(
            "{plugin: binary, num_bits: %d, convert_to_binary: %s}",
            (int)json_integer_value(json_object_get(entry, "num_bits")),
            json_is_true(json_object_get(entry, "convert_to_binary")) ? "true" : "false");
        if (text_at(entry, "error")) {
            assert_refused(hash(yaml, rows, keys, &error), "positive multiple of num_bits");
            continue;
        }
        assert_ok(hash(yaml, rows, keys, &error));
        /* Where the original's 32 bits overflowed, the key goes on. */
        const uint64_t mask = strcmp(text_at(entry, "dtype"), "int32") ? UINT64_MAX : UINT32_MAX;
        for (size_t row = 0; row < rows.count; row++) {
            assert_int_equal(keys[row], key_at(entry, "output", row) & mask);
        }
    }
    assert_int_equal(index, 14);
}

static void binary_reads_64_bits_of_any_type(void **state) {
    mv_random stream = test_random("binary");
    for (int trial = 0; trial < 20; trial++) {
        const uint64_t number = mv_random_bits(&stream);
        int64_t longs[64];
        int32_t ints[64];
        uint8_t bytes[64];
        uint16_t halves[64];
        for (int i = 0; i < 64; i++) {
            longs[i] = ints[i] = bytes[i] = number >> (63 - i) & 1;
            halves[i] = mv_float16_from(bytes[i] ? 0.25f : i % 2 ? -3.0f : NAN);
        }
        const char *exact = "{plugin: binary, num_bits: 64, convert_to_binary: false}";
        assert_int_equal(key_of(exact, ROWS(MV_INT64, 1, 64, longs)), number);
        assert_int_equal(key_of(exact, ROWS(MV_INT32, 1, 64, ints)), number);
        assert_int_equal(key_of("binary", ROWS(MV_FLOAT16, 1, 64, halves)), number);
        assert_int_equal(key_of("binary", ROWS(MV_UINT8, 1, 5, bytes)), number >> 59);
    }
}

static mv_element element_named(const char *name) {
    return strcmp(name, "float64") == 0   ? MV_FLOAT64
           : strcmp(name, "float32") == 0 ? MV_FLOAT32
           : strcmp(name, "float16") == 0 ? MV_FLOAT16
                                          : MV_BFLOAT16;
}

static mv_rows rows_from_hex(const json_t *entry, uint8_t *bytes) {
    const json_t *lines = json_object_get(entry, "input_hex");
    size_t size = 0;
    for (size_t row = 0; row < json_array_size(lines); row++) {
        for (const char *hex = json_string_value(json_array_get(lines, row)); *hex; hex += 2) {
            bytes[size++] = 16 * g_ascii_xdigit_value(hex[0]) + g_ascii_xdigit_value(hex[1]);
        }
    }
    const mv_element element = element_named(text_at(entry, "dtype"));
    const size_t length = json_array_size(json_array_get(json_object_get(entry, "values"), 0));
    return ROWS(element, json_array_size(lines), length, bytes);
}

static bool overflows_float16(const mv_rows *rows, size_t row) {
    bool overflows = false;
    for (size_t i = 0; rows->element == MV_BFLOAT16 && i < rows->length; i++) {
        overflows = overflows || fabs(mv_element_real(rows, row * rows->length + i)) > 65504;
    }
    return overflows;
}

static void siphash_matches_the_vectors(void **vectors) {
    static const char *const variants[][2] = {{"siphash", "siphash13"},
                                              {"{plugin: siphash, rounds: 2-4}", "siphash24"}};
    const json_t *entry;
    size_t index;
    json_array_foreach(json_object_get(*vectors, "siphash"), index, entry) {
        uint64_t storage[MOST_VALUES], keys[MOST_VALUES];
        const mv_rows rows = rows_from_hex(entry, (uint8_t *)storage);
        const size_t row_size = rows.length * mv_element_size(rows.element);
        for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
            mv_error error;
            assert_ok(hash(variants[i][0], rows, keys, &error));
            for (size_t row = 0; row < rows.count; row++) {
                const mv_rows bytes = ROWS(MV_UINT8, 1, row_size, (char *)storage + row * row_size);
                /* The original gave all such rows one key. */
                assert_int_equal(keys[row], overflows_float16(&rows, row)
                                                ? key_of(variants[i][0], bytes)
                                                : key_at(entry, variants[i][1], row));
            }
        }
    }
    assert_int_equal(index, 19);
    assert_int_equal(key_of("siphash", ROWS(MV_FLOAT32, 1, 0, "")), 0);
    assert_int_equal(key_of("siphash", ROWS(MV_BFLOAT16, 1, 0, "")), 0);
}

/* The worked example of Aumasson and Bernstein's paper, whose key is the bytes 0 to 15. */
static void siphash_takes_a_key(void **state) {
    const uint8_t message[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
    const char *yaml = "{plugin: siphash, rounds: 2-4, "
                       "key: [506097522914230528, 1084818905618843912]}";
    assert_int_equal(key_of(yaml, ROWS(MV_UINT8, 1, 15, message)), 0xa129ca6149be45e5);
}

static void projection_matches_the_vectors(void **vectors) {
    const json_t *entry;
    size_t index;
    json_array_foreach(json_object_get(*vectors, "random_projection"), index, entry) {
        mv_error error;
        double values[MOST_VALUES];
        uint64_t keys[MOST_VALUES];
        mv_rows rows = ROWS(MV_FLOAT64, 0, 0, values);
        flatten(json_object_get(entry, "input"), values, &rows);
        g_autofree char *matrix = json_dumps(json_object_get(entry, "projection"), 0);
        g_autofree char *yaml = g_strdup_printf("{plugin: projection, matrix: %s}", matrix);
        assert_ok(hash(yaml, rows, keys, &error));
        for (size_t row = 0; row < rows.count; row++) {
            assert_int_equal(keys[row], key_at(entry, "siphash13", row));
        }
    }
    assert_int_equal(index, 3);
}

static void projection_tells_large_rows_apart(void **state) {
    const char *yaml = "{plugin: projection, matrix: [[1], [1]]}";
    assert_int_not_equal(key_of(yaml, ROWS(MV_FLOAT64, 1, 2, (double[]){1e6, 1})),
                         key_of(yaml, ROWS(MV_FLOAT64, 1, 2, (double[]){2e6, 1})));
}

/* Of 200 pairs of rows that differ by `distance` in each value. */
static size_t pairs_sharing_a_key(const char *yaml, double distance) {
    enum { PAIRS = 200, LENGTH = 5 };
    mv_error error;
    mv_random stream = test_random("pairs");
    double values[2][PAIRS * LENGTH];
    for (size_t i = 0; i < G_N_ELEMENTS(values[0]); i++) {
        values[0][i] = mv_random_between(&stream, -1, 1);
        values[1][i] = values[0][i] + distance;
    }
    uint64_t keys[2 * PAIRS];
    assert_ok(hash(yaml, ROWS(MV_FLOAT64, 2 * PAIRS, LENGTH, values), keys, &error));
    size_t shared = 0;
    for (size_t i = 0; i < PAIRS; i++) {
        shared += keys[i] == keys[PAIRS + i];
    }
    return shared;
}

static void projection_joins_near_rows(void **state) {
    const char *coarse = "{plugin: projection, components: 4, resolution: 1}";
    assert_int_equal(pairs_sharing_a_key("siphash", 1e-7), 0);
    assert_in_range(pairs_sharing_a_key("projection", 1e-7), 195, 200);
    assert_int_equal(pairs_sharing_a_key("projection", 0.01), 0);
    assert_in_range(pairs_sharing_a_key(coarse, 0.01), 160, 200);
    assert_in_range(pairs_sharing_a_key(coarse, 3), 0, 2);
}

static void projection_follows_its_seed(void **state) {
    const mv_rows row = ROWS(MV_FLOAT32, 1, 3, (float[]){0.5f, -1, 2});
    assert_int_equal(key_of("projection", row), key_of("{plugin: projection, seed: 0}", row));
    assert_int_not_equal(key_of("projection", row), key_of("{plugin: projection, seed: 1}", row));
}

/* One instance sees batches of every shape and type; a fresh one then sees a single row. */
static void a_key_depends_on_its_row_alone(void **state) {
    static const char *const hashers[] = {"binary", "{plugin: binary, convert_to_binary: false}",
                                          "siphash", "projection",
                                          "{plugin: projection, resolution: 0.5}"};
    mv_error error;
    mv_random stream = test_random("rows");
    for (size_t i = 0; i < G_N_ELEMENTS(hashers); i++) {
        g_autoptr(mv_instance) hasher = NULL;
        assert_ok(mv_instance_open(test_runtime(), MV_HASHER, hashers[i], NULL, &hasher, &error));
        for (int trial = 0; trial < 70; trial++) {
            uint64_t bits[MOST_VALUES], keys[MOST_VALUES];
            for (size_t j = 0; j < MOST_VALUES; j++) {
                bits[j] = mv_random_bits(&stream);
            }
            mv_rows rows = ROWS(trial % (MV_UINT8 + 1), 1 + trial % 5, 0, bits);
            rows.length = mv_random_below(&stream, 100);
            assert_ok(mv_hash(hasher, &rows, keys, &error));
            const size_t row = mv_random_below(&stream, rows.count);
            const char *data = (char *)bits + row * rows.length * mv_element_size(rows.element);
            assert_int_equal(keys[row],
                             key_of(hashers[i], ROWS(rows.element, 1, rows.length, data)));
        }
    }
}

static void refuse_options_that_do_not_fit(void **state) {
    static const char *const cases[][2] = {
        {"{plugin: binary, num_bits: 65}", "num_bits"},
        {"{plugin: siphash, key: [1, 2, 3]}", "at most two"},
        {"{plugin: projection, matrix: []}", "columns"},
        {"{plugin: projection, matrix: [[1, 2], [3]]}", "has 1 values, but the first has 2"},
        {"{plugin: projection, matrix: [[1, 2]]}", "has 1 rows, but the rows to hash have 2"}};
    mv_error error;
    uint64_t key;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_refused(hash(cases[i][0], ROWS(MV_UINT8, 1, 2, "ab"), &key, &error), cases[i][1]);
    }
    assert_refused(hash("{plugin: binary, num_bits: 2}", ROWS(MV_UINT8, 1, 0, ""), &key, &error),
                   "positive multiple");
}

static int load_vectors(void **vectors) {
    *vectors = test_vectors("hash");
    return 0;
}

static int free_vectors(void **vectors) {
    json_decref(*vectors);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(binary_matches_the_vectors),
                                       cmocka_unit_test(binary_reads_64_bits_of_any_type),
                                       cmocka_unit_test(siphash_matches_the_vectors),
                                       cmocka_unit_test(siphash_takes_a_key),
                                       cmocka_unit_test(projection_matches_the_vectors),
                                       cmocka_unit_test(projection_tells_large_rows_apart),
                                       cmocka_unit_test(projection_joins_near_rows),
                                       cmocka_unit_test(projection_follows_its_seed),
                                       cmocka_unit_test(a_key_depends_on_its_row_alone),
                                       cmocka_unit_test(refuse_options_that_do_not_fit)};
    return cmocka_run_group_tests(tests, load_vectors, free_vectors);
}
