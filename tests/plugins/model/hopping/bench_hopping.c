/* bench_hopping SOLVER ACCEPTORS POINTS prints the CPU microseconds that one random point takes.
 * SOLVER is a kernel or "reference". Prints nothing for a kernel that this processor lacks. */
#include "fixture.h"
#include "reference.h"

#include <time.h>

static size_t count_solved(hopping_kernel kernel, const hopping_chip *chip, hopping_point *points,
                           size_t count) {
    size_t solved = 0;
    if (kernel.solve) {
        solve_with(kernel, chip, points, count);
    }
    g_autofree reference *state = g_new(reference, 1);
    for (size_t i = 0; i < count; i++) {
        solved += kernel.solve ? points[i].outcome == HOPPING_SOLVED
                               : reference_solve(chip, points[i].volts, state) > 0;
    }
    return solved;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: bench_hopping SOLVER ACCEPTORS POINTS\n", stderr);
        return 2;
    }
    const hopping_kernel kernel = hopping_kernel_named(argv[1]);
    if (!kernel.solve && strcmp(argv[1], "reference") != 0) {
        return 0;
    }
    hopping_design design = default_design;
    design.acceptors = strtoul(argv[2], NULL, 10);
    const size_t count = strtoul(argv[3], NULL, 10);
    mv_random stream = test_random("bench");
    g_auto(hopping_chip) chip = make_chip(&design, DEFAULT_CHIP);
    g_autofree hopping_point *points = random_points(&chip, &stream, 1, count);

    const clock_t began = clock();
    const size_t solved = count_solved(kernel, &chip, points, count);
    printf("%g\n", 1e6 * (double)(clock() - began) / CLOCKS_PER_SEC / (double)count);
    return solved == count ? 0 : 1;
}
