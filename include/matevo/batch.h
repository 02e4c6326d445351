/* A batch: every genome at every point, given as the two factors and not as their product.
 *
 * Row r is genome r / points at point r % points. Currents are rows x read-outs, in nA. A plain
 * table of voltages is a batch of one point with no inputs. All arrays are in C order. */
#ifndef MATEVO_BATCH_H
#define MATEVO_BATCH_H

#include <matevo/api.h>

MV_BEGIN_DECLS

/* Which electrodes carry data and which hold controls. Each electrode is in exactly one list. */
typedef struct mv_layout {
    size_t input_count, control_count;
    const size_t *inputs, *controls;
} mv_layout;

typedef struct mv_batch {
    size_t size;
    mv_layout layout;
    size_t genomes, points;
    const double *controls;    /* genomes x control_count, in volts */
    const double *inputs;      /* points x input_count, in volts */
    uint64_t first_evaluation; /* of genome 0, to key a backend's own randomness */
} mv_batch;

static inline size_t mv_batch_rows(const mv_batch *batch) {
    return batch->genomes * batch->points;
}

/* Writes the voltage of every electrode in one row. */
static inline void mv_batch_row(const mv_batch *batch, size_t row, double *volts) {
    const mv_layout *layout = &batch->layout;
    const size_t genome = row / batch->points, point = row % batch->points;
    for (size_t i = 0; i < layout->control_count; i++) {
        volts[layout->controls[i]] = batch->controls[genome * layout->control_count + i];
    }
    for (size_t i = 0; i < layout->input_count; i++) {
        volts[layout->inputs[i]] = batch->inputs[point * layout->input_count + i];
    }
}

MV_END_DECLS

#endif
