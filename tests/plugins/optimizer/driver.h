/* Runs an optimizer plugin on a device that is a C function, checking its contract on the way. */
#ifndef MV_TESTS_OPTIMIZER_DRIVER_H
#define MV_TESTS_OPTIMIZER_DRIVER_H

#include "tests/support/support.h"
#include <matevo/optimizer.h>

enum { MOST_CONTROLS = 50 };

typedef struct driver driver;

/* Returns the score, or NAN if unusable. `outputs` and `gradient` arrive zeroed. */
typedef double test_device(driver *search, const double *controls, double *outputs,
                           double *gradient);

struct driver {
    test_device *device;
    mv_problem problem; /* by default 2 points and 1 read-out */
    mv_range range;     /* of every control */
    uint64_t seed;
    double noise; /* nA, added to the outputs */

    mv_range ranges[MOST_CONTROLS];
    mv_instance *optimizer, *hasher;
    mv_ask ask; /* the latest */
    mv_random random;
    size_t evaluations;
    uint64_t digest; /* of all that was asked for */
    double best, best_controls[MOST_CONTROLS];
};

/* Before opening: offers a score, the first output, and states a goal of so wide a gap. */
void driver_aim(driver *search, const double *targets, double gap);

/* The caller has set the first group of members. */
mv_status driver_try_open(driver *search, const char *yaml, mv_error *error);
void driver_open(driver *search, const char *yaml);
void driver_close(driver *search);

/* One ask and tell. False if the optimizer has nothing left to try. */
bool driver_step(driver *search);
/* Steps until a score reaches `goal` or the budget is spent; returns whether it did. */
bool driver_reach(driver *search, double goal, size_t budget);

GBytes *driver_save(const driver *search);
bool driver_load(driver *search, GBytes *saved);

/* Negated textbook functions, whose optimum is 0 where every control is 1. */
test_device sphere, ellipsoid, rosenbrock, rastrigin;

/* A smooth, wavy device for any number of points; its score is its first output. */
test_device waves;

#endif
