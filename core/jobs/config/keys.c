/* The top level of a config, and its small sections. */
#include "core/device/keys.h"
#include "core/jobs/job.h"
#include "core/network/network.h"
#include "core/search/task/task.h"
#include <matevo/config.h>

extern const mv_option mv_instrument_options[];

#define LARGEST_COUNT 1e15

static const mv_option stop_options[] = {
    {.name = "correlation",
     .type = MV_OPTION_REAL,
     .min = -1,
     .max = 1,
     .help = "Goal: the best genome's correlation with the targets. All goals given must hold."},
    {.name = "gap",
     .type = MV_OPTION_REAL,
     .unit = "nA",
     .help = "Goal: its lowest output of class 1 minus its highest of class 0."},
    {.name = "fitness",
     .type = MV_OPTION_REAL,
     .help = "Goal: its fitness is at least this good, in the criterion's direction."},
    {.name = "accuracy",
     .type = MV_OPTION_REAL,
     .max = 1,
     .help =
         "Goal: the share that one reading gets right, of the validation points if there are any."},
    {.name = "measurements",
     .type = MV_OPTION_INT,
     .min = 1,
     .max = LARGEST_COUNT,
     .help = "Budget: points read in all, checks and confirmations included."},
    {.name = "evaluations",
     .type = MV_OPTION_INT,
     .min = 1,
     .max = LARGEST_COUNT,
     .help = "Budget: genomes measured, for each repeat and each entry of a task's list."},
    {.name = "epochs",
     .type = MV_OPTION_INT,
     .min = 1,
     .max = 1e9,
     .help = "Budget: a network's passes over its training rows."},
    {.name = "seconds",
     .type = MV_OPTION_REAL,
     .unit = "s",
     .above_min = true,
     .max = INFINITY,
     .help = "Budget: running time, earlier sittings included."},
    {0},
};

static const mv_option robust_options[] = {
    {.name = "volts",
     .type = MV_OPTION_REAL,
     .unit = "V",
     .above_min = true,
     .max = 1,
     .required = true,
     .help = "The standard deviation of the error of every electrode."},
    {0},
};

static const mv_option checkpoint_options[] = {
    {.name = "seconds",
     .type = MV_OPTION_REAL,
     .unit = "s",
     .max = INFINITY,
     .fallback = "5",
     .help = "The time between checkpoints."},
    {0},
};

static const mv_option cache_options[] = {
    {.name = "entries",
     .type = MV_OPTION_INT,
     .max = 1e9,
     .fallback = "1024",
     .help = "The most genomes whose outputs are kept; 0 turns the cache off."},
    {.name = "megabytes",
     .type = MV_OPTION_REAL,
     .unit = "MiB",
     .max = 1e6,
     .fallback = "4",
     .help = "The most memory that they may take."},
    {0},
};

/* Keys are checked in this order, and `loop` comes before the optimizer that may read its bound. */
static const mv_option experiment_options[] = {
    {.name = "name",
     .type = MV_OPTION_TEXT,
     .resumable = true,
     .help = "Names the run folder and the report; by default the config file's name."},
    {.name = "seed",
     .type = MV_OPTION_SEED,
     .fallback = "1",
     .help = "Keys every random draw of the search and the noise."},
    {.name = "model",
     .type = MV_OPTION_PLUGIN,
     .kind = MV_MODEL,
     .fallback = "hopping",
     .help = "The simulated device; unused on hardware."},
    {.name = "backend",
     .type = MV_OPTION_PLUGIN,
     .kind = MV_BACKEND,
     .fallback = "cpu",
     .resumable = true,
     .help = "Where points are evaluated: this machine, a cluster or instruments."},
    {.name = "device",
     .type = MV_OPTION_GROUP,
     .fields = mv_device_options,
     .fallback = "{}",
     .help = "The electrodes' roles and limits."},
    {.name = "task",
     .type = MV_OPTION_VARIANT,
     .fields = mv_task_kinds,
     .help = "The function to compute; needed by run and sweep."},
    {.name = "network",
     .type = MV_OPTION_VARIANT,
     .fields = mv_layer_options,
     .choices = "layer",
     .list_depth = 1,
     .help = "Layers of devices and of arithmetic, in place of one device."},
    {.name = "twin",
     .type = MV_OPTION_FILE,
     .choices = "new",
     .help = "A surrogate of the device, or `new`. The search runs on it, and it is refitted to "
             "the device's readings."},
    {.name = "criterion",
     .type = MV_OPTION_PLUGIN,
     .kind = MV_CRITERION,
     .fallback = "corrsig_fit",
     .help = "Scores a genome's outputs against the targets. If it is left out altogether, the "
             "task decides."},
    {.name = "loop",
     .type = MV_OPTION_PLUGIN,
     .kind = MV_LOOP,
     .fallback = "while",
     .resumable = true,
     .help = "How iterations are driven, and how many there may be."},
    {.name = "optimizer",
     .type = MV_OPTION_PLUGIN,
     .kind = MV_OPTIMIZER,
     .fallback = "genetic",
     .help = "Proposes control voltages. If it is left out altogether, the one that suits the task "
             "and the device is chosen."},
    {.name = "hasher",
     .type = MV_OPTION_PLUGIN,
     .kind = MV_HASHER,
     .fallback = "siphash",
     .resumable = true,
     .help = "Keys genomes, for duplicates and the cache; never changes a result."},
    {.name = "stop",
     .type = MV_OPTION_GROUP,
     .fields = stop_options,
     .resumable = true,
     .help = "Goals and budgets; without them the loop runs to its bound."},
    {.name = "robust",
     .type = MV_OPTION_GROUP,
     .fields = robust_options,
     .help = "The goal also needs 95% of draws to read right when the voltages are off."},
    {.name = "start",
     .type = MV_OPTION_PATH,
     .resumable = true,
     .help = "The folder of an earlier run or sweep, whose solution the search begins from."},
    {.name = "repeats",
     .type = MV_OPTION_INT,
     .min = 1,
     .max = 1000,
     .fallback = "1",
     .help = "Runs the experiment with this many seeds, counting up from `seed`."},
    {.name = "cache",
     .type = MV_OPTION_GROUP,
     .fields = cache_options,
     .fallback = "{}",
     .resumable = true,
     .help = "Remembers outputs, on a device without noise."},
    {.name = "checkpoint",
     .type = MV_OPTION_GROUP,
     .fields = checkpoint_options,
     .fallback = "{}",
     .resumable = true,
     .help = "How often the state is saved for resume."},
};

static const mv_option instrument_section = {.name = "instrument",
                                             .type = MV_OPTION_GROUP,
                                             .fields = mv_instrument_options,
                                             .help = "How matevo instrument serves the model."};

static void *join_options(G_GNUC_UNUSED void *unused) {
    GArray *all = g_array_new(TRUE, TRUE, sizeof(mv_option));
    g_array_append_vals(all, experiment_options, G_N_ELEMENTS(experiment_options));
    for (const mv_job *const *job = mv_jobs; *job; job++) {
        g_array_append_vals(all, &(*job)->section, (*job)->section.name != NULL);
    }
    g_array_append_vals(all, &instrument_section, 1);
    return g_array_free(all, FALSE);
}

const mv_option *mv_config_options(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, join_options, NULL);
}
