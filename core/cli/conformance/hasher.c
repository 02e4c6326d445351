/* The conformance suite for hashers. */
#include "core/cli/conformance/fenced.h"
#include "core/cli/conformance/numbers.h"
#include <matevo/hasher.h>

enum { ROWS = 16, FIRST_LENGTH = 8, LENGTHS = 128 };

typedef struct sample {
    mv_plugin_test *test;
    const mv_instance *hasher;
    mv_rows rows;
    uint8_t *bytes; /* the rows, which the checks may change; the plugin sees a sealed copy */
} sample;

static size_t row_size(const mv_rows *rows) {
    return rows->length * mv_element_size(rows->element);
}

/* Zeros and ones, which every element type holds and every hasher accepts. */
static void fill(sample *data) {
    static const union {
        double float64;
        float float32;
        uint16_t half;
        int64_t int64;
        int32_t int32;
        uint8_t uint8;
    } ones[] = {[MV_FLOAT64] = {.float64 = 1},   [MV_FLOAT32] = {.float32 = 1},
                [MV_FLOAT16] = {.half = 0x3c00}, [MV_BFLOAT16] = {.half = 0x3f80},
                [MV_INT64] = {.int64 = 1},       [MV_INT32] = {.int32 = 1},
                [MV_UINT8] = {.uint8 = 1}};
    const size_t size = mv_element_size(data->rows.element), count = ROWS * data->rows.length;
    data->bytes = memset(mv_fenced_new("sample", count * size), 0, count * size);
    for (size_t i = 0; i < count; i++) {
        if (mv_random_below(&data->test->random, 2)) {
            memcpy(data->bytes + i * size, &ones[data->rows.element], size);
        }
    }
}

/* Passes on the plugin's own status. */
static mv_status try_hash(const sample *data, uint64_t **keys, mv_error *error) {
    mv_rows rows = data->rows;
    rows.data = mv_fenced_seal("data", data->bytes, rows.count * row_size(&rows));
    *keys = mv_fenced_new("keys", rows.count * sizeof(uint64_t));
    mv_plugin_test_enter(data->test, "`hash` (%zu x %zu elements of %zu bytes)", rows.count,
                         rows.length, mv_element_size(rows.element));
    return mv_hash(data->hasher, &rows, *keys, error);
}

static mv_status hash(const sample *data, uint64_t **keys, mv_error *error) {
    return mv_plugin_test_expect_ok(data->test, try_hash(data, keys, error), error);
}

/* Rows of doubles, with their keys. Options may tie a hasher to some lengths, so it seeks one. */
static mv_status new_sample(mv_plugin_test *test, sample *data, uint64_t **keys, mv_error *error) {
    *data = (sample){.test = test,
                     .rows = {.size = sizeof(mv_rows), .element = MV_FLOAT64, .count = ROWS}};
    mv_status status = MV_BAD_INPUT;
    for (size_t i = 0; i < LENGTHS && status == MV_BAD_INPUT; i++) {
        data->rows.length = (FIRST_LENGTH - 1 + i) % LENGTHS + 1;
        fill(data);
        MV_TRY(mv_plugin_test_open(test, MV_HASHER, NULL, &data->hasher, error));
        status = try_hash(data, keys, error);
    }
    return mv_plugin_test_expect_ok(test, status, error);
}

static mv_status check_same(const uint64_t *first, const uint64_t *second, size_t count,
                            const char *circumstance, mv_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (first[i] != second[i]) {
            return mv_fail(error, MV_FAILED,
                           "a row's key was %" G_GUINT64_FORMAT ", then %" G_GUINT64_FORMAT " %s",
                           first[i], second[i], circumstance);
        }
    }
    return MV_OK;
}

static mv_status check_create(mv_plugin_test *test, mv_error *error) {
    const mv_instance *hasher;
    return mv_plugin_test_open(test, MV_HASHER, NULL, &hasher, error);
}

static mv_status check_keys(mv_plugin_test *test, mv_error *error) {
    sample data;
    uint64_t *keys;
    MV_TRY(new_sample(test, &data, &keys, error));
    MV_TRY(mv_fenced_check_written("keys", keys, ROWS, error));
    for (size_t row = 1; row < ROWS; row++) {
        if (keys[row] != keys[0]) {
            return MV_OK;
        }
    }
    return mv_fail(error, MV_FAILED, "%d different rows all get one key", ROWS);
}

static mv_status check_elements(mv_plugin_test *test, mv_error *error) {
    sample data;
    uint64_t *keys;
    MV_TRY(new_sample(test, &data, &keys, error));
    for (data.rows.element = MV_FLOAT32; data.rows.element <= MV_UINT8; data.rows.element++) {
        fill(&data);
        const mv_status status = try_hash(&data, &keys, error);
        if (status != MV_BAD_INPUT) {
            MV_TRY(mv_plugin_test_expect_ok(test, status, error));
            MV_TRY(mv_fenced_check_written("keys", keys, ROWS, error));
        }
    }
    return MV_OK;
}

static mv_status check_determinism(mv_plugin_test *test, mv_error *error) {
    sample data;
    uint64_t *first, *second;
    MV_TRY(new_sample(test, &data, &first, error));
    MV_TRY(hash(&data, &second, error));
    MV_TRY(check_same(first, second, ROWS, "on a second call. " MV_DETERMINISM_ADVICE, error));
    MV_TRY(mv_plugin_test_open(test, MV_HASHER, NULL, &data.hasher, error));
    MV_TRY(hash(&data, &second, error));
    return check_same(first, second, ROWS, "in a new instance. " MV_DETERMINISM_ADVICE, error);
}

static mv_status check_independence(mv_plugin_test *test, mv_error *error) {
    sample data;
    uint64_t *together, *alone;
    MV_TRY(new_sample(test, &data, &together, error));
    data.rows.count = 1;
    for (size_t row = 0; row < ROWS; row++, data.bytes += row_size(&data.rows)) {
        MV_TRY(hash(&data, &alone, error));
        MV_TRY(check_same(together + row, alone, 1,
                          "with that row alone in the batch. Start each key afresh", error));
    }
    return MV_OK;
}

static mv_status check_not_finite(mv_plugin_test *test, mv_error *error) {
    const double spoilers[] = {NAN, INFINITY, -INFINITY, G_MAXDOUBLE};
    const size_t spoilt = G_N_ELEMENTS(spoilers);
    sample data;
    uint64_t *before, *after;
    MV_TRY(new_sample(test, &data, &before, error));
    for (size_t row = 0; row < spoilt; row++) {
        memcpy(data.bytes + row * row_size(&data.rows), &spoilers[row], sizeof(double));
    }
    const mv_status status = try_hash(&data, &after, error);
    if (status == MV_BAD_INPUT) {
        return MV_OK;
    }
    MV_TRY(mv_plugin_test_expect_ok(test, status, error));
    return check_same(before + spoilt, after + spoilt, ROWS - spoilt,
                      "once other rows held NaN or infinity", error);
}

const mv_check mv_hasher_checks[] = {
    {"create", "an instance can be made and closed", check_create, true},
    {"bounds", "it keys every row, and stays within its arrays", check_keys, true},
    {"elements", "each element type is hashed or refused", check_elements, false},
    {"determinism", "the same row gets the same key", check_determinism, false},
    {"independence", "a key does not depend on the rest of the batch", check_independence, false},
    {"NaN", "NaN and infinity are refused, or harm no other row", check_not_finite, false},
    {0}};
