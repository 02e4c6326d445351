/* What brainspy-smg assumes, and writes in none of its files. */
#ifndef MV_IMPORT_SMG_FACTS_H
#define MV_IMPORT_SMG_FACTS_H

/* Its amplifiers saturate here, before the amplification. */
#define MV_SMG_SATURATION_VOLTS 4.0
/* Samples in one cycle of a wave whose input_frequency is 1. */
#define MV_SMG_WAVE_PERIOD 1000

#endif
