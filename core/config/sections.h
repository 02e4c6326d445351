/* The option tables of a config's sections, one file each in sections/. */
#ifndef MV_CONFIG_SECTIONS_H
#define MV_CONFIG_SECTIONS_H

#include <matevo/option.h>
#include <math.h>

extern const mv_option mv_device_options[];
extern const mv_option mv_task_kinds[];
extern const mv_option mv_sweep_options[];
extern const mv_option mv_sample_options[];
extern const mv_option mv_train_options[];
extern const mv_option mv_instrument_options[];

#endif
