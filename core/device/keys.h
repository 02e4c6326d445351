/* The keys of a config's `device` section. */
#ifndef MV_DEVICE_KEYS_H
#define MV_DEVICE_KEYS_H

#include "core/runtime/config/config.h"

extern const mv_option mv_device_options[];

/* Keeps the configs of simulations short. */
void mv_drop_hardware_defaults(mv_config *config);

#endif
