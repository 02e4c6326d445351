#include "harmless.h"

/* Patterns for a command as `plain_form` gives it. */
static const char *const moving[] = {"(SOUR|LEV)(:(FIX|AUT))? ",
                                     "(SOUR:)?VOLT(:(TRIG|OFFS|HIGH|LOW|FIX))? ",
                                     "(SOUR:)?CURR(:(TRIG|OFFS|HIGH|LOW|FIX))? (?!{COMPLIANCE})",
                                     "(SOUR:)?(VOLT|CURR):MOD (?!FIX)",
                                     "SOUR:FUNC(:MOD|:SHAP)? (?!VOLT|DC)",
                                     "FUNC:(MOD|SHAP) (?!VOLT|DC)",
                                     "(SOUR:)?OUTP(:(ALL|GEN|SEL|ENAB))? ",
                                     "(SOUR:CLE|OUTP:ON|OUTP:OFF):AUT (?!0|OFF)",
                                     "SOUR:CLE ",
                                     "(SOUR:)?APPL[: ]",
                                     "SYST:PRES ",
                                     NULL};
/* In a source's set-up: these start a sweep, or on a source-meter switch the output on. */
static const char *const starting[] = {"([A-Z]+:)*INIT(:(ALL|TRAN))? ", "\\*TRG ",
                                       "CONF(:(CURR|VOLT|RES))? ", NULL};

static char *replace(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

static char *rewrite(const char *text, const char *const (*rules)[2]) {
    char *result = g_strdup(text);
    for (; (*rules)[0]; rules++) {
        g_autofree char *before = result;
        result = replace(before, (*rules)[0], (*rules)[1]);
    }
    return result;
}

/* One command in capitals, as its header, a space and its argument. The header's keywords are in
 * their short forms, without channel numbers and without the optional ones. */
static char *plain_form(const char *command) {
    static const char *const rules[][2] = {{"{CHANNEL}|\\d+", ""},
                                           {"^:", ""},
                                           {"\\b([A-Z]{3})(?:[AEIOU]|([A-Z]))[A-Z]*", "\\1\\2"},
                                           {":(LEV|IMM|AMPL|DC|STAT)\\b", ""},
                                           {0}};
    const size_t length = strcspn(command, " \t");
    g_autofree char *header = g_strndup(command, length);
    g_autofree char *plain = rewrite(header, rules);
    return g_strconcat(plain, " ", command + length + strspn(command + length, " \t"), NULL);
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool starts_as_any(const char *const *patterns, const char *text) {
    bool found = false;
    for (; *patterns; patterns++) {
        found = found || g_regex_match_simple(*patterns, text, G_REGEX_RAW | G_REGEX_ANCHORED, 0);
    }
    return found;
}

/* Whether the command is the source's own `set` or `output_on`, whatever its channel and value. */
static bool is_spelt_as(const char *template, const char *command) {
    static const char *const to_stem[][2] = {
        {"{VOLTS}.*|(?<=[ =,(])[\\w.]*(?<=ON|TRUE|\\d)\\)?$", "@"},
        {"^.*;(?=.*@)", ""},
        {"^\\s*:?", ""},
        {0}};
    static const char *const to_pattern[][2] = {
        {"\\\\{CHANNEL\\\\}|\\d+", "(\\\\d++|{CHANNEL})"},
        {"\\s*(=|,|\\s)\\s*", "\\\\s*\\1?\\\\s*"},
        {"@$", "([-+.\\\\d]|MIN|MAX|DEF|TRUE|FALSE|\\\\S*(ON|OFF)\\\\b)"},
        {0}};
    if (!template) {
        return false;
    }
    g_autofree char *upper = g_ascii_strup(template, -1);
    g_autofree char *stem = rewrite(upper, to_stem);
    g_autofree char *escaped = g_regex_escape_string(stem, -1);
    g_autofree char *body = rewrite(escaped, to_pattern);
    /* Statements of Lua, in Keithley's TSP, need only a space between them. */
    g_autofree char *pattern = g_strconcat(strchr(stem, '=') ? "(^|\\s)" : "^:?", body, NULL);
    g_autofree char *own = plain_form(stem), *given = plain_form(command);
    return matches(pattern, command) ||
           (g_str_has_suffix(own, " @") && strncmp(own, given, strlen(own) - 1) == 0 &&
            given[strlen(own) - 1]);
}

static bool moves(const char *command, const scpi_source *source, bool in_setup) {
    g_autofree char *plain = plain_form(command);
    return starts_as_any(moving, plain) ||
           (source &&
            ((in_setup && starts_as_any(starting, plain)) || is_spelt_as(source->set, command) ||
             is_spelt_as(source->output_on, command)));
}

/* After a semicolon, a header without a leading colon continues the path of the one before. Not
 * every instrument keeps to that, so both readings count; but there SOUR is a trigger's source. */
static bool line_moves(const char *line, const scpi_source *source, bool in_setup) {
    g_autofree char *upper = g_ascii_strup(line, -1);
    g_auto(GStrv) commands = g_strsplit(upper, ";", -1);
    g_autoptr(GString) path = g_string_new(NULL);
    for (char **command = commands; *command; command++) {
        const bool continues = !strchr(":*", *g_strstrip(*command)) && path->len > 0;
        g_autofree char *whole = g_strconcat(continues ? path->str : "", *command, NULL);
        const bool also_alone = continues && !matches("^(SOUR(CE)?|LEV(EL)?)\\s", *command);
        if (!strchr(*command, '?') &&
            (moves(whole, source, in_setup) || (also_alone && moves(*command, source, in_setup)))) {
            return true;
        }
        if (*whole != '*') {
            g_autofree char *parent = replace(whole, "^((\\S*:)?).*", "\\1");
            g_string_assign(path, parent);
        }
    }
    return false;
}

static mv_status check_line(const char *key, const mv_value *line, const scpi_source *source,
                            mv_error *error) {
    if (line && line_moves(line->text, source, strcmp(key, "setup") == 0)) {
        return mv_fail_at(error, line,
                          "%s cannot set a level or switch an output, as '%.200s' would: only the "
                          "guard's ramps may",
                          key, line->text);
    }
    return MV_OK;
}

mv_status scpi_check_harmless(const scpi_unit *unit, const scpi_source *source, mv_error *error) {
    static const char *const queries[] = {"get",    "read",         "sync",
                                          "errors", "output_state", "in_compliance"};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        MV_TRY(check_line(queries[i], mv_get(unit->options, queries[i]), source, error));
    }
    const mv_value *setup = mv_get(unit->options, "setup");
    for (size_t i = 0; setup && i < setup->count; i++) {
        MV_TRY(check_line("setup", setup->items[i], source, error));
    }
    return MV_OK;
}
