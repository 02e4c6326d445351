/* Plays one burst of the guard's samples, and lines the readings up with them. */
#ifndef MV_NIDAQMX_BURST_H
#define MV_NIDAQMX_BURST_H

#include "tasks.h"
#include <matevo/hardware.h>

/* The fewest samples that DAQmx takes for a finite task. */
#define NI_FEWEST_SAMPLES 2

/* The volts from which an input counts as saturated. */
double ni_saturation(const ni_bench *bench);

mv_status ni_burst_play(ni_bench *bench, mv_samples *samples, mv_error *error);

#endif
