#include "core/search/task/task.h"

#include "common/formats/unit.h"
#include <stddef.h>

#define SOLVED_GAP                                                                                 \
    {                                                                                              \
        .name = "gap", .type = MV_OPTION_REAL, .unit = "nA", .above_min = true, .max = INFINITY,   \
        .fallback = "1", .help = "When all labellings are sought, the gap that solves one."        \
    }
#define ATTEMPTS(text)                                                                             \
    {                                                                                              \
        .name = "attempts", .type = MV_OPTION_INT, .min = 1, .max = 1e6, .fallback = "5",          \
        .help = (text)                                                                             \
    }
#define LABELLING_ATTEMPTS                                                                         \
    ATTEMPTS("Searches for each labelling, with an optimizer that seeks one at a time.")
#define INPUT_RANGE                                                                                \
    {                                                                                              \
        .name = "input_range", .type = MV_OPTION_RANGE, .list_depth = 1,                           \
        .help = "The span that maps onto an electrode's range; one, or one an input. Without it, " \
                "volts are applied as they are, and the span is [-1, 1] or the training rows'."    \
    }
#define SPLIT(shares)                                                                              \
    {                                                                                              \
        .name = "split", .type = MV_OPTION_REAL, .list_depth = 1, .max = 1, .fallback = (shares),  \
        .help = "The shares of the points for training, validation and test; they add up to 1."    \
    }
#define DATA_SEED                                                                                  \
    {                                                                                              \
        .name = "seed", .type = MV_OPTION_SEED, .fallback = "0",                                   \
        .help = "Draws the points and the split, so that runs with other seeds share them."        \
    }

static const mv_option boolean_options[] = {
    {.name = "gate",
     .type = MV_OPTION_CHOICE,
     .choices = "and|or|nand|nor|xor|xnor|all",
     .required = true,
     .help = "One of and, or, nand, nor, xor, xnor; or all, for the 14 truth tables that vary."},
    SOLVED_GAP,
    LABELLING_ATTEMPTS,
    {0},
};

static const mv_option table_options[] = {
    {.name = "file", .type = MV_OPTION_FILE, .required = true, .help = "A table, .npy or .npz."},
    {.name = "inputs",
     .type = MV_OPTION_TEXT,
     .list_depth = 1,
     .help = "The input columns, by name or by number from 1, in the order of device.inputs; by "
             "default x0, x1..., or else all but the target."},
    {.name = "target",
     .type = MV_OPTION_TEXT,
     .list_depth = 1,
     .help = "The column of classes or of values to fit, or a network's several columns of values; "
             "by default the one called target, or else the last."},
    {.name = "positive", .type = MV_OPTION_TEXT, .help = "Which of two classes is class 1."},
    {.name = "target_unit",
     .type = MV_OPTION_CHOICE,
     .choices = MV_CURRENT_UNITS,
     .help = "The unit of currents to fit, whatever the file says; by default its own, or nA."},
    INPUT_RANGE,
    SPLIT(NULL),
    {.name = "block",
     .type = MV_OPTION_INT,
     .min = 1,
     .max = 4e9,
     .help = "Runs of this many rows stay in one share; by default 1, or more for a time series."},
    DATA_SEED,
    {0},
};

static const mv_option ring_options[] = {
    {.name = "gap",
     .type = MV_OPTION_REAL,
     .list_depth = 1,
     .max = 0.999,
     .fallback = "0.5",
     .help = "The room between disc and ring; a list is tried from wide to narrow."},
    {.name = "samples",
     .type = MV_OPTION_INT,
     .min = 2,
     .max = 1e7,
     .fallback = "1000",
     .help = "The number of points, half in each class."},
    SPLIT("[0.6, 0.2, 0.2]"),
    DATA_SEED,
    {.name = "accuracy",
     .type = MV_OPTION_REAL,
     .max = 1,
     .fallback = "0.99",
     .help = "With a list of gaps, the validation accuracy at which one counts as separated."},
    ATTEMPTS("With a list of gaps, the searches for each."),
    {0},
};

static const mv_option capacity_options[] = {
    {.name = "points",
     .type = MV_OPTION_INT,
     .list_depth = 1,
     .min = 2,
     .max = 16,
     .help = "How many points, or a list of such counts; by default all of your own, or 4."},
    SOLVED_GAP,
    LABELLING_ATTEMPTS,
    {.name = "coordinates",
     .type = MV_OPTION_REAL,
     .list_depth = 2,
     .help = "Your own points, a list of inputs each, in place of the ten standard ones."},
    {.name = "file",
     .type = MV_OPTION_FILE,
     .help = "The same as a table, with a column an input."},
    INPUT_RANGE,
    {0},
};

static const mv_option images_options[] = {
    {.name = "folder",
     .type = MV_OPTION_PATH,
     .required = true,
     .help = "Holds the four IDX files of MNIST or its kin, gzipped or not; the t10k files are the "
             "test share."},
    {.name = "validation",
     .type = MV_OPTION_REAL,
     .max = 0.5,
     .fallback = "0.05",
     .help = "The share of the training files that is held out for validation."},
    DATA_SEED,
    {0},
};

const mv_option mv_task_kinds[] = {
    {.name = "boolean",
     .type = MV_OPTION_GROUP,
     .fields = boolean_options,
     .help = "A logic gate on (-1,-1), (-1,1), (1,-1) and (1,1)."},
    {.name = "table",
     .type = MV_OPTION_GROUP,
     .fields = table_options,
     .help = "Your own rows of inputs and targets."},
    {.name = "ring",
     .type = MV_OPTION_GROUP,
     .fields = ring_options,
     .help = "A disc of class 0 inside a ring of class 1."},
    {.name = "capacity",
     .type = MV_OPTION_GROUP,
     .fields = capacity_options,
     .help = "Every labelling of N fixed points."},
    {.name = "images",
     .type = MV_OPTION_GROUP,
     .fields = images_options,
     .help = "Grey images and their classes, for a network."},
    {0},
};
