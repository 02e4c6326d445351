#include <matevo/option.h>
#include <math.h>

static const mv_option wave_options[] = {
    {"primes", MV_OPTION_REAL,
     "One for each electrode, whose frequency is its square root; by default 2, 3, 5, 7 and so on",
     .min = 0, .above_min = true, .max = 1e9, .list_depth = 1},
    {"period", MV_OPTION_REAL, "The length of one cycle at frequency 1", .unit = "points",
     .fallback = "200", .min = 1, .max = 1e12},
    {"phases", MV_OPTION_REAL, "Where each electrode's wave starts; by default all at 0",
     .unit = "rad", .min = -1e6, .max = 1e6, .list_depth = 1},
    {"shift_every", MV_OPTION_INT, "Draws new random phases this often; 0 never does",
     .unit = "points", .fallback = "1000", .min = 0, .max = 1e12},
    {0}};

static const mv_option iv_options[] = {
    {"electrodes", MV_OPTION_INT, "The electrodes to sweep, one after the other; by default all",
     .min = 0, .max = 1023, .list_depth = 1},
    {"steps", MV_OPTION_INT, "Voltages from one end of the range to the other, both included",
     .fallback = "101", .min = 2, .max = 1e6},
    {"hold", MV_OPTION_REAL,
     "Where the others stay: one voltage, or one for each electrode; by default the nearest to 0",
     .unit = "V", .list_depth = 1},
    {"both_ways", MV_OPTION_BOOL, "Sweeps back down too, which shows hysteresis",
     .fallback = "true"},
    {0}};

static const mv_option reference_options[] = {
    {"points", MV_OPTION_INT, "The size of the reference batch; 0 measures none", .fallback = "32",
     .min = 0, .max = 1e5},
    {"every", MV_OPTION_INT, "Measures it again this often, as well as first and last",
     .unit = "points", .fallback = "5000", .min = 1, .max = 1e12},
    {"tolerance", MV_OPTION_REAL,
     "Warns once it is this far (RMS) from its first reading; by default 5% of its spread",
     .unit = "nA", .min = 0, .above_min = true, .max = INFINITY, .resumable = true},
    {0}};

const mv_option mv_sample_options[] = {
    {"pattern", MV_OPTION_CHOICE, "How the voltages are chosen", .fallback = "uniform",
     .choices = "uniform|sobol|sine|triangle|iv"},
    {"points", MV_OPTION_INT, "How many to measure; the pattern iv has its own count",
     .fallback = "10000", .min = 1, .max = 4e9, .resumable = true},
    {"wave", MV_OPTION_GROUP, "For the patterns sine and triangle", .fallback = "{}",
     .fields = wave_options},
    {"iv", MV_OPTION_GROUP, "For the pattern iv", .fallback = "{}", .fields = iv_options},
    {"reference", MV_OPTION_GROUP, "A fixed batch that is measured again and again to show drift",
     .fallback = "{}", .fields = reference_options},
    {"csv", MV_OPTION_BOOL, "Writes samples.csv as well as samples.npy", .fallback = "true"},
    {0}};
