/* How the virtual instrument responds to a line, its faults included. One thread at a time. */
#ifndef MV_INSTRUMENT_RESPONDER_H
#define MV_INSTRUMENT_RESPONDER_H

#include "core/tools/instrument/chip.h"

typedef struct mv_responder {
    mv_chip *chip;
    const mv_value *faults; /* may be NULL */
    GQueue errors;
    uint64_t readings, voltages; /* asked for so far */
    double compliance;           /* A; infinite until it is set */
    bool limited;                /* the last reading was in compliance */
    GHashTable *settings;
} mv_responder;

void mv_responder_init(mv_responder *responder, mv_chip *chip, const mv_value *faults);
void mv_responder_clear(mv_responder *responder);

typedef struct mv_response {
    GString *text; /* the caller's; stays empty for no reply */
    double delay;  /* seconds */
    bool in_pieces;
    bool hang_up, vanish;
} mv_response;

void mv_respond(mv_responder *responder, const char *line, mv_response *response);

#endif
