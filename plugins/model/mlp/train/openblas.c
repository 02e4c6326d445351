#include "plugins/model/mlp/train/openblas.h"

#include <dlfcn.h>

static const char LIBRARY[] = "libopenblas.so.0";

mv_status mlp_openblas_open(mlp_openblas *blas, mv_error *error) {
    /* It starts threads of its own, so its code must stay. */
    blas->library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NODELETE);
    if (!blas->library) {
        return mv_fail(error, MV_FAILED, "training needs OpenBLAS (Debian's libopenblas0): %s",
                       dlerror());
    }
    __typeof__(openblas_get_num_threads) *get_threads =
        dlsym(blas->library, "openblas_get_num_threads");
    __typeof__(blas->set_threads) set_threads = dlsym(blas->library, "openblas_set_num_threads");
    blas->sgemm = dlsym(blas->library, "cblas_sgemm");
    if (!get_threads || !set_threads || !blas->sgemm) {
        return mv_fail(error, MV_FAILED, "%s lacks the CBLAS functions of OpenBLAS", LIBRARY);
    }
    blas->threads_before = get_threads();
    blas->set_threads = set_threads;
    set_threads(1);
    return MV_OK;
}

void mlp_openblas_close(mlp_openblas *blas) {
    if (blas->set_threads) {
        blas->set_threads(blas->threads_before);
    }
    if (blas->library) {
        dlclose(blas->library);
    }
}
