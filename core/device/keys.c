#include "core/device/keys.h"

#include <math.h>

#define FIRST_HARDWARE_KEY "max_step"

const mv_option mv_device_options[] = {
    {"inputs", MV_OPTION_INT,
     "The electrodes that carry data, from 0, or `best` to have a run choose them; the rest are "
     "controls",
     .fallback = "[1, 2]", .choices = "best", .min = 0, .max = INFINITY, .list_depth = 1},
    {"ranges", MV_OPTION_RANGE,
     "The voltages that each electrode may take; the model's by default, and required on hardware. "
     "Equal ends pin a control",
     .unit = "V", .list_depth = 1, .choices = MV_RANGE_MAY_BE_PINNED},
    {"resolution", MV_OPTION_REAL, "The step of the voltage sources: controls are multiples of it",
     .unit = "V", .min = 1e-9, .max = 1000},
    {"clipping", MV_OPTION_RANGE, "The range that currents are clipped to; the model's by default",
     .unit = "nA"},
    {"remeasure", MV_OPTION_INT, "How often a new best is measured again on a noisy device",
     .fallback = "5", .min = 1, .max = 1000},
    {FIRST_HARDWARE_KEY, MV_OPTION_REAL, "Hardware: the largest change from one sample to the next",
     .fallback = "0.02", .unit = "V", .min = 1e-6, .max = 1000, .resumable = true},
    {"max_slew", MV_OPTION_REAL, "Hardware: the fastest change of a voltage", .fallback = "10",
     .unit = "V/s", .min = 1e-6, .max = 1e9, .resumable = true},
    {"max_current", MV_OPTION_REAL,
     "Hardware: a larger reading, of either sign, parks the outputs and ends the run; by default "
     "1000, or what the meter can show if that is less",
     .unit = "nA", .min = 0, .max = INFINITY, .above_min = true, .resumable = true},
    {"park", MV_OPTION_REAL,
     "Hardware: where the outputs are left; one value for all electrodes, or one each",
     .fallback = "0", .unit = "V", .list_depth = 1, .resumable = true},
    {"start", MV_OPTION_REAL,
     "Hardware: where outputs that cannot be read back are now, if they were not left parked; one "
     "value for all electrodes, or one each. Only --set may give it",
     .unit = "V", .list_depth = 1, .resumable = true},
    {"settling", MV_OPTION_REAL,
     "Hardware: the wait between reaching a point and reading it; by default what the check finds",
     .unit = "s", .min = 0, .max = 3600},
    {"check", MV_OPTION_BOOL,
     "Hardware: measure the noise, the settling time and the drift before a job",
     .fallback = "true"},
    {"plateau_length", MV_OPTION_INT, "Hardware: the readings taken at each point", .fallback = "1",
     .min = 1, .max = 100000},
    {"slope_length", MV_OPTION_INT,
     "Hardware: the fewest samples between two plateaus; the guard adds what its limits need",
     .fallback = "0", .min = 0, .max = 1000000},
    {"average_plateaus", MV_OPTION_BOOL,
     "Hardware: score the mean of each plateau, and not each of its readings", .fallback = "true"},
    {"amplification", MV_OPTION_REAL,
     "Hardware: nA for each unit that the backend reads; one value for all read-outs, or one each",
     .fallback = "1", .min = 0, .max = INFINITY, .above_min = true, .list_depth = 1},
    {"inverted", MV_OPTION_BOOL,
     "Hardware: the amplifier inverts; one value for all read-outs, or one each",
     .fallback = "false", .list_depth = 1},
    {"retries", MV_OPTION_INT,
     "Hardware: how often a failed point, or failed parking, is tried again", .fallback = "3",
     .min = 0, .max = 100, .resumable = true},
    {0}};

void mv_drop_hardware_defaults(mv_config *config) {
    bool of_hardware = false;
    for (const mv_option *option = mv_device_options; option->name; option++) {
        of_hardware = of_hardware || strcmp(option->name, FIRST_HARDWARE_KEY) == 0;
        g_autofree char *key = g_strconcat("device.", option->name, NULL);
        const mv_value *value = mv_config_get(config, key);
        if (of_hardware && value && mv_tree_marked(value, MV_MARK_DEFAULT)) {
            mv_config_set(config, key, NULL);
        }
    }
}
