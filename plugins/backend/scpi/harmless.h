/* Refuses commands of a config that would move an output behind the guard's back. */
#ifndef MV_SCPI_HARMLESS_H
#define MV_SCPI_HARMLESS_H

#include "source.h"

/* Checks the unit's set-up and queries, as SCPI and, unless `source` is NULL, in the spelling of
 * that source on the same instrument. */
mv_status scpi_check_harmless(const scpi_unit *unit, const scpi_source *source, mv_error *error);

#endif
