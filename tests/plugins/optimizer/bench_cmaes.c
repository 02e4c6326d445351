/* bench_cmaes FUNCTION SEEDS: for each seed, the evaluations that cmaes needs to bring the
 * 10-dimensional function below 1e-8, from the origin with a standard deviation of 3. */
#include "driver.h"

int main(int count, char **arguments) {
    if (count != 3) {
        return 2;
    }
    for (uint64_t seed = 1; seed <= g_ascii_strtoull(arguments[2], NULL, 10); seed++) {
        driver search = {.device = strcmp(arguments[1], "rosenbrock") == 0 ? rosenbrock : ellipsoid,
                         .problem.control_count = 10,
                         .range = {-5, 5},
                         .seed = seed};
        driver_open(&search, "cmaes");
        driver_reach(&search, -1e-8, 100000);
        printf("%zu\n", search.evaluations);
        driver_close(&search);
    }
    return 0;
}
