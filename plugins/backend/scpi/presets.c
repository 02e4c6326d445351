#include "presets.h"

#include <glib.h>

#define SPEAKS_SCPI                                                                                \
    { "*LANG?", "SCPI", "choose the SCPI command set on its panel" }
#define SOURCES_VOLTS(query)                                                                       \
    { query, "VOLT", "turn its output off and make it source voltage" }

static const scpi_preset presets[] = {
    {.name = NULL, .channels = INT64_MAX, .baud = 9600},
    {.name = "qdac2",
     .channels = 24,
     .baud = 921600,
     .errors = "syst:err?",
     .source = {.setup = {"sour{channel}:volt:mode fix", "sour{channel}:volt:slew {slew}"}},
     .set = "sour{channel}:volt {volts}",
     .get = "sour{channel}:volt?",
     .meter = {.setup = {"sens{channel}:rang low"}},
     .read = "read{channel}?"},
    {.name = "keithley2400",
     .channels = 1,
     .baud = 9600,
     .errors = "SYST:ERR?",
     .source = {{SOURCES_VOLTS(":SOUR:FUNC?")}, {"SENS:CURR:PROT {compliance}"}},
     .set = ":SOUR:VOLT:LEV {volts}",
     .get = ":SOUR:VOLT?",
     .output_state = ":OUTP:STAT?",
     .output_on = ":OUTP:STAT 1",
     .meter = {.setup = {":SENS:FUNC \"CURR\"", ":TRIG:COUN 1", ":FORM:ELEM VOLT,CURR"}},
     .read = ":READ?",
     .field = 2},
    {.name = "keithley2450",
     .channels = 1,
     .baud = 9600,
     .errors = "SYST:ERR?",
     .source = {{SPEAKS_SCPI, SOURCES_VOLTS(":SOUR:FUNC?")}, {":SOUR:VOLT:ILIM {compliance}"}},
     .set = ":SOUR:VOLT:LEV {volts}",
     .get = ":SOUR:VOLT?",
     .output_state = ":OUTP?",
     .output_on = ":OUTP 1",
     .meter = {{SPEAKS_SCPI}, {":SENS:FUNC \"CURR\""}},
     .read = ":READ?"},
    {.name = "b2962a",
     .channels = 2,
     .baud = 9600,
     .errors = "SYST:ERR?",
     .source = {{SOURCES_VOLTS(":SOUR{channel}:FUNC:MODE?")},
                {"SENS{channel}:CURR:PROT {compliance}"}},
     .set = "SOURCE{channel}:VOLT {volts}",
     .get = "SOURCE{channel}:VOLT?",
     .output_state = "OUTP{channel}?",
     .output_on = "OUTP{channel} 1",
     .read = "MEAS:CURR? (@{channel})"},
    {.name = "dmm6500",
     .channels = 1,
     .baud = 9600,
     .errors = "SYST:ERR?",
     .meter = {{SPEAKS_SCPI}, {"SENS:FUNC 'CURR:DC'"}},
     .read = "READ?"},
    {.name = "34465a",
     .channels = 1,
     .baud = 9600,
     .errors = "SYST:ERR?",
     .meter = {.setup = {"SENSe:FUNCtion \"CURR\""}},
     .read = "READ?"}};

const scpi_preset *scpi_preset_find(const char *name) {
    size_t i = G_N_ELEMENTS(presets) - 1;
    while (i > 0 && g_strcmp0(presets[i].name, name) != 0) {
        i--;
    }
    return &presets[i];
}
