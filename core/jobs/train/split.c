#include "core/jobs/train/split.h"

static const double SUM_TOLERANCE = 1e-6;

/* The mean squared step between neighbours' voltages: 1 for independent points, near 0 for waves.
 */
static double roughness(const mv_readings *readings) {
    const size_t width = mv_readings_width(readings);
    double steps = 0, squares = 0;
    for (size_t row = 1; row < readings->count; row++) {
        const float *now = readings->cells + row * width, *before = now - width;
        for (size_t i = 0; i < readings->electrodes; i++) {
            steps += (double)(now[i] - before[i]) * (now[i] - before[i]);
            squares += (double)now[i] * now[i] + (double)before[i] * before[i];
        }
    }
    return steps > 0 ? steps / squares : 1.0;
}

/* Writes how many of the blocks each share gets: at least one, unless it asks for none. */
static mv_status count_blocks(const mv_value *shares, size_t blocks, size_t counts[MV_SHARES],
                              mv_error *error) {
    double sum = 0;
    for (size_t i = 0; i < shares->count; i++) {
        sum += shares->items[i]->real;
    }
    if (shares->count > MV_SHARES || fabs(sum - 1) > SUM_TOLERANCE || shares->items[0]->real == 0) {
        return mv_fail_at(error, shares,
                          "train.split must be up to three shares that add up to 1, for training, "
                          "validation and test; the first cannot be 0");
    }
    size_t held_out = 0;
    for (size_t i = MV_VALIDATION; i < shares->count; i++) {
        const double share = shares->items[i]->real;
        counts[i] = share > 0 ? (size_t)fmax(1, round(share * (double)blocks)) : 0;
        held_out += counts[i];
    }
    if (held_out >= blocks) {
        return mv_fail_at(error, shares,
                          "too few readings for train.split: they make only %zu block%s", blocks,
                          blocks == 1 ? "" : "s");
    }
    counts[MV_TRAINING] = blocks - held_out;
    return MV_OK;
}

/* Selection sampling: each block joins a share with the odds of the places left there. */
static void deal_blocks(size_t blocks, size_t places[MV_SHARES], mv_random *stream,
                        uint8_t *shares) {
    for (size_t block = 0; block < blocks; block++) {
        size_t place = mv_random_below(stream, blocks - block);
        uint8_t share = 0;
        while (place >= places[share]) {
            place -= places[share++];
        }
        places[share]--;
        shares[block] = share;
    }
}

mv_status mv_data_split_make(const mv_readings *readings, const mv_value *options, mv_random stream,
                             mv_data_split *split, mv_error *error) {
    const mv_value *given = mv_get(options, "block");
    split->block =
        given ? (size_t)given->integer : mv_split_block(roughness(readings), readings->count);
    const size_t blocks = (readings->count + split->block - 1) / split->block;
    size_t places[MV_SHARES] = {0};
    MV_TRY(count_blocks(mv_get(options, "split"), blocks, places, error));
    g_autofree uint8_t *shares = g_try_malloc(blocks);
    uint32_t *next = split->picks = g_try_new(uint32_t, readings->count);
    if (!shares || !next) {
        return mv_fail_memory(error);
    }
    deal_blocks(blocks, places, &stream, shares);
    for (size_t share = 0; share < MV_SHARES; share++) {
        const uint32_t *first = next;
        for (size_t row = 0; row < readings->count; row++) {
            if (shares[row / split->block] == share) {
                *next++ = (uint32_t)row;
            }
        }
        split->rows[share] = (mv_training_rows){readings->cells, first, (size_t)(next - first)};
    }
    return MV_OK;
}
