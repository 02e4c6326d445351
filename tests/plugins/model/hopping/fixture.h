/* Chips and points for the hopping model's tests and benchmark. */
#ifndef MV_TESTS_HOPPING_FIXTURE_H
#define MV_TESTS_HOPPING_FIXTURE_H

#include "plugins/model/hopping/solver.h"
#include "tests/support/support.h"

enum { DEFAULT_CHIP = 318 };

/* The documented defaults. */
extern const hopping_design default_design;
extern const hopping_method default_method;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hopping_chip, hopping_chip_clear)

/* The chip that the plugin makes from this seed. */
hopping_chip make_chip(const hopping_design *design, uint64_t seed);

/* Electrode 0 is at 0 V, and the others within `limit` of it. Free the result. */
hopping_point *random_points(const hopping_chip *chip, mv_random *stream, double limit,
                             size_t count);

/* Solves any number of points, filling the kernel's lanes in order. */
void solve_with(hopping_kernel kernel, const hopping_chip *chip, hopping_point *points,
                size_t count);

#endif
