/* Reductions. Each rank folds its part, and then every rank folds the partial results in the same
 * order, so that all get the same bits. */
#include "core/array/array.h"
#include "core/array/dtype.h"
#include <math.h>

typedef struct fold {
    mv_reduction reduction;
    mv_dtype widest;
    bool begun;
    mv_wide value;
} fold;

static bool is_less(mv_dtype widest, mv_wide first, mv_wide second) {
    if (widest == MV_DTYPE_FLOAT64) {
        return first.real < second.real;
    }
    return widest == MV_DTYPE_INT64 ? first.integer < second.integer
                                    : first.natural < second.natural;
}

static bool is_true(mv_dtype widest, mv_wide value) {
    return widest == MV_DTYPE_FLOAT64 ? value.real != 0 : value.natural != 0;
}

/* Signed sums and products are made unsigned, which gives the same bits and may wrap. MV_ALL and
 * MV_ANY keep an element that decides the answer. */
static mv_wide combine(mv_reduction reduction, mv_dtype widest, mv_wide kept, mv_wide next) {
    const bool real = widest == MV_DTYPE_FLOAT64;
    switch (reduction) {
    case MV_SUM:
        return real ? (mv_wide){.real = kept.real + next.real}
                    : (mv_wide){.natural = kept.natural + next.natural};
    case MV_PRODUCT:
        return real ? (mv_wide){.real = kept.real * next.real}
                    : (mv_wide){.natural = kept.natural * next.natural};
    case MV_MIN:
        return is_less(widest, next, kept) || (real && isnan(next.real)) ? next : kept;
    case MV_MAX:
        return is_less(widest, kept, next) || (real && isnan(next.real)) ? next : kept;
    case MV_ALL:
        return is_true(widest, next) ? kept : next;
    default:
        return is_true(widest, next) ? next : kept;
    }
}

static void fold_in(fold *total, const mv_wide *values, size_t count) {
    mv_wide value = values[0];
    for (size_t i = 1; i < count; i++) {
        value = combine(total->reduction, total->widest, value, values[i]);
    }
    total->value =
        total->begun ? combine(total->reduction, total->widest, total->value, value) : value;
    total->begun = true;
}

static void fold_part(fold *total, const mv_array *array) {
    const mv_stretches stretches = mv_box_stretches(&array->part, array->partition.shape);
    const size_t size = mv_dtype_size(array->dtype);
    mv_wide block[MV_WIDE_BLOCK];
    for (mv_cursor start = mv_box_first(&stretches.starts); start.inside;
         mv_box_next(&stretches.starts, &start)) {
        char *data = mv_array_cell(array, start.index);
        for (uint64_t done = 0; done < stretches.length; done += MV_WIDE_BLOCK) {
            const size_t count = MIN(stretches.length - done, MV_WIDE_BLOCK);
            mv_dtype_widen(block, (mv_strided){data + done * size, array->dtype, size}, count);
            fold_in(total, block, count);
        }
    }
}

static mv_status deliver(fold total, mv_dtype dtype, void *result, mv_error *error) {
    if (!total.begun) {
        if (total.reduction == MV_MIN || total.reduction == MV_MAX) {
            return mv_fail(error, MV_BAD_INPUT, "an empty array has no minimum or maximum");
        }
        total.widest = MV_DTYPE_UINT64;
        total.value.natural = total.reduction == MV_PRODUCT || total.reduction == MV_ALL;
    }
    if (total.reduction == MV_ALL || total.reduction == MV_ANY) {
        total.value.natural = is_true(total.widest, total.value);
        total.widest = MV_DTYPE_UINT64;
    }
    mv_dtype_convert((mv_strided){result, dtype, 0},
                     (mv_strided){(char *)&total.value, total.widest, 0}, 1);
    return MV_OK;
}

mv_status mv_array_reduce(mv_array *array, mv_reduction reduction, mv_dtype dtype, void *result,
                          mv_error *error) {
    MV_TRY(mv_dtype_check_cast(array->dtype, dtype, MV_CAST_UNSAFE, error));
    if ((unsigned)reduction > MV_ANY) {
        return mv_fail(error, MV_BAD_INPUT, "there is no reduction %d", (int)reduction);
    }
    fold total = {.reduction = reduction, .widest = mv_dtype_widest(array->dtype)}, mine = total;
    MV_TRY(mv_array_sync(array, error));
    if (mv_array_is_original(array)) {
        fold_part(&mine, array);
    }
    g_autofree fold *partials = g_new(fold, array->team->size);
    MV_TRY(mv_team_gather(array->team, &mine, sizeof mine, partials, error));
    for (size_t rank = 0; rank < array->team->size; rank++) {
        if (partials[rank].begun) {
            fold_in(&total, &partials[rank].value, 1);
        }
    }
    return deliver(total, dtype, result, error);
}
