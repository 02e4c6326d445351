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
    const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');
    return (*text == 'e' || *text == 'E') && *digits && !digits[count_digits(digits)];
}

/* Checks the form, since strtod would also take hexadecimal, "nan" and half a cell. */
mv_notation mv_cell_number(const char *text, int32_t power, double *value) {
    const bool typeset = strncmp(text, typeset_minus, sizeof typeset_minus - 1) == 0;
    const char *digits = text + (typeset ? sizeof typeset_minus - 1 : *text == '-' || *text == '+');
    const size_t whole = count_digits(digits);
    const bool comma = digits[whole] == ',', marked = comma || digits[whole] == '.';
    const size_t decimals = marked ? count_digits(digits + whole + 1) : 0;
    const char *rest = digits + whole + marked + decimals;
    if (whole + decimals == 0 || (*rest && !is_exponent(rest)) || (comma && decimals == 0) ||
        whole + decimals > LONGEST_NUMBER) {
        return MV_NOT_A_NUMBER;
    }
    const bool grouped = whole >= 1 && whole <= THOUSANDS_GROUP && digits[0] != '0' &&
                         decimals == THOUSANDS_GROUP && !*rest;
    char plain[LONGEST_NUMBER + sizeof ".e-2147483648"];
    if (comma || power != 0) {
        const int64_t exponent = *rest ? g_ascii_strtoll(rest + 1, NULL, 10) : 0;
        const size_t length = (size_t)(rest - digits);
        memcpy(plain, digits, length);
        plain[whole] = '.';
        plain[length] = '\0';
        if (exponent != 0 || power != 0) {
            g_snprintf(plain + length, sizeof plain - length, "e%d",
                       (int)CLAMP(exponent, INT16_MIN, INT16_MAX) + power);
        }
        digits = plain;
    }
    *value = g_ascii_strtod(digits, NULL) * (typeset || *text == '-' ? -1 : 1);
    const mv_notation sure = comma ? MV_DECIMAL_COMMA : marked ? MV_DECIMAL_POINT : MV_NO_MARK;
    return !grouped ? sure : comma ? MV_DOUBTFUL_COMMA : MV_DOUBTFUL_POINT;
}

bool mv_cell_is_missing(const char *text) {
    static const char *const markers[] = {"nan", "-nan", "inf",  "+inf", "-inf", "infinity",
                                          "n/a", "n.a.", "<na>", "null", "?",    NULL};
    const char *const *marker = markers;
    while (*marker && g_ascii_strcasecmp(text, *marker) != 0) {
        marker++;
    }
    return *marker || strcmp(text, "NA") == 0 || strcmp(text, "na") == 0 ||
           (text[0] == '#' && g_ascii_isupper(text[1]) && strpbrk(text, "/!?"));
}

char *mv_cell_key(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1), *folded = g_utf8_casefold(valid, -1);
    return g_strdelimit(g_utf8_normalize(folded, -1, G_NORMALIZE_ALL), "_", ' ');
}
