/* How the virtual instrument responds to a line, its faults included. One thread at a time. */
#ifndef MV_INSTRUMENT_PANEL_H
#define MV_INSTRUMENT_PANEL_H

#include "core/instrument/chip.h"

typedef struct mv_panel {
    mv_chip *chip;
    const mv_value *faults; /* may be NULL */
    GQueue errors;
    uint64_t readings, voltages; /* asked for so far */
} mv_panel;

typedef struct mv_response {
    GString *text; /* the caller's; stays empty for no reply */
    double delay;  /* seconds */
    bool in_pieces;
    bool hang_up, vanish;
} mv_response;

void mv_panel_respond(mv_panel *panel, const char *line, mv_response *response);

#endif
