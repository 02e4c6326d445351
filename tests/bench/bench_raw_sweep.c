/* bench_raw_sweep CONFIG: the seconds that the backend alone takes for the cells of a sweep. */
#include "tests/support/support.h"

#include "common/system/pool.h"
#include "core/jobs/sweep/grid.h"
#include "core/search/experiment.h"
#include <matevo/backend.h>

enum { GENOMES = 16384 };

int main(int count, char **words) {
    g_autoptr(mv_config) config = NULL;
    g_autoptr(mv_experiment) experiment = NULL;
    g_auto(mv_trial) trial = {0};
    mv_error error;
    mv_grid grid;
    assert_ok(mv_config_load(test_runtime(), words[1], NULL, &config, &error));
    assert_ok(
        mv_experiment_open(test_runtime(), config, MV_DEVICE_AS_CONFIGURED, &experiment, &error));
    assert_ok(mv_grid_read(mv_config_get(config, "sweep"), experiment->layout.control_count,
                           experiment->control_ranges, 0, &grid, &error));
    const mv_instance *backend = mv_device_backend(experiment->device);
    g_autofree double *controls = g_new(double, GENOMES *grid.axes);
    int64_t spent = 0;
    for (uint64_t first = 0; first < grid.cells; first += GENOMES) {
        const size_t genomes = MIN(GENOMES, grid.cells - first);
        mv_grid_controls(&grid, first, genomes, controls);
        assert_ok(mv_trial_prepare(&trial, experiment, &experiment->task->train, genomes, controls,
                                   first, &error));
        const int64_t began = mv_nanoseconds();
        assert_ok(mv_backend_of(backend)->evaluate(backend->self, &trial.request.batch,
                                                   trial.outputs, &error));
        spent += mv_nanoseconds() - began;
    }
    printf("%.9g\n", (double)spent * 1e-9);
    return 0;
}
