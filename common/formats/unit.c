#include "common/formats/unit.h"

#include "common/system/text.h"
#include <string.h>

/* The replacement character is what is left of a micro sign that was not saved as UTF-8. */
#define PREFIXED "[kmuμnpf\\x{FFFD}][VA]"
#define SPELLED "(?i:(?:milli|micro|nano|pico)?(?:volt|amp|amp[eè]re)s?)"
#define ELECTRIC "(?:" PREFIXED "|[VA]|" SPELLED ")"

static bool is_listed(const char *text, const char *const *words) {
    while (*words && g_ascii_strcasecmp(text, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

/* Turns wide brackets into plain ones, and the micro sign into mu. */
static char *normalized(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
}

char *mv_unit_bare(const char *text) {
    static const char *const none[] = {"-",    "--",        "a.u.",       "a.u", "au", "arb.",
                                       "none", "arb. unit", "arb. units", "1",   NULL};
    char *bare = g_strstrip(g_strdelimit(normalized(text), "()[]", ' '));
    *bare = (char)(is_listed(bare, none) ? '\0' : *bare);
    return bare;
}

mv_unit mv_unit_parse(const char *text) {
    static const struct {
        const char *text;
        int32_t power;
    } prefixes[] = {{"", 0},       {"k", 3},      {"m", -3},    {"u", -6},    {"U", -6},
                    {"μ", -6},     {"n", -9},     {"N", -9},    {"p", -12},   {"f", -15},
                    {"milli", -3}, {"micro", -6}, {"nano", -9}, {"pico", -12}};
    static const char *const volts[] = {"v", "volt", "volts", "vdc", NULL};
    static const char *const amperes[] = {"a", "amp", "amps", "ampere", "amperes", "ampère", NULL};
    g_autofree char *bare = mv_unit_bare(text);
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        const size_t length = strlen(prefixes[i].text);
        if ((length > 2 ? g_ascii_strncasecmp : strncmp)(bare, prefixes[i].text, length) == 0 &&
            (is_listed(bare + length, volts) || is_listed(bare + length, amperes))) {
            return (mv_unit){is_listed(bare + length, volts) ? 'V' : 'A', prefixes[i].power};
        }
    }
    return (mv_unit){0};
}

bool mv_unit_is_familiar(const char *text) {
    static GRegex *familiar;
    g_autofree char *valid = normalized(text), *bare = mv_unit_bare(valid);
    return !*bare || mv_unit_parse(bare).symbol ||
           mv_text_matches(
               &familiar,
               "^([(\\[].*[)\\]]|[kMGcmuμn\\x{FFFD}]?(s|m|g|K|Hz|Ohm|ohm|Ω|W|V|A|bar|Pa)|"
               "sec|min|°C|degC|%)$",
               valid, NULL);
}

bool mv_unit_is_mentioned(const char *text) {
    static GRegex *mention;
    g_autofree char *valid = normalized(text);
    return mv_text_matches(
        &mention, "[(\\[]" ELECTRIC "[)\\]]|(?<![\\w]|\\d )(?:\\w+_)?" PREFIXED "\\b", valid, NULL);
}

char *mv_unit_split(const char *text, bool lettered, char **unit) {
    /* In order of preference. The first group is cut from the name, and the second is the unit. */
    static const char *const forms[] = {"(\\s*[(\\[](?:in )?\\s*(" ELECTRIC ")\\s*[)\\]])",
                                        "(\\s*[(\\[]([^()\\[\\]]*)[)\\]])$",
                                        "(\\s+/\\s*(\\S.*))$",
                                        "(?<=\\S)((?:/|\\s+in\\s+)(" ELECTRIC "))$",
                                        "(?<=\\S)([_,\\s-]+(" PREFIXED
                                        "|V|(?<=\\w[_ ])(?:[vV]olts|[aA]mps)))$",
                                        "^(?i:i|i_?[a-z\\d]{1,3}|.*current.*?)([_,\\s]+(A))$"};
    static GRegex *compiled[G_N_ELEMENTS(forms)];
    g_autofree char *heading = normalized(text);
    for (size_t i = 0; i < G_N_ELEMENTS(forms) - lettered; i++) {
        g_autoptr(GMatchInfo) found = NULL;
        gint start, end;
        if (mv_text_matches(&compiled[i], forms[i], heading, &found) &&
            g_match_info_fetch_pos(found, 1, &start, &end)) {
            g_autofree char *written = g_match_info_fetch(found, 2);
            *unit = mv_unit_bare(written);
            return g_string_free(g_string_erase(g_string_new(heading), start, end - start), FALSE);
        }
    }
    *unit = g_strdup("");
    return g_utf8_make_valid(text, -1);
}
