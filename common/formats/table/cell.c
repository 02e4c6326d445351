#include "common/formats/table/cell.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400, THOUSANDS_GROUP = 3 };

static const char typeset_minus[] = "\xE2\x88\x92";

static size_t count_digits(const char *text) {
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9') {
        count++;
    }
    return count;
}

static bool is_exponent(const char *text) {
    if (*text != 'e' && *text != 'E') {
        return false;
    }
    text += 1 + (text[1] == '+' || text[1] == '-');
    const size_t digits = count_digits(text);
    return digits > 0 && text[digits] == '\0';
}

/* Checks the form, since strtod would also take hexadecimal, "nan" and half a cell. */
static mv_notation notation_of(const char *digits) {
    const size_t whole = count_digits(digits);
    const char mark = digits[whole];
    const bool marked = mark == '.' || mark == ',';
    const size_t decimals = marked ? count_digits(digits + whole + 1) : 0;
    const char *rest = digits + whole + marked + decimals;
    if (whole + decimals == 0 || (*rest && !is_exponent(rest)) || (mark == ',' && decimals == 0)) {
        return MV_NOT_A_NUMBER;
    }
    if (mark != ',') {
        return marked ? MV_DECIMAL_POINT : MV_NO_MARK;
    }
    const bool grouped = whole >= 1 && whole <= THOUSANDS_GROUP && digits[0] != '0' &&
                         decimals == THOUSANDS_GROUP && !*rest;
    return grouped ? MV_DOUBTFUL_COMMA : MV_DECIMAL_COMMA;
}

mv_notation mv_cell_number(const char *text, double *value) {
    const bool typeset = strncmp(text, typeset_minus, sizeof typeset_minus - 1) == 0;
    const bool negative = typeset || *text == '-';
    const char *digits = text + (typeset ? sizeof typeset_minus - 1 : *text == '-' || *text == '+');
    const mv_notation notation = notation_of(digits);
    char pointed[LONGEST_NUMBER];
    if (notation == MV_NOT_A_NUMBER) {
        return notation;
    }
    if (notation == MV_DECIMAL_COMMA || notation == MV_DOUBTFUL_COMMA) {
        if (g_strlcpy(pointed, digits, sizeof pointed) >= sizeof pointed) {
            return MV_NOT_A_NUMBER;
        }
        pointed[count_digits(pointed)] = '.';
        digits = pointed;
    }
    const double magnitude = g_ascii_strtod(digits, NULL);
    *value = negative ? -magnitude : magnitude;
    return notation;
}

static bool is_among(const char *text, const char *const *words) {
    while (*words && g_ascii_strcasecmp(text, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

bool mv_cell_is_our_unit(const char *text) {
    static const char *const units[] = {"", "-", "V", "volt", "volts", "nA", "a.u.", NULL};
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(text), "()[]", ' '));
    return is_among(bare, units) && strcmp(bare, "NA") != 0;
}

bool mv_cell_is_summary(const char *text) {
    static const char *const labels[] = {"total", "totals",  "grand total", "subtotal",
                                         "sum",   "average", "mean",        NULL};
    return g_ascii_isalpha(*text) && is_among(text, labels);
}

bool mv_cell_is_missing(const char *text) {
    static const char *const markers[] = {"nan", "-nan", "inf",  "+inf", "-inf", "infinity", "na",
                                          "n/a", "n.a.", "<na>", "null", "?",    NULL};
    return is_among(text, markers) ||
           (text[0] == '#' && g_ascii_isupper(text[1]) && strpbrk(text, "/!?"));
}

char *mv_cell_key(const char *text) {
    if (!g_utf8_validate(text, -1, NULL) || g_str_is_ascii(text)) {
        return g_strdelimit(g_ascii_strdown(text, -1), "_", ' ');
    }
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return g_strdelimit(g_utf8_normalize(folded, -1, G_NORMALIZE_ALL), "_", ' ');
}

/* 1 for a word that people use for class 1, -1 for one they use for class 0, else 0. */
static int32_t leaning(const char *key) {
    static const char *const positive[] = {"yes",  "y",       "true",     "t",    "high", "hi",
                                           "h",    "on",      "positive", "pos",  "plus", "+",
                                           "one",  "present", "pass",     "good", "up",   "ja",
                                           "waar", "wahr",    "oui",      "vrai", NULL};
    static const char *const negative[] = {
        "no",     "n",      "false", "f",    "low",    "lo",   "l",   "off",  "negative",
        "neg",    "minus",  "-",     "zero", "absent", "fail", "bad", "down", "nee",
        "onwaar", "falsch", "nein",  "non",  "faux",   "none", NULL};
    return g_strv_contains(positive, key) - g_strv_contains(negative, key);
}

/* As "inactive" does "active". */
static bool negates(const char *key, const char *other_key) {
    static const char *const prefixes[] = {"not ", "not-", "non", "non ", "non-", "no ",
                                           "no-",  "un",   "in",  "dis",  NULL};
    if (!g_str_has_suffix(key, other_key)) {
        return false;
    }
    g_autofree char *prefix = g_strndup(key, strlen(key) - strlen(other_key));
    return g_strv_contains(prefixes, prefix);
}

bool mv_cell_is_positive(const char *key, const char *other_key) {
    if (leaning(key) != leaning(other_key)) {
        return leaning(key) > leaning(other_key);
    }
    if (negates(key, other_key) || negates(other_key, key)) {
        return negates(other_key, key);
    }
    return strcmp(key, other_key) > 0;
}
