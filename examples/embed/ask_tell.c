/* Embeds libmatevo: the program owns the loop and the measurements, and an optimizer proposes the
 * voltages. It tunes all electrodes of the simulated chip until the current is 3 nA.
 *
 *   ask_tell ["{plugin: genetic, partition: [2, 14]}"] */
#include <matevo/matevo.h>
#include <stdlib.h>

enum { MOST_ITERATIONS = 200 };

static const double wanted = 3.0, close_enough = 0.01; /* nA */

typedef struct bench {
    mv_runtime *runtime;
    mv_config *config;
    mv_device *device;
    mv_instance *hasher, *optimizer;
    mv_problem problem; /* outlives the optimizer */
    double best_miss, best[MV_MAX_ELECTRODES];
} bench;

static mv_status set_up(bench *lab, const char *optimizer, mv_error *error) {
    MV_TRY(mv_config_parse(lab->runtime, "model: hopping", NULL, &lab->config, error));
    MV_TRY(mv_device_open(lab->runtime, lab->config, &lab->device, error));
    MV_TRY(mv_instance_open(lab->runtime, MV_HASHER, "siphash", NULL, &lab->hasher, error));
    const mv_device_info *chip = mv_device_describe(lab->device);
    lab->problem = (mv_problem){.size = sizeof(mv_problem),
                                .control_count = chip->electrodes,
                                .ranges = chip->ranges,
                                .points = 1,
                                .readouts = 1,
                                .targets = &wanted,
                                .hasher = lab->hasher};
    const mv_setup setup = {.size = sizeof setup, .seed = 1, .problem = &lab->problem};
    return mv_instance_open(lab->runtime, MV_OPTIMIZER, optimizer, &setup, &lab->optimizer, error);
}

/* Put your own measurement in the place of mv_device_measure. */
static mv_status answer(bench *lab, const mv_ask *ask, double *currents, double *scores,
                        bool *usable, mv_error *error) {
    const size_t controls = lab->problem.control_count;
    MV_TRY(mv_device_measure(lab->device, ask->genomes, ask->controls, currents, error));
    for (size_t genome = 0; genome < ask->genomes; genome++) {
        const double miss = fabs(currents[genome] - wanted);
        usable[genome] = isfinite(miss);
        scores[genome] = -miss; /* higher is better */
        if (miss < lab->best_miss) {
            lab->best_miss = miss;
            memcpy(lab->best, ask->controls + genome * controls, controls * sizeof(double));
        }
    }
    const mv_tell tell = {.size = sizeof tell,
                          .genomes = ask->genomes,
                          .points = 1,
                          .usable = usable,
                          .scores = scores,
                          .outputs = currents};
    return mv_optimizer_of(lab->optimizer)->tell(lab->optimizer->self, &tell, error);
}

static mv_status search(bench *lab, mv_error *error) {
    for (size_t i = 0; i < MOST_ITERATIONS && lab->best_miss > close_enough; i++) {
        mv_ask ask = {.size = sizeof ask};
        MV_TRY(mv_optimizer_of(lab->optimizer)->ask(lab->optimizer->self, &ask, error));
        if (ask.genomes == 0) {
            break;
        }
        double *currents = calloc(ask.genomes, sizeof *currents);
        double *scores = calloc(ask.genomes, sizeof *scores);
        bool *usable = calloc(ask.genomes, sizeof *usable);
        const mv_status status = currents && scores && usable
                                     ? answer(lab, &ask, currents, scores, usable, error)
                                     : mv_fail_memory(error);
        free(currents);
        free(scores);
        free(usable);
        MV_TRY(status);
    }
    return MV_OK;
}

int main(int count, char **words) {
    bench lab = {.runtime = mv_runtime_new(NULL), .best_miss = INFINITY};
    mv_error error;
    mv_status status = set_up(&lab, count > 1 ? words[1] : "genetic", &error);
    if (status == MV_OK) {
        status = search(&lab, &error);
    }
    if (status == MV_OK) {
        printf("within %.4f nA of %g nA at these volts:\n", lab.best_miss, wanted);
        for (size_t i = 0; i < lab.problem.control_count; i++) {
            printf("%.6f%c", lab.best[i], i + 1 < lab.problem.control_count ? ',' : '\n');
        }
    } else {
        fprintf(stderr, "ask_tell: %s\n", error.message);
    }
    mv_instance_close(lab.optimizer);
    mv_instance_close(lab.hasher);
    mv_device_free(lab.device);
    mv_config_free(lab.config);
    mv_runtime_free(lab.runtime);
    return status == MV_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
