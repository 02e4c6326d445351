#include <matevo/option.h>
#include <math.h>

static const mv_option pin_options[] = {
    {.name = "control",
     .type = MV_OPTION_INT,
     .help = "Which control, counted from 0 among the controls.",
     .max = INFINITY,
     .required = true},
    {.name = "volts",
     .type = MV_OPTION_REAL,
     .help = "The voltage that it is held at.",
     .unit = "V",
     .required = true},
    {0},
};

const mv_option mv_sweep_options[] = {
    {.name = "steps",
     .type = MV_OPTION_INT,
     .help = "Voltages for each control, ends included, or one count for all; 1 is the middle.",
     .min = 1,
     .max = 1e9,
     .required = true,
     .list_depth = 1},
    {.name = "ranges",
     .type = MV_OPTION_RANGE,
     .help = "The part of each control's range to cover; by default, all of it.",
     .unit = "V",
     .list_depth = 1},
    {.name = "pins",
     .type = MV_OPTION_GROUP,
     .help = "Controls that are held at one voltage, to sweep a slice.",
     .list_depth = 1,
     .fields = pin_options},
    {.name = "peaks",
     .type = MV_OPTION_INT,
     .help = "How many local optima peaks.csv lists by each measure.",
     .fallback = "20",
     .min = 1,
     .max = 10000,
     .resumable = true},
    {0},
};
