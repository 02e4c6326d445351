#include "fixture.h"

const hopping_design default_design = {.electrodes = 8,
                                       .acceptors = 30,
                                       .donors = 3,
                                       .radius = 150,
                                       .min_separation = 3,
                                       .hopping_distance = 12,
                                       .temperature = 77,
                                       .permittivity = 10,
                                       .disorder = 0.1,
                                       .attempt_frequency = 1e14};
const hopping_method default_method = {.sweeps = 3, .max_iterations = 50, .tolerance = 1e-6};

hopping_chip make_chip(const hopping_design *design, uint64_t seed) {
    mv_error error;
    hopping_chip chip;
    const mv_random stream = mv_random_stream(mv_runtime_host(test_runtime()), seed, "hopping");
    assert_ok(hopping_chip_build(design, stream, &chip, &error));
    return chip;
}

hopping_point *random_points(const hopping_chip *chip, mv_random *stream, double limit,
                             size_t count) {
    hopping_point *points = g_new0(hopping_point, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 1; k < chip->electrodes; k++) {
            points[i].volts[k] = mv_random_between(stream, -limit, limit);
        }
    }
    return points;
}

void solve_with(hopping_kernel kernel, const hopping_chip *chip, hopping_point *points,
                size_t count) {
    const size_t size = hopping_workspace_size(chip, kernel.lanes);
    void *workspace = g_aligned_alloc(1, size, 64);
    memset(workspace, 0xff, size); /* NaN, so that reading what was never written shows */
    for (size_t first = 0; first < count; first += kernel.lanes) {
        kernel.solve(chip, &default_method, points + first, MIN(kernel.lanes, count - first),
                     workspace);
    }
    g_aligned_free(workspace);
}
