/* The virtual instrument's outputs, the model behind them, and the log of all that they do. */
#ifndef MV_INSTRUMENT_CHIP_H
#define MV_INSTRUMENT_CHIP_H

#include "core/runtime/config/config.h"

typedef struct mv_chip mv_chip;

mv_status mv_chip_new(mv_runtime *runtime, const mv_config *config, const mv_value *options,
                      mv_chip **chip, mv_error *error);
void mv_chip_free(mv_chip *chip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_chip, mv_chip_free)

size_t mv_chip_electrodes(const mv_chip *chip);
size_t mv_chip_readouts(const mv_chip *chip);

/* Refuses a file that exists. */
mv_status mv_chip_open_log(mv_chip *chip, const char *path, mv_error *error);
mv_status mv_chip_flush_log(mv_chip *chip, mv_error *error);
/* Logs an event that has no channel. */
void mv_chip_note(mv_chip *chip, const char *event);

double mv_chip_get(const mv_chip *chip, size_t electrode);
/* Takes any voltage: the log is there to show what a real chip would have suffered. */
void mv_chip_set(mv_chip *chip, size_t electrode, double volts);
/* An output that is off is at 0 V, and keeps its level for when it is on again. */
void mv_chip_switch(mv_chip *chip, size_t electrode, bool on);
bool mv_chip_is_on(const mv_chip *chip, size_t electrode);
/* In nA, and clamped to `limit`; NaN if the model fails. */
double mv_chip_read(mv_chip *chip, size_t readout, double limit);

/* What the outputs have been through, in whole lines. */
char *mv_chip_summary(const mv_chip *chip);

#endif
