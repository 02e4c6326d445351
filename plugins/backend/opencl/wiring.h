/* A layer of nodes as its kernels read it. They gather and never scatter, so that no two work-items
 * add to one number, and sums are made in one order. */
#ifndef MV_OPENCL_WIRING_H
#define MV_OPENCL_WIRING_H

#include "packing.h"
#include <matevo/layers.h>

/* `numbers` holds the electrodes and the uses as the plan has them, and then two sets of lists. In
 * each, list k lies between the places that its entries k and k + 1 give. */
typedef struct opencl_wiring {
    cl_uint *numbers;
    size_t count;
    size_t by_output; /* where the lists of the uses that add to each output begin */
    size_t by_signal; /* and those of what each signal drives, as use x input_count + input */
} opencl_wiring;

/* Free `numbers` afterwards. */
mv_status opencl_wire(const mv_layer_plan *layer, const opencl_network *model,
                      opencl_wiring *wiring, mv_error *error);

#endif
