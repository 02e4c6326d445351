/* A network and a batch in the forms that the kernel reads. */
#ifndef MV_OPENCL_PACKING_H
#define MV_OPENCL_PACKING_H

#include "driver.h"
#include <matevo/batch_plan.h>
#include <matevo/dense.h>

/* A work-item computes this many of a layer's outputs at once. */
enum { OPENCL_BLOCK = 8 };

typedef struct opencl_network {
    const mv_dense_network *source;
    bool slopes; /* whether the kernel also goes back through the layers */
    size_t electrodes, readouts;
    size_t results;  /* floats that come back for each row */
    size_t width;    /* of the widest layer or of the input, in whole blocks */
    cl_uint *widths; /* depth + 1: the electrodes, then each layer's outputs */
    /* For each block of each layer: its biases, then its weights for each input in turn. For
     * slopes, the layers follow again from the last, transposed and with biases of 0. */
    float *weights;
    size_t weights_size; /* bytes */
} opencl_network;

/* `network` needs opencl_network_clear even after a failure. */
mv_status opencl_pack_network(const mv_dense_network *source, bool slopes, opencl_network *network,
                              mv_error *error);
void opencl_network_clear(opencl_network *network);

/* Some rows of a batch. Row r of them is at point r % points; the first `head` are of genome 0,
 * and each later genome has `points` rows. The kernel declares the same struct. */
typedef struct opencl_rows {
    cl_uint count, head, points, inputs, controls;
} opencl_rows;

/* The most bytes that opencl_pack_rows writes for so many rows. */
static inline size_t opencl_upload_size(const opencl_network *network, size_t rows) {
    return (rows + 1) * network->electrodes * sizeof(float);
}

/* Writes the numbers of the input and the control electrodes, then the points that `span` visits,
 * then its genomes: never their product. Returns the bytes written. */
size_t opencl_pack_rows(const mv_batch *batch, mv_row_span span, opencl_rows *rows, float *upload);

/* Where the results of some rows belong. */
typedef struct opencl_results {
    double *currents;
    float *slopes; /* NULL unless the network has them */
} opencl_results;

/* Amplifies what the kernel gave for each row: the last layer's outputs, and then each one's
 * slopes. */
void opencl_unpack(const opencl_network *network, const float *outputs, size_t rows,
                   opencl_results results);

#endif
