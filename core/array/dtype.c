#include "core/array/dtype.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static int64_t real_to_signed(double real, int64_t most) {
    if (isnan(real)) {
        return 0;
    }
    if (real >= (double)most) {
        return most;
    }
    return real <= (double)(-most - 1) ? -most - 1 : (int64_t)real;
}

static uint64_t real_to_unsigned(double real, uint64_t most) {
    if (real >= (double)most) {
        return most;
    }
    return real > 0 ? (uint64_t)real : 0;
}

/* Each type: its constant, NumPy's name and kind, its C type, the member of mv_wide that holds it,
 * and how the double `real` becomes one. */
#define EACH_DTYPE(X)                                                                              \
    X(BOOL, "bool", 'b', bool, natural, real != 0)                                                 \
    X(INT8, "int8", 'i', int8_t, integer, real_to_signed(real, INT8_MAX))                          \
    X(INT16, "int16", 'i', int16_t, integer, real_to_signed(real, INT16_MAX))                      \
    X(INT32, "int32", 'i', int32_t, integer, real_to_signed(real, INT32_MAX))                      \
    X(INT64, "int64", 'i', int64_t, integer, real_to_signed(real, INT64_MAX))                      \
    X(UINT8, "uint8", 'u', uint8_t, natural, real_to_unsigned(real, UINT8_MAX))                    \
    X(UINT16, "uint16", 'u', uint16_t, natural, real_to_unsigned(real, UINT16_MAX))                \
    X(UINT32, "uint32", 'u', uint32_t, natural, real_to_unsigned(real, UINT32_MAX))                \
    X(UINT64, "uint64", 'u', uint64_t, natural, real_to_unsigned(real, UINT64_MAX))                \
    X(FLOAT32, "float32", 'f', float, real, real)                                                  \
    X(FLOAT64, "float64", 'f', double, real, real)

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-signed-char-misuse): types, and int8_t numbers
#define DEFINE_LOOPS(id, name, kind, type, member, from_real)                                      \
    static void copy_##id(mv_strided to, mv_strided from, size_t count) {                          \
        for (size_t i = 0; i < count; i++) {                                                       \
            memcpy(to.data + i * to.stride, from.data + i * from.stride, sizeof(type));            \
        }                                                                                          \
    }                                                                                              \
    static void widen_##id(mv_wide *to, mv_strided from, size_t count) {                           \
        for (size_t i = 0; i < count; i++) {                                                       \
            to[i].member = *(const type *)(from.data + i * from.stride);                           \
        }                                                                                          \
    }                                                                                              \
    static void narrow_##id(mv_strided to, const mv_wide *from, mv_dtype widest, size_t count) {   \
        for (size_t i = 0; i < count; i++) {                                                       \
            type *element = (type *)(to.data + i * to.stride);                                     \
            if (widest == MV_DTYPE_FLOAT64) {                                                      \
                const double real = from[i].real;                                                  \
                *element = (type)(from_real);                                                      \
            } else if (widest == MV_DTYPE_INT64) {                                                 \
                *element = (type)from[i].integer;                                                  \
            } else {                                                                               \
                *element = (type)from[i].natural;                                                  \
            }                                                                                      \
        }                                                                                          \
    }
EACH_DTYPE(DEFINE_LOOPS)
// NOLINTEND(bugprone-macro-parentheses,bugprone-signed-char-misuse)

#define DESCRIBE(id, name, kind, type, member, from_real)                                          \
    [MV_DTYPE_##id] = {name, kind, sizeof(type), copy_##id, widen_##id, narrow_##id},

static const struct {
    const char *name;
    char kind;
    size_t size;
    void (*copy)(mv_strided to, mv_strided from, size_t count);
    void (*widen)(mv_wide *to, mv_strided from, size_t count);
    void (*narrow)(mv_strided to, const mv_wide *from, mv_dtype widest, size_t count);
} dtypes[] = {EACH_DTYPE(DESCRIBE)};

size_t mv_dtype_size(mv_dtype dtype) {
    return (size_t)dtype < G_N_ELEMENTS(dtypes) ? dtypes[dtype].size : 0;
}

const char *mv_dtype_name(mv_dtype dtype) {
    return mv_dtype_size(dtype) > 0 ? dtypes[dtype].name : "an unknown type";
}

char mv_dtype_kind(mv_dtype dtype) {
    return dtypes[dtype].kind;
}

mv_dtype mv_dtype_widest(mv_dtype dtype) {
    if (dtypes[dtype].kind == 'f') {
        return MV_DTYPE_FLOAT64;
    }
    return dtypes[dtype].kind == 'i' ? MV_DTYPE_INT64 : MV_DTYPE_UINT64;
}

static bool keeps_kind(mv_dtype from, mv_dtype to) {
    static const char ascending[] = "buif";
    return strchr(ascending, dtypes[from].kind) <= strchr(ascending, dtypes[to].kind);
}

static bool is_safe(mv_dtype from, mv_dtype to) {
    /* NumPy calls float64 safe even for 64-bit integers. */
    if (from == to || from == MV_DTYPE_BOOL || to == MV_DTYPE_FLOAT64) {
        return true;
    }
    return keeps_kind(from, to) && dtypes[from].size < dtypes[to].size;
}

bool mv_dtype_can_cast(mv_dtype from, mv_dtype to, mv_casting casting) {
    if (mv_dtype_size(from) == 0 || mv_dtype_size(to) == 0) {
        return false;
    }
    switch (casting) {
    case MV_CAST_SAFE:
        return is_safe(from, to);
    case MV_CAST_SAME_KIND:
        return keeps_kind(from, to);
    case MV_CAST_UNSAFE:
        return true;
    default:
        return from == to;
    }
}

mv_status mv_dtype_check_cast(mv_dtype from, mv_dtype to, mv_casting casting, mv_error *error) {
    static const char *const rules[] = {"no", "safe", "same_kind", "unsafe"};
    if (mv_dtype_can_cast(from, to, casting)) {
        return MV_OK;
    }
    return mv_fail(error, MV_BAD_INPUT, "cannot cast %s to %s under the rule '%s'",
                   mv_dtype_name(from), mv_dtype_name(to),
                   rules[(size_t)casting < G_N_ELEMENTS(rules) ? casting : MV_CAST_NO]);
}

void mv_dtype_widen(mv_wide *to, mv_strided from, size_t count) {
    dtypes[from.dtype].widen(to, from, count);
}

static void cast(mv_strided to, mv_strided from, size_t count) {
    mv_wide block[MV_WIDE_BLOCK];
    while (count > 0) {
        const size_t taken = MIN(count, MV_WIDE_BLOCK);
        mv_dtype_widen(block, from, taken);
        dtypes[to.dtype].narrow(to, block, mv_dtype_widest(from.dtype), taken);
        from.data += taken * from.stride;
        to.data += taken * to.stride;
        count -= taken;
    }
}

void mv_dtype_convert(mv_strided to, mv_strided from, size_t count) {
    const size_t size = dtypes[to.dtype].size;
    if (to.dtype != from.dtype) {
        cast(to, from, count);
    } else if (to.stride == size && from.stride == size) {
        memmove(to.data, from.data, count * size);
    } else {
        dtypes[to.dtype].copy(to, from, count);
    }
}
