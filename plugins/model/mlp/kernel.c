#include "plugins/model/mlp/kernel.h"

#include <glib.h>

static const mlp_kernel *const fastest_first[] = {
#ifdef __x86_64__
    &mlp_avx512, &mlp_avx2,
#endif
    &mlp_portable};

const mlp_kernel *mlp_kernel_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(fastest_first); i++) {
        if (strcmp(name, fastest_first[i]->name) == 0 && fastest_first[i]->is_supported()) {
            return fastest_first[i];
        }
    }
    return NULL;
}

const mlp_kernel *mlp_fastest_kernel(void) {
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(fastest_first) && !fastest_first[i]->is_supported()) {
        i++;
    }
    return fastest_first[i];
}
