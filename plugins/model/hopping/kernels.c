#include "solver.h"

#include <string.h>

hopping_kernel hopping_kernel_named(const char *name) {
    const bool any = strcmp(name, "auto") == 0;
#ifdef __x86_64__
    if ((any || strcmp(name, "avx512") == 0) && __builtin_cpu_supports("avx512dq")) {
        return (hopping_kernel){hopping_solve_avx512, 8};
    }
    if ((any || strcmp(name, "avx2") == 0) && __builtin_cpu_supports("avx2")) {
        return (hopping_kernel){hopping_solve_avx2, 4};
    }
#endif
    if (any || strcmp(name, "portable") == 0) {
        return (hopping_kernel){hopping_solve_portable, 2};
    }
    return (hopping_kernel){0};
}
