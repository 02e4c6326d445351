/* OpenBLAS picks its kernels by the processor's model number, and gives a model that is newer than
 * itself those of 2004, which are several times slower. */
#ifndef MV_OPENBLAS_KERNELS_H
#define MV_OPENBLAS_KERNELS_H

#include <stdlib.h>

/* Names the kernels by the instructions that this processor has, unless the user has named some.
 * It changes the environment, so a program calls it first, before any thread or plugin. */
static inline void mv_choose_openblas_kernels(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl")) {
        setenv("OPENBLAS_CORETYPE", "SkylakeX", 0);
    } else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        setenv("OPENBLAS_CORETYPE", "Haswell", 0);
    }
#endif
}

#endif
