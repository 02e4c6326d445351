/* The hopping equations as docs/hopping.md states them, one point at a time in plain scalar C. It
 * shares no code with the shipped solver, whose answers and speed are measured against it. */
#ifndef MV_TESTS_HOPPING_REFERENCE_H
#define MV_TESTS_HOPPING_REFERENCE_H

#include "plugins/model/hopping/chip.h"

enum { REFERENCE_MAX_SITES = 80 };

typedef struct reference {
    size_t acceptors, sites;
    double energy[REFERENCE_MAX_SITES];
    double rate[REFERENCE_MAX_SITES][REFERENCE_MAX_SITES]; /* from, to; in attempt frequencies */
    double p[REFERENCE_MAX_SITES], q[REFERENCE_MAX_SITES];
    double currents[HOPPING_MAX_ELECTRODES]; /* nA */
} reference;

/* Returns the Newton steps taken, or 0 if 50 were not enough. */
int reference_solve(const hopping_chip *chip, const double *volts, reference *state);

#endif
