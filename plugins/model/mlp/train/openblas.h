/* OpenBLAS, loaded only once a training starts: loading it takes longer than a small search. */
#ifndef MV_MLP_TRAIN_OPENBLAS_H
#define MV_MLP_TRAIN_OPENBLAS_H

#include <cblas.h>
#include <matevo/status.h>

typedef struct mlp_openblas {
    void *library;
    __typeof__(cblas_sgemm) *sgemm;
    __typeof__(openblas_set_num_threads) *set_threads;
    int threads_before;
} mlp_openblas;

/* Until it is closed, OpenBLAS works on its caller's thread alone. */
mv_status mlp_openblas_open(mlp_openblas *blas, mv_error *error);
void mlp_openblas_close(mlp_openblas *blas); /* accepts a zeroed one */

#endif
