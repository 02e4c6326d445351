/* bench_network_step CONFIG STEPS: the median seconds of a training step of the config's network.
 */
#include "tests/support/support.h"

#include "common/numeric/sort.h"
#include "common/system/pool.h"
#include "core/search/network/descent.h"

static void time_steps(mv_network_experiment *experiment, size_t steps) {
    mv_descent_plan plan = mv_descent_plan_read(experiment);
    plan.starts = 1;
    mv_descent descent;
    mv_error error;
    assert_ok(mv_descent_open(&descent, experiment, plan, 1, &error));
    assert_ok(mv_descent_begin(&descent, &error));
    g_autofree double *seconds = g_new(double, steps);
    for (size_t step = 0; step < steps; step++) {
        const int64_t began = mv_nanoseconds();
        assert_ok(mv_descent_step(&descent, &error));
        seconds[step] = (double)(mv_nanoseconds() - began) * 1e-9;
    }
    g_autofree mv_keyed *sorted = g_new(mv_keyed, steps);
    mv_sort_values(seconds, steps, sorted);
    printf("%.9g\n", sorted[steps / 2].key);
    mv_descent_close(&descent);
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: bench_network_step CONFIG STEPS\n", stderr);
        return 2;
    }
    g_autoptr(mv_config) config = NULL;
    mv_network_experiment experiment;
    mv_error error;
    assert_ok(mv_config_load(test_runtime(), words[1], NULL, &config, &error));
    const mv_status status =
        mv_network_experiment_open(test_runtime(), config, &experiment, &error);
    if (status != MV_SERVED) {
        assert_ok(status);
        time_steps(&experiment, g_ascii_strtoull(words[2], NULL, 10));
    }
    mv_network_experiment_close(&experiment);
    return 0;
}
