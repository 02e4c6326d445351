/* What a source and a meter have in common: an entry of the config, its channels and commands. */
#ifndef MV_SCPI_UNIT_H
#define MV_SCPI_UNIT_H

#include "link.h"
#include "presets.h"

typedef struct scpi_unit {
    const mv_value *options, *channels;
    const scpi_preset *preset;
    scpi_link *link; /* shared by the units at one address */
    const char *errors;
} scpi_unit;

/* Checks what all units have. Takes the link from `links`, or adds it there. */
mv_status scpi_unit_init(scpi_unit *unit, const mv_value *options, double timeout, GPtrArray *links,
                         mv_error *error);

/* The config's template for `key`, or else the preset's; NULL if there is none or it is empty. */
const char *scpi_unit_template(const scpi_unit *unit, const char *key, const char *preset);
/* Refuses a template for `key` that cannot tell the unit's channels apart. */
mv_status scpi_unit_check_per_channel(const scpi_unit *unit, const char *key, const char *template,
                                      mv_error *error);

/* These fill in the template for the unit's channel number `index`, from 0. One that has a
 * placeholder with no value expands to NULL, and is not sent. Only a `set` holds {volts}. */
char *scpi_unit_expand(const scpi_unit *unit, const char *template, size_t index, double volts);
mv_status scpi_unit_send(const scpi_unit *unit, const char *template, size_t index, double volts,
                         mv_error *error);
/* `field` counts the reply's commas from 1; 0 means that it must be one number. */
mv_status scpi_unit_ask_number(const scpi_unit *unit, const char *template, size_t index,
                               size_t field, double *number, mv_error *error);
/* The same, but an overload is an infinity. */
mv_status scpi_unit_ask_reading(const scpi_unit *unit, const char *template, size_t index,
                                size_t field, double *number, mv_error *error);
/* Infinite if it is automatic, or cannot be asked. */
mv_status scpi_unit_ask_range(const scpi_unit *unit, const scpi_range *range, size_t index,
                              double *size, mv_error *error);
mv_status scpi_unit_set_range(const scpi_unit *unit, const scpi_range *range, size_t index,
                              double size, mv_error *error);
/* Asks a query whose reply starts with a number, only to wait for that. */
mv_status scpi_unit_await(const scpi_unit *unit, const char *template, mv_error *error);

/* Sends what is queued, and fails if the error queue, where there is one, then holds anything. */
mv_status scpi_unit_check_errors(const scpi_unit *unit, mv_error *error);

/* Opens the link, checks the requirements and forgets old errors. It only asks. */
mv_status scpi_unit_open(const scpi_unit *unit, const scpi_role *role, mv_error *error);
/* Sends the preset's set-up for a role, or with `role` NULL the user's. */
mv_status scpi_unit_set_up(const scpi_unit *unit, const scpi_role *role, mv_error *error);

#endif
