#include "core/tools/instrument/command.h"

#include <glib.h>
#include <math.h>

/* The capitals are the short form. */
static const char *const keywords[] = {
    "SOURce", "VOLTage",  "MEASure",    "CURRent",  "SYSTem",    "ERRor",     "SENSe",
    "RANGe",  "FUNCtion", "LEVel",      "APERture", "IMMediate", "AMPLitude", "NPLCycles",
    "OUTPut", "STATe",    "PROTection", "TRIPped",  "COUNt",     "ABORt",     NULL};
static const char *const optional_keywords[] = {"SOUR", "LEV",  "IMM", "AMPL", "DC",
                                                "NEXT", "STAT", "",    NULL};

static const struct {
    const char *header;
    mv_scpi_verb verb;
} headers[] = {{"VOLT", MV_SCPI_SET},
               {"VOLT?", MV_SCPI_GET},
               {"READ?", MV_SCPI_READ},
               {"MEAS:CURR?", MV_SCPI_READ},
               {"*IDN?", MV_SCPI_IDENTIFY},
               {"*OPC?", MV_SCPI_COMPLETE},
               {"SYST:ERR?", MV_SCPI_NEXT_ERROR},
               {"*CLS", MV_SCPI_CLEAR},
               {"*RST", MV_SCPI_RESET},
               {"OUTP", MV_SCPI_SWITCH},
               {"OUTP?", MV_SCPI_IS_ON},
               {"SENS:CURR:PROT", MV_SCPI_LIMIT},
               {"SENS:CURR:PROT:TRIP?", MV_SCPI_IS_LIMITED}};

static const char *const settings[][2] = {
    {"VOLT:MODE", "FIX"},  {"VOLT:SLEW", "INF"},  {"VOLT:RANG", "10"}, {"RANG", "HIGH"},
    {"SENS:RANG", "HIGH"}, {"SENS:APER", "0.02"}, {"SENS:NPLC", "1"},  {"SENS:COUN", "1"},
    {"SENS:FUNC", "CURR"}, {"ALL:ABOR", "0"}};

static int64_t parse_channel(const char *digits) {
    return g_ascii_strtoll(digits, NULL, 10);
}

/* Takes any channel number off the end of an upper-case keyword, and shortens it. */
static void shorten(char *keyword, int64_t *channel) {
    char *digits = keyword + strcspn(keyword, "0123456789");
    if (*digits && !digits[strspn(digits, "0123456789")]) {
        *channel = parse_channel(digits);
        *digits = '\0';
    }
    for (const char *const *known = keywords; *known; known++) {
        if (g_ascii_strcasecmp(keyword, *known) == 0) {
            keyword[strcspn(*known, "abcdefghijklmnopqrstuvwxyz")] = '\0';
        }
    }
}

static mv_scpi_verb parse_header(char *header, mv_scpi_command *command) {
    const bool query = g_str_has_suffix(header, "?");
    header[strlen(header) - query] = '\0';
    g_auto(GStrv) parts = g_strsplit(header, ":", -1);
    g_autoptr(GString) plain = g_string_new(NULL);
    for (char **part = parts; *part; part++) {
        shorten(*part, &command->channel);
        if (!g_strv_contains(optional_keywords, *part)) {
            g_string_append(g_string_append(plain, plain->len ? ":" : ""), *part);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (strcmp(plain->str, settings[i][0]) == 0) {
            command->setting = settings[i][0];
            command->usual = settings[i][1];
            return query ? MV_SCPI_ASK_SETTING : MV_SCPI_SETTING;
        }
    }
    g_string_append(plain, query ? "?" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        if (strcmp(plain->str, headers[i].header) == 0) {
            return headers[i].verb;
        }
    }
    return MV_SCPI_UNKNOWN;
}

mv_scpi_command mv_scpi_parse(const char *text) {
    mv_scpi_command command = {.channel = -1, .number = NAN};
    text += strspn(text, " \t");
    const size_t length = strcspn(text, " \t");
    g_autofree char *header = g_ascii_strup(text, (gssize)length);
    command.verb = parse_header(header, &command);
    command.argument = text + length + strspn(text + length, " \t");
    const bool on = g_ascii_strcasecmp(command.argument, "ON") == 0;
    if (command.verb == MV_SCPI_SWITCH &&
        (on || g_ascii_strcasecmp(command.argument, "OFF") == 0)) {
        command.number = on;
    }

    char *rest;
    const double number = g_ascii_strtod(text + length, &rest);
    const bool has_number = rest != text + length && isfinite(number);
    rest += strspn(rest, " \t,");
    const bool has_list = g_str_has_prefix(rest, "(@");
    if (has_list) {
        command.channel = MAX(parse_channel(rest + 2), 0);
    }
    if (has_number && (has_list || !*rest)) {
        command.number = number;
    }
    return command;
}
