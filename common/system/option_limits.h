/* Which of an option's limits are set, since a table leaves out the others as 0. */
#ifndef MV_COMMON_SYSTEM_OPTION_LIMITS_H
#define MV_COMMON_SYSTEM_OPTION_LIMITS_H

#include <matevo/option.h>
#include <math.h>

static inline bool mv_option_has_min(const mv_option *option) {
    return isfinite(option->min) && (option->min != 0 || option->max != 0 || option->above_min);
}

static inline bool mv_option_has_max(const mv_option *option) {
    return isfinite(option->max) && (option->max != 0 || option->min < 0);
}

/* The key that names a variant's group. */
static inline const char *mv_option_selector(const mv_option *variant) {
    return variant->choices ? variant->choices : "kind";
}

#endif
