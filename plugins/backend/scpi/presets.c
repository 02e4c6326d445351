#include "presets.h"

#include <glib.h>

#define SPEAKS_SCPI                                                                                \
    { "*LANG?", "SCPI", "choose the SCPI command set on its panel" }
#define SOURCES_VOLTS(query)                                                                       \
    { query, "VOLT", "turn its output off and make it source voltage" }

/* Choosing a range ends autoranging. */
#define KEITHLEY_VOLTS                                                                             \
    { .set = ":SOUR:VOLT:RANG {range}" }
#define AMPERES                                                                                    \
    { .query = ":SENS:CURR:RANG?", .automatic = ":SENS:CURR:RANG:AUTO?" }
/* On a Keithley source-meter a fixed measuring range clamps the source as well. */
#define AUTORANGE ":SENS:CURR:RANG:AUTO 1"

static const scpi_preset presets[] = {
    {.name = NULL, .channels = INT64_MAX, .baud = 9600},
    {.name = "qdac2",
     .channels = 24,
     .baud = 921600,
     .errors = "syst:err?",
     .source = {.setup = {"sour{channel}:all:abor", "sour{channel}:volt:mode fix",
                          "sour{channel}:volt:slew {slew}"}},
     .set = "sour{channel}:volt {volts}",
     .get = "sour{channel}:volt?",
     .volts = {"sour{channel}:rang {range}", "sour{channel}:rang?", .low = 2, .high = 10},
     .meter = {.setup = {"sens{channel}:rang low", "sens{channel}:nplc 1", "sens{channel}:coun 1"}},
     .read = "read{channel}?",
     .amperes = {.query = "sens{channel}:rang?", .low = 200e-9, .high = 10e-3},
     .aperture = "sens{channel}:aper?",
     .line_cycles = "sens{channel}:nplc?"},
    {.name = "keithley2400",
     .channels = 1,
     .baud = 9600,
     .errors = "SYST:ERR?",
     .source = {{SOURCES_VOLTS(":SOUR:FUNC?")},
                {":SOUR:VOLT:MODE FIX", ":SOUR:CLE:AUTO OFF", AUTORANGE,
                 "SENS:CURR:PROT {compliance}"}},
     .set = ":SOUR:VOLT:LEV {volts}",
     .get = ":SOUR:VOLT?",
     .output_state = ":OUTP:STAT?",
     .output_on = ":OUTP:STAT 1",
     .compliance = ":SENS:CURR:PROT?",
     .in_compliance = ":SENS:CURR:PROT:TRIP?",
     .volts = KEITHLEY_VOLTS,
     .meter = {.setup = {":SENS:FUNC \"CURR\"", ":ARM:COUN 1", ":ARM:SOUR IMM", ":TRIG:COUN 1",
                         ":TRIG:SOUR IMM", ":FORM:ELEM VOLT,CURR"}},
     .read = ":READ?",
     .field = 2,
     .amperes = AMPERES},
    {.name = "keithley2450",
     .channels = 1,
     .baud = 9600,
     .errors = "SYST:ERR?",
     .source = {{SPEAKS_SCPI, SOURCES_VOLTS(":SOUR:FUNC?")},
                {AUTORANGE, ":SOUR:VOLT:ILIM {compliance}"}},
     .set = ":SOUR:VOLT:LEV {volts}",
     .get = ":SOUR:VOLT?",
     .output_state = ":OUTP?",
     .output_on = ":OUTP 1",
     .compliance = ":SOUR:VOLT:ILIM?",
     .in_compliance = ":SOUR:VOLT:ILIM:TRIP?",
     .volts = KEITHLEY_VOLTS,
     .meter = {{SPEAKS_SCPI}, {":SENS:FUNC \"CURR\""}},
     .read = ":READ?",
     .amperes = AMPERES},
    {.name = "b2962a",
     .channels = 2,
     .baud = 9600,
     .errors = "SYST:ERR?",
     .source = {{SOURCES_VOLTS(":SOUR{channel}:FUNC:MODE?")},
                {"OUTP{channel}:ON:AUTO 0", "SOUR{channel}:VOLT:MODE FIX",
                 "SENS{channel}:CURR:PROT {compliance}"}},
     .set = "SOURCE{channel}:VOLT {volts}",
     .get = "SOURCE{channel}:VOLT?",
     .output_state = "OUTP{channel}?",
     .output_on = "OUTP{channel} 1",
     .compliance = "SENS{channel}:CURR:PROT?",
     .in_compliance = "SENS{channel}:CURR:PROT:TRIP?",
     .volts = {.set = ":SOUR{channel}:VOLT:RANG {range}"},
     .read = "MEAS:CURR? (@{channel})",
     .amperes = {.set = "SENS{channel}:CURR:PROT {range}"}},
    {.name = "dmm6500",
     .channels = 1,
     .baud = 9600,
     .errors = "SYST:ERR?",
     .meter = {{SPEAKS_SCPI}, {"SENS:FUNC 'CURR:DC'", AUTORANGE}},
     .read = "READ?",
     .amperes = AMPERES},
    {.name = "34465a",
     .channels = 1,
     .baud = 9600,
     .errors = "SYST:ERR?",
     .meter = {.setup = {"SENSe:FUNCtion \"CURR\"", AUTORANGE, "TRIG:SOUR IMM", "TRIG:COUN 1",
                         "SAMP:COUN 1"}},
     .read = "READ?",
     .amperes = AMPERES}};

const scpi_preset *scpi_preset_find(const char *name) {
    size_t i = G_N_ELEMENTS(presets) - 1;
    while (i > 0 && g_strcmp0(presets[i].name, name) != 0) {
        i--;
    }
    return &presets[i];
}
