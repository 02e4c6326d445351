/* A network's experiment: a network on a device, a task and a criterion. */
#ifndef MV_SEARCH_NETWORK_EXPERIMENT_H
#define MV_SEARCH_NETWORK_EXPERIMENT_H

#include "core/network/network.h"
#include "core/search/solution.h"

typedef struct mv_network_experiment {
    mv_runtime *runtime;
    const mv_config *config;
    uint64_t seed;
    mv_device *device; /* the config's own, which the network is on at first */
    mv_task *task;
    mv_network *network;
    mv_instance *criterion;
    mv_direction direction;
    mv_buffer scratch;
} mv_network_experiment;

/* Close it even after a failure. */
mv_status mv_network_experiment_open(mv_runtime *runtime, const mv_config *config,
                                     mv_network_experiment *self, mv_error *error);
/* Lets inputs in volts reach a first layer of devices as they are. Repeat it if the network's
 * ranges change. */
mv_status mv_network_experiment_place(mv_network_experiment *self, mv_error *error);
void mv_network_experiment_close(mv_network_experiment *self);

/* Refuses a criterion without a gradient. */
mv_status mv_network_experiment_check_gradient(const mv_network_experiment *self, mv_error *error);

/* The criterion, in its own sign, on `count` x width outputs. Unless `by_outputs` is NULL, it gets
 * the derivatives, and `by_controls` those by the network's values, or 0 where they are no
 * controls. */
mv_status mv_network_score(mv_network_experiment *self, size_t count, const double *outputs,
                           const double *targets, double *score, double *by_outputs,
                           float *by_controls, mv_error *error);

/* Whether `by_controls` can be other than 0. */
bool mv_network_score_reads_controls(const mv_network_experiment *self);

/* reader.c */
typedef struct mv_network_reader {
    mv_reader base;
    mv_runtime *runtime;
    mv_network *network;
    mv_network_experiment *experiment; /* NULL if it cannot score */
    mv_pass pass;                      /* all but its rows and its noise */
    mv_threshold threshold;
    mv_buffer inputs;
} mv_network_reader;

/* Reads the network as it is, on the device that it is on. The reader must stay where it is. */
void mv_network_reader_init(mv_network_reader *reader, mv_runtime *runtime, mv_network *network,
                            size_t classes, mv_threshold threshold, mv_random random);
void mv_network_reader_of(mv_network_reader *reader, mv_network_experiment *experiment,
                          mv_threshold threshold, const char *purpose, uint64_t number);
void mv_network_reader_clear(mv_network_reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_network_reader, mv_network_reader_clear)

/* Reads `count` of the points, chosen and ordered at random unless that is all of them on a
 * simulation, with their targets. Both arrays are the caller's to free. */
mv_status mv_network_reader_sample(mv_network_reader *reader, const mv_points *points, size_t count,
                                   double **outputs, double **targets, mv_error *error);

/* assess.c. Sets the network's statistics from at most so many training rows, and then the
 * solution's fitness, quality and training figures, threshold included. With `statistics` false,
 * those stay. */
mv_status mv_network_calibrate(mv_network_experiment *experiment, size_t rows, bool statistics,
                               uint64_t number, mv_solution *solution, mv_error *error);

/* Measures the solution's figures on at most so many rows of each share; its `readings`, if that is
 * all. */
mv_status mv_network_conclude(mv_network_experiment *experiment, size_t rows, uint64_t number,
                              mv_solution *solution, mv_error *error);

/* Has the claim tried that the solution meets `required`; without noise, its figures tell. */
mv_status mv_network_confirm(mv_network_experiment *experiment, const mv_requirements *required,
                             uint64_t number, uint64_t most_rows, bool impartial,
                             mv_solution *solution, mv_error *error);

/* outcome.c. A solution as a result holds it. */
json_t *mv_network_solution_describe(const mv_network_experiment *experiment,
                                     const mv_solution *solution);

/* Sets all of a result that does not depend on how the solution was found, and writes
 * predictions.csv. */
mv_status mv_network_publish(mv_network_experiment *experiment, const mv_solution *solution,
                             const char *folder, json_t *result, mv_error *error);

#endif
