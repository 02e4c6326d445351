#include "core/search/verdict/verdict.h"

static double real_at(const mv_config *config, const char *key) {
    const mv_value *value = mv_config_get(config, key);
    return value ? value->real : NAN;
}

mv_requirements mv_requirements_read(const mv_config *config, double direction) {
    return (mv_requirements){real_at(config, "stop.correlation"), real_at(config, "stop.gap"),
                             direction * real_at(config, "stop.fitness"),
                             real_at(config, "stop.accuracy"), real_at(config, "robust.volts")};
}

bool mv_requirements_any(const mv_requirements *required) {
    return !mv_requirements_met(required, &MV_NO_REQUIREMENTS);
}

static bool reaches(double value, double goal) {
    return isnan(goal) || value >= goal;
}

bool mv_requirements_met(const mv_requirements *required, const mv_requirements *reached) {
    return reaches(reached->correlation, required->correlation) &&
           reaches(reached->gap, required->gap) && reaches(reached->score, required->score) &&
           reaches(reached->accuracy, required->accuracy) &&
           reaches(reached->volts, required->volts);
}

void mv_requirements_join(mv_requirements *reached, const mv_requirements *more) {
    *reached = (mv_requirements){fmax(reached->correlation, more->correlation),
                                 fmax(reached->gap, more->gap), fmax(reached->score, more->score),
                                 fmax(reached->accuracy, more->accuracy),
                                 fmax(reached->volts, more->volts)};
}
