/* The steady state of a chip, for several points at once: one in each lane of a SIMD register.
 * Lanes never exchange a number and every kernel does the same operations in the same order, so a
 * point's bits depend on neither its lane, its neighbours nor the kernel. */
#ifndef MV_HOPPING_SOLVER_H
#define MV_HOPPING_SOLVER_H

#include "chip.h"

#define HOPPING_MAX_LANES 8

typedef struct hopping_method {
    int64_t sweeps, max_iterations;
    double tolerance;
} hopping_method;

typedef enum hopping_outcome {
    HOPPING_SOLVED,
    HOPPING_NOT_FINITE,
    HOPPING_NOT_CONVERGED,
    HOPPING_NOT_CONSERVED
} hopping_outcome;

typedef struct hopping_point {
    double volts[HOPPING_MAX_ELECTRODES];
    double *occupations; /* optional: receives each acceptor's chance of holding a hole */
    double currents[HOPPING_MAX_ELECTRODES]; /* nA into each electrode */
    hopping_outcome outcome;
} hopping_point;

/* Solves from one point up to as many as the kernel has lanes. `workspace` is 64-byte aligned. */
typedef void hopping_solver(const hopping_chip *chip, const hopping_method *method,
                            hopping_point *points, size_t count, void *workspace);
hopping_solver hopping_solve_portable, hopping_solve_avx2, hopping_solve_avx512;

typedef struct hopping_kernel {
    hopping_solver *solve; /* NULL if this processor lacks the instructions */
    size_t lanes;
} hopping_kernel;

/* "avx512", "avx2", "portable", or "auto" for the widest that runs here. */
hopping_kernel hopping_kernel_named(const char *name);

/* In bytes: the rates, the linear system and four numbers a site, in every lane. */
static inline size_t hopping_workspace_size(const hopping_chip *chip, size_t lanes) {
    const size_t system = (chip->acceptors + 1) * (chip->acceptors + 1);
    return (chip->sites * chip->sites + system + 4 * chip->sites) * lanes * sizeof(double);
}

#endif
