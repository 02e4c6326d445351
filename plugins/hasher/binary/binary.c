#include "common/numeric/element.h"

enum { KEY_BITS = 64 };

static const mv_option options[] = {
    {.name = "num_bits",
     .type = MV_OPTION_INT,
     .min = 1,
     .max = KEY_BITS,
     .help = "Bits in a group; a row's length must be a multiple of it. Without it, rows of any "
             "length are cut into groups of 64, and the last group may be shorter"},
    {.name = "convert_to_binary",
     .type = MV_OPTION_BOOL,
     .fallback = "true",
     .help = "Read a value above 0 as 1 and any other as 0; otherwise drop its fraction"},
    {0}};

/* Two's complement, so that sums wrap around. A value that no int64_t holds counts as 0. */
static uint64_t whole_part(const mv_rows *rows, size_t index) {
    if (rows->element == MV_INT64) {
        return ((const uint64_t *)rows->data)[index];
    }
    const double value = mv_element_real(rows, index);
    return fabs(value) < -(double)INT64_MIN ? (uint64_t)(int64_t)value : 0;
}

static uint64_t row_key(const mv_rows *rows, size_t row, size_t group_size, bool binarise) {
    const size_t end = (row + 1) * rows->length;
    uint64_t sum = 0;
    for (size_t first = row * rows->length; first < end; first += group_size) {
        uint64_t group = 0;
        for (size_t i = first; i < end && i < first + group_size; i++) {
            group = 2 * group + (binarise ? mv_element_real(rows, i) > 0 : whole_part(rows, i));
        }
        sum += group;
    }
    return sum;
}

static mv_status hash(void *self, const mv_rows *rows, uint64_t *keys, mv_error *error) {
    const mv_value *bits = mv_get(self, "num_bits");
    const size_t group_size = bits ? (size_t)bits->integer : KEY_BITS;
    if (bits && (rows->length == 0 || rows->length % group_size != 0)) {
        return mv_fail_at(error, bits,
                          "the rows have %zu values, which is not a positive multiple of "
                          "num_bits (%zu)",
                          rows->length, group_size);
    }
    const bool binarise = mv_get_bool(self, "convert_to_binary");
    for (size_t row = 0; row < rows->count; row++) {
        keys[row] = row_key(rows, row, group_size, binarise);
    }
    return MV_OK;
}

static const mv_hasher_ops ops = {.size = sizeof ops, .hash = hash};

MV_PLUGIN(.kind = MV_HASHER, .name = "binary",
          .help = "Reads a row as a binary number, which names the truth table of outputs",
          .options = options, .ops = &ops);
