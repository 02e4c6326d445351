/* One genome on an experiment's device, as a reader. On hardware it waits longer than a search. */
#ifndef MV_SEARCH_GENOME_READER_H
#define MV_SEARCH_GENOME_READER_H

#include "core/search/experiment.h"
#include "core/search/verdict/reader.h"

typedef struct mv_genome_reader {
    mv_reader base;
    mv_experiment *experiment;
    const double *controls;
    uint32_t kind; /* of its requests: MV_REQUEST_PATIENT at first */
    bool barred;   /* an output was NaN, as of a point that has drawn too much current */
    mv_trial trial;
    mv_threshold *thresholds;
} mv_genome_reader;

/* With two classes, the thresholds are fitted to `outputs`, those of `points`, unless they are
 * NULL. Readers of another `seed`, `purpose` or `number` draw independently. */
void mv_genome_reader_init(mv_genome_reader *reader, mv_experiment *experiment,
                           const double *controls, const mv_points *points, const double *outputs,
                           uint64_t seed, const char *purpose, uint64_t number);
void mv_genome_reader_clear(mv_genome_reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_genome_reader, mv_genome_reader_clear)

/* Makes the reader ask the model itself, if that gives the outputs that are `known` of `points`. */
bool mv_genome_reader_step_aside(mv_genome_reader *reader, const mv_points *points,
                                 const double *known);

/* Reads all points once with `offsets` added, one for each input and then for each control. On
 * hardware the voltages stay in range. */
mv_status mv_genome_reader_shifted(mv_genome_reader *reader, const mv_points *points,
                                   const double *offsets, double *outputs, mv_error *error);

#endif
