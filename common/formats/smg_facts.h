/* What brainspy-smg assumes, and writes in none of its files. */
#ifndef MV_FORMATS_SMG_FACTS_H
#define MV_FORMATS_SMG_FACTS_H

#include "common/numeric/microvolt.h"
#include <matevo/model.h>

/* Its amplifiers saturate here, before the amplification. */
#define MV_SMG_SATURATION_VOLTS 4.0
/* Samples in one cycle of a wave whose input_frequency is 1. */
#define MV_SMG_WAVE_PERIOD 1000

static inline mv_range mv_smg_span(double offset, double amplitude) {
    return (mv_range){mv_nearest_microvolt(offset - fabs(amplitude)),
                      mv_nearest_microvolt(offset + fabs(amplitude))};
}

/* The current in nA at which every read-out saturates; 0 if `amplification` is NULL or differs
 * between them. */
static inline double mv_smg_saturation(const mv_value *amplification) {
    if (!amplification) {
        return 0;
    }
    const double gain = (amplification->count ? amplification->items[0] : amplification)->real;
    for (size_t i = 1; i < amplification->count; i++) {
        if (amplification->items[i]->real != gain) {
            return 0;
        }
    }
    return MV_SMG_SATURATION_VOLTS * fabs(gain);
}

#endif
