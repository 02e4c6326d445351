/* Prints one core's peak rate of float32 multiply-adds, in GFLOP/s, with its widest vectors. */
#include "common/system/pool.h"
#include <stdio.h>

/* Twelve independent sums hide any processor's latency and still fit sixteen registers. */
enum { SUMS = 12, STEPS = 10000000 };

#define DEFINE_PEAK(name, attributes, vector, multiply_add)                                        \
    attributes static double name(void) {                                                          \
        volatile vector unknown[SUMS] = {0}; /* so that the compiler cannot spare the work */      \
        const vector factor = unknown[0];                                                          \
        vector sums[SUMS];                                                                         \
        _Pragma("GCC unroll 12") for (int i = 0; i < SUMS; i++) {                                  \
            sums[i] = unknown[i];                                                                  \
        }                                                                                          \
        const int64_t began = mv_nanoseconds();                                                    \
        for (int step = 0; step < STEPS; step++) {                                                 \
            _Pragma("GCC unroll 12") for (int i = 0; i < SUMS; i++) {                              \
                sums[i] = multiply_add(sums[i], factor, factor);                                   \
            }                                                                                      \
        }                                                                                          \
        _Pragma("GCC unroll 12") for (int i = 0; i < SUMS; i++) {                                  \
            unknown[i] = sums[i];                                                                  \
        }                                                                                          \
        const size_t lanes = sizeof(vector) / sizeof(float);                                       \
        return 2.0 * SUMS * STEPS * (double)lanes / (double)(mv_nanoseconds() - began);            \
    }

#ifdef __x86_64__
#include <immintrin.h>
DEFINE_PEAK(peak_avx512, __attribute__((target("avx512f"))), __m512, _mm512_fmadd_ps)
DEFINE_PEAK(peak_avx2, __attribute__((target("avx2,fma"))), __m256, _mm256_fmadd_ps)
#endif

typedef float quad __attribute__((vector_size(16)));
#define MULTIPLY_THEN_ADD(a, b, c) ((a) * (b) + (c))
DEFINE_PEAK(peak_portable, , quad, MULTIPLY_THEN_ADD)

static double peak(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        return peak_avx512();
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return peak_avx2();
    }
#endif
    return peak_portable();
}

int main(void) {
    printf("%.6g\n", peak());
    return 0;
}
