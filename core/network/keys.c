#include "core/network/network.h"

#define INPUTS                                                                                     \
    {                                                                                              \
        "inputs", MV_OPTION_INT,                                                                   \
            "The electrodes of a node that take signals; by default device.inputs",                \
            .min = 0, .max = MV_MAX_ELECTRODES - 1, .list_depth = 1                                \
    }

static const mv_option none[] = {{0}};

static const mv_option dnpu_options[] = {
    {"nodes", MV_OPTION_INT, "The devices side by side", .fallback = "1", .min = 1, .max = 1e6},
    INPUTS,
    {0}};

static const mv_option conv_options[] = {
    {"channels", MV_OPTION_INT, "The images that it gives", .required = true, .min = 1, .max = 1e4},
    {"kernel", MV_OPTION_INT, "The side of the window", .required = true, .min = 1, .max = 100},
    {"stride", MV_OPTION_INT, "The window's step", .fallback = "1", .min = 1, .max = 100},
    {"padding", MV_OPTION_INT, "The zeros around the image", .fallback = "0", .max = 100},
    INPUTS,
    {0}};

static const mv_option linear_options[] = {
    {"outputs", MV_OPTION_INT, "The signals that it gives", .required = true, .min = 1, .max = 1e6},
    {0}};

static const mv_option pool_options[] = {
    {"size", MV_OPTION_INT, "The side of a block", .fallback = "2", .min = 1, .max = 1000}, {0}};

const mv_option mv_layer_options[] = {
    {"dnpu", MV_OPTION_GROUP, "Devices that each take their own signals, or all take the same.",
     .fields = dnpu_options},
    {"conv", MV_OPTION_GROUP, "Devices that slide over an image.", .fields = conv_options},
    {"batch_norm", MV_OPTION_GROUP, "Standardises each signal or channel, then scales it.",
     .fields = none},
    {"scale", MV_OPTION_GROUP, "A gain and an offset for each signal.", .fields = none},
    {"linear", MV_OPTION_GROUP, "A matrix and offsets.", .fields = linear_options},
    {"pool", MV_OPTION_GROUP, "The largest in each block of an image.", .fields = pool_options},
    {"relu", MV_OPTION_GROUP, "Sets negative signals to 0.", .fields = none},
    {0}};
