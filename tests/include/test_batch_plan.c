#include "tests/support/support.h"

#include <matevo/batch_plan.h>

static json_int_t field(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* The original validates nothing, so its cases with numbers below 1 must be refused here. */
static void matches_the_vectors(void **state) {
    json_t *vectors = test_vectors("batch"), *entry;
    size_t index, matched = 0;
    json_array_foreach(json_object_get(vectors, "cases"), index, entry) {
        const json_int_t rows = field(entry, "n_states"), most = field(entry, "max_batch_size"),
                         devices = field(entry, "devices");
        mv_batch_plan plan;
        mv_error error;
        if (rows < 1 || most < 1 || devices < 1) {
            assert_int_equal(mv_batch_plan_make(rows, most, devices, &plan, &error), MV_BAD_INPUT);
            continue;
        }
        assert_ok(mv_batch_plan_make(rows, most, devices, &plan, &error));
        assert_int_equal(plan.batch_size, field(entry, "batch_size"));
        assert_int_equal(plan.batches, field(entry, "n_batches"));
        assert_int_equal(plan.padding, field(entry, "n_pad"));
        matched++;
    }
    assert_true(matched > 30);
    json_decref(vectors);
}

static mv_batch_plan random_plan(mv_random *random) {
    const size_t rows = 1 + mv_random_below(random, 500), most = 1 + mv_random_below(random, 100);
    mv_batch_plan plan;
    mv_error error;
    assert_ok(mv_batch_plan_make(rows, most, 1 + mv_random_below(random, 9), &plan, &error));
    return plan;
}

static void spans_cover_every_row_once_in_order(void **state) {
    mv_random random = test_random("spans");
    for (int trial = 0; trial < 500; trial++) {
        const mv_batch_plan plan = random_plan(&random);
        size_t next = 0;
        for (size_t device = 0; device < plan.devices; device++) {
            const mv_row_span share = mv_batch_plan_share(&plan, device);
            assert_int_equal(share.first, next);
            for (size_t batch = 0; batch < plan.batches; batch++) {
                const mv_row_span span = mv_batch_plan_span(&plan, device, batch);
                assert_int_equal(span.first, next);
                next += span.count;
            }
            assert_int_equal(share.first + share.count, next);
        }
        assert_int_equal(next, plan.rows);
    }
}

static void unbatching_undoes_splitting(void **state) {
    mv_random random = test_random("split");
    for (int trial = 0; trial < 100; trial++) {
        const mv_batch_plan plan = random_plan(&random);
        const size_t padded = plan.devices * plan.batches * plan.batch_size;
        g_autofree size_t *rows = g_new(size_t, plan.rows), *back = g_new(size_t, plan.rows);
        g_autofree size_t *batched = memset(g_new(size_t, padded), 1, padded * sizeof *batched);
        for (size_t i = 0; i < plan.rows; i++) {
            rows[i] = i + 1;
        }
        mv_batch_plan_split(&plan, sizeof *rows, rows, batched);
        for (size_t i = 0; i < padded; i++) {
            assert_int_equal(batched[i], i < plan.rows ? i + 1 : 0);
        }
        mv_batch_plan_unbatch(&plan, sizeof *rows, batched, back);
        assert_memory_equal(back, rows, plan.rows * sizeof *rows);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_vectors),
        cmocka_unit_test(spans_cover_every_row_once_in_order),
        cmocka_unit_test(unbatching_undoes_splitting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
