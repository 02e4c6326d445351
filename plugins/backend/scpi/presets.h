/* The commands of known instruments. */
#ifndef MV_SCPI_PRESETS_H
#define MV_SCPI_PRESETS_H

#include <matevo/api.h>

#define SCPI_SOURCE_PRESETS "qdac2|keithley2400|keithley2450|b2962a"
#define SCPI_METER_PRESETS SCPI_SOURCE_PRESETS "|dmm6500|34465a"

/* A mode that the instrument must be in already: changing it could make a live output jump. */
typedef struct scpi_requirement {
    const char *query, *reply, *remedy;
} scpi_requirement;

/* Lists end with an empty entry. */
typedef struct scpi_role {
    scpi_requirement requirements[3];
    const char *setup[7];
} scpi_role;

/* How to set a range and to ask for it. Any of the commands may be missing. */
typedef struct scpi_range {
    const char *set; /* holds {range} */
    const char *query, *automatic;
    double low, high; /* for an instrument that has two, which it calls so */
} scpi_range;

typedef struct scpi_preset {
    const char *name;
    int64_t channels, baud;
    const char *errors;
    scpi_role source;
    const char *set, *get, *output_state, *output_on;
    const char *compliance, *in_compliance; /* queries */
    scpi_range volts;
    scpi_role meter;
    const char *read;
    size_t field;
    scpi_range amperes; /* `set` lowers the compliance, where the range follows that */
    /* Queries of a meter that averages all the time, and so gives the past if it is read at once.
     */
    const char *aperture, *line_cycles;
} scpi_preset;

/* With `name` NULL, one that has no commands. */
const scpi_preset *scpi_preset_find(const char *name);

#endif
