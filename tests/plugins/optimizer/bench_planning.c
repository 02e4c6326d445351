/* bench_planning OPTIMIZER CONTROLS: the milliseconds of processor time that it takes to plan an
 * evaluation, on a device that costs next to nothing. atlas seeks the labellings of 8 points for
 * 1,000 evaluations, and any other a gate that is out of reach, from its 100th to its 150th. */
#include "driver.h"
#include <time.h>

int main(int count, char **arguments) {
    if (count != 3) {
        return 2;
    }
    const bool atlas = strcmp(arguments[1], "atlas") == 0;
    driver search = {
        .device = waves,
        .problem = {.control_count = MIN(g_ascii_strtoull(arguments[2], NULL, 10), MOST_CONTROLS),
                    .points = atlas ? 8 : 4,
                    .labelling_gap = atlas ? 9 : 0},
        .range = {-1, 1}};
    if (!atlas) {
        driver_aim(&search, (const double[]){0, 1, 1, 0}, 11);
    }
    driver_open(&search, arguments[1]);
    driver_reach(&search, INFINITY, atlas ? 0 : 100);
    const size_t before = search.evaluations;
    const clock_t began = clock();
    driver_reach(&search, INFINITY, atlas ? 1000 : 150);
    printf("%g\n", 1e3 * (double)(clock() - began) / CLOCKS_PER_SEC /
                       (double)(search.evaluations - before));
    driver_close(&search);
    return 0;
}
