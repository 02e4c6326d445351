#include "plugins/model/mlp/kernel.h"

static const mlp_kernel *const fastest_first[] = {
#if defined(__x86_64__)
    &mlp_avx512, &mlp_avx2,
#elif defined(__aarch64__)
    &mlp_neon,
#endif
    &mlp_portable, NULL};

const mlp_kernel *mlp_kernel_named(const char *name) {
    const mlp_kernel *const *kernel = fastest_first;
    while (*kernel && (strcmp(name, (*kernel)->name) != 0 || !(*kernel)->is_supported())) {
        kernel++;
    }
    return *kernel;
}

const mlp_kernel *mlp_fastest_kernel(void) {
    const mlp_kernel *const *kernel = fastest_first;
    while (kernel[1] && !(*kernel)->is_supported()) {
        kernel++;
    }
    return *kernel;
}
