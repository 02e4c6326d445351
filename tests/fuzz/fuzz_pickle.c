/* The pickle machine, and every query on the values that it gives. */
#include "common/formats/pickle.h"
#include "tests/fuzz/target.h"

enum { MOST_QUERIED = 256 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mv_error error;
    g_autoptr(mv_pickle) pickle = NULL;
    if (!fuzz_accepted(mv_pickle_read(data, size, &pickle, &error), &error, "")) {
        return 0;
    }
    g_assert_true(pickle->root && pickle->size <= size);
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < MIN(pickle->values->len, MOST_QUERIED); i++) {
        const mv_pickled *value = pickle->values->pdata[i];
        g_assert_true(g_str_is_ascii(mv_pickled_label_of(value).text));
        mv_pickled_find(value, "info.electrode_info");
        mv_pickled_size(value, &(size_t){0});
        g_array_set_size(numbers, 0);
        g_assert_true(!mv_pickled_numbers(value, numbers) || numbers->len > 0);
    }
    return 0;
}
