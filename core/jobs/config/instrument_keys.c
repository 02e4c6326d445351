#include <matevo/option.h>
#include <math.h>

static const mv_option fault_options[] = {
    {"kind", MV_OPTION_CHOICE,
     "What goes wrong. With a reading: a reply in pieces, a late reply, none, an overload, NaN, "
     "text, a surge of current, compliance, an output switched off or a dropped connection. With a "
     "voltage: it is refused, or the connection is cut before it is applied. Or every voltage is "
     "acknowledged, or the instrument vanishes for good",
     .choices = "split|late|silence|overload|nan|garbage|surge|compliance|switch_off|drop|refuse|"
                "cut|acknowledge|vanish",
     .required = true},
    {"at", MV_OPTION_INT,
     "The first reading that it strikes, or voltage for refuse and cut, from 1", .fallback = "1",
     .min = 1, .max = INFINITY},
    {"every", MV_OPTION_INT, "It strikes again after this many; 0 for never", .fallback = "0",
     .min = 0, .max = INFINITY},
    {"seconds", MV_OPTION_REAL, "How late a late reply is", .unit = "s", .fallback = "3", .min = 0,
     .max = 3600},
    {"channel", MV_OPTION_INT, "The output that is switched off", .fallback = "1", .min = 1,
     .max = INFINITY},
    {0}};

const mv_option mv_instrument_options[] = {
    {"port", MV_OPTION_INT, "The TCP port on 127.0.0.1; 0 lets the system choose",
     .fallback = "5025", .min = 0, .max = 65535},
    {"noise_std", MV_OPTION_REAL, "Gaussian noise on each reading, besides the model's own",
     .unit = "nA", .fallback = "0", .min = 0, .max = INFINITY},
    {"drift", MV_OPTION_REAL, "An offset that grows with time", .unit = "nA/s", .fallback = "0"},
    {"lag", MV_OPTION_REAL, "The time constant with which the device follows the outputs",
     .unit = "s", .fallback = "0", .min = 0, .max = 3600},
    {"memory", MV_OPTION_REAL,
     "The share of the previous reading's true current that is added to each", .fallback = "0"},
    {"start", MV_OPTION_REAL, "The voltages at the start; one value for all channels, or one each",
     .unit = "V", .fallback = "0", .list_depth = 1},
    {"crlf", MV_OPTION_BOOL, "End replies with CR LF, and not LF alone", .fallback = "false"},
    {"faults", MV_OPTION_GROUP, "Faults to rehearse", .fields = fault_options, .list_depth = 1},
    {0}};
