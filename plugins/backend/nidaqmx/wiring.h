/* The physical channels that the config names. */
#ifndef MV_NIDAQMX_WIRING_H
#define MV_NIDAQMX_WIRING_H

#include <glib.h>
#include <matevo/value.h>

typedef struct ni_wiring {
    GPtrArray *outputs, *inputs;    /* such as "cDAQ1Mod3/ao0": one an electrode, one a read-out */
    GPtrArray *instruments;         /* each once, in lower case, ending with NULL */
    char *sync_output, *sync_input; /* the spike's wire; NULL if the tasks share a trigger */
} ni_wiring;

/* Clear `wiring` after a failure too. */
mv_status ni_wiring_read(const mv_value *options, ni_wiring *wiring, mv_error *error);
void ni_wiring_clear(ni_wiring *wiring);

#endif
