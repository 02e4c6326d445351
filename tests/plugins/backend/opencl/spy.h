/* Stands between the plugin and the real driver, to count the work that each device gets and to
 * bring about what PoCL never does by itself. */
#ifndef MV_TESTS_OPENCL_SPY_H
#define MV_TESTS_OPENCL_SPY_H

#include "plugins/backend/opencl/driver.h"

typedef struct driver_spy {
    /* Counts, with the devices in the order in which they first get work. */
    cl_device_id devices[2];
    size_t bytes_returned[2];
    size_t bytes_sent, buffers_made, launches;
    size_t batches_in_flight, most_batches_in_flight;
    /* Each of these is off while it is 0. */
    cl_ulong local_memory;
    size_t failing_buffer, failing_launch; /* from 1 */
} driver_spy;

extern driver_spy spy;

void spy_on_two_pocl_devices(void);
int spy_reset(void **state);
#define SPIED(test) cmocka_unit_test_setup(test, spy_reset)

#endif
