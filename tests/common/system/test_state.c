#include "tests/support/support.h"

#include "common/system/state.h"

static void transfer_array(void *array, mv_state *state) {
    mv_state_version(state, 1);
    mv_state_garray(state, array);
}

static void a_state_loads_only_from_all_of_its_bytes(void **state) {
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(double));
    g_array_append_vals(array, ((double[]){1, 2, 3}), 3);
    g_autoptr(GBytes) saved = mv_state_save(transfer_array, array);
    for (size_t size = 0; size <= g_bytes_get_size(saved); size++) {
        g_autoptr(GBytes) part = g_bytes_new_from_bytes(saved, 0, size);
        assert_int_equal(mv_state_load(part, transfer_array, array),
                         size == g_bytes_get_size(saved));
    }
    assert_true(array->len == 3 && g_array_index(array, double, 2) == 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_state_loads_only_from_all_of_its_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
