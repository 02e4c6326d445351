/* Drives a fuzz target without libFuzzer: `fuzz_NAME ROUNDS FILE...` gives it each file, and then
 * that many damaged copies of it, the same ones every time. */
#include "tests/fuzz/target.h"

enum { MOST_EDITS = 3, LONGEST_RUN = 16 };

static void damage(GByteArray *bytes, GRand *random) {
    static const uint8_t extremes[] = {0, 1, 0x7f, 0x80, 0xff, '9', '"', ',', '\n'};
    const guint at = (guint)g_rand_int_range(random, 0, (gint32)bytes->len);
    const guint run = (guint)g_rand_int_range(random, 0, (gint32)MIN(LONGEST_RUN, bytes->len - at));
    switch (g_rand_int_range(random, 0, 6)) {
    case 0:
        g_byte_array_set_size(bytes, at);
        break;
    case 1:
        g_byte_array_remove_range(bytes, at, run);
        break;
    case 2:
        memmove(bytes->data + at, bytes->data + g_rand_int(random) % (bytes->len - run), run);
        break;
    case 3:
        bytes->data[at] = extremes[g_rand_int(random) % sizeof extremes];
        break;
    default:
        bytes->data[at] ^= (uint8_t)(1U << g_rand_int_range(random, 0, CHAR_BIT));
    }
}

int main(int count, char **arguments) {
    g_assert_true(count > 2);
    const guint64 rounds = g_ascii_strtoull(arguments[1], NULL, 10);
    for (int i = 2; i < count; i++) {
        g_autofree char *seed = NULL;
        size_t size;
        g_assert_true(g_file_get_contents(arguments[i], &seed, &size, NULL));
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        for (guint64 round = 0; round <= rounds; round++) {
            g_autoptr(GByteArray) bytes = g_byte_array_new();
            g_byte_array_append(bytes, (const uint8_t *)seed, (guint)size);
            for (guint64 edit = 0; round > 0 && edit <= round % MOST_EDITS && bytes->len; edit++) {
                damage(bytes, random);
            }
            /* Of the exact size, so that AddressSanitizer sees a read past its end. */
            g_autofree uint8_t *copy = g_memdup2(bytes->data, bytes->len);
            LLVMFuzzerTestOneInput(copy ? copy : (const uint8_t *)"", bytes->len);
        }
    }
    printf("%" G_GUINT64_FORMAT "\n", (rounds + 1) * (guint64)(count - 2));
    return 0;
}
