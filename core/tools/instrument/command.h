/* Parses the SCPI that the virtual instrument understands. */
#ifndef MV_INSTRUMENT_COMMAND_H
#define MV_INSTRUMENT_COMMAND_H

#include <matevo/api.h>

typedef enum mv_scpi_verb {
    MV_SCPI_UNKNOWN,
    MV_SCPI_SET,
    MV_SCPI_GET,
    MV_SCPI_READ,
    MV_SCPI_IDENTIFY,
    MV_SCPI_COMPLETE,
    MV_SCPI_NEXT_ERROR,
    MV_SCPI_CLEAR,
    MV_SCPI_RESET,
    MV_SCPI_SWITCH,
    MV_SCPI_IS_ON,
    MV_SCPI_LIMIT,
    MV_SCPI_IS_LIMITED,
    MV_SCPI_SETTING, /* remembered, and of no effect */
    MV_SCPI_ASK_SETTING
} mv_scpi_verb;

typedef struct mv_scpi_command {
    mv_scpi_verb verb;
    int64_t channel; /* -1 if none is named */
    double number;   /* NaN unless the argument is a finite number, ON or OFF */
    const char *argument;
    const char *setting, *usual; /* its name, and what it is until it is set */
} mv_scpi_command;

/* `text` is one command, with long or short keywords in any letter case. */
mv_scpi_command mv_scpi_parse(const char *text);

#endif
