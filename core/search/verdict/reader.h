/* A reader gives fresh outputs for a task's points, of a genome on a device or of a network. The
 * verdict and the final figures need to know no more. */
#ifndef MV_SEARCH_VERDICT_READER_H
#define MV_SEARCH_VERDICT_READER_H

#include "common/numeric/statistics.h"
#include "core/search/task/task.h"

#include <matevo/optimizer.h>

/* How a point's outputs are understood. */
typedef struct mv_decoder {
    size_t width;   /* outputs a point */
    size_t classes; /* 0 if the outputs are values to fit */
    /* With two classes, one for each output. Without, the largest output names the class. */
    const mv_threshold *thresholds;
} mv_decoder;

/* By the first threshold. */
size_t mv_decoder_class(const mv_decoder *decoder, const double *outputs);

/* 1 if the outputs read as the target's class and 0 if not; a mean over the thresholds. */
double mv_decoder_rightness(const mv_decoder *decoder, const double *outputs, double target);

typedef struct mv_reader {
    mv_decoder decoder;
    bool noisy;
    mv_random random; /* for the order of points and the noise; no other reader draws the same */
    /* Reads the picked points in this very order, into count x width outputs. */
    mv_status (*read)(struct mv_reader *reader, const mv_points *points, const size_t *picks,
                      size_t count, double *outputs, mv_error *error);
    /* Optional: the criterion, higher being better, on `count` made-up sets of outputs. */
    mv_status (*score)(struct mv_reader *reader, const mv_points *points, size_t count,
                       const double *outputs, double *scores, mv_error *error);
    /* Optional: reads all points once, with each electrode off by a Gaussian error of `volts`. */
    mv_status (*read_astray)(struct mv_reader *reader, const mv_points *points, double volts,
                             double *outputs, mv_error *error);
} mv_reader;

#endif
