#include "common/system/text.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 64, MOST_CHOICES_LISTED = 24 };

mv_real_text mv_format_real(double value) {
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    mv_real_text result;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_ascii_formatd(result.text, sizeof result.text, formats[i], value);
        if (g_ascii_strtod(result.text, NULL) == value) {
            break;
        }
    }
    return result;
}

char *mv_format_bytes(uint64_t bytes) {
    g_autofree char *text = g_format_size(bytes);
    return g_str_to_ascii(text, "C");
}

void mv_append_cells(GString *row, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_string_append_c(row, ',');
        if (isfinite(values[i])) {
            g_string_append(row, mv_format_real(values[i]).text);
        }
    }
}

char *mv_shell_word(const char *path) {
    g_autofree char *word = g_strconcat(path[0] == '-' ? "./" : "", path, NULL);
    const bool plain = word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./")] == '\0';
    return plain ? g_steal_pointer(&word) : g_shell_quote(word);
}

/* Edits needed to turn one name into the other; swapping two neighbours is one edit. */
static size_t distance(const char *a, const char *b) {
    const size_t rows = strnlen(a, LONGEST_NAME), columns = strnlen(b, LONGEST_NAME);
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            const bool same = g_ascii_tolower(a[i - 1]) == g_ascii_tolower(b[j - 1]);
            int32_t best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = MIN(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

char *mv_suggest(const char *typed, const char *const *names) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX, count = 0;
    for (; names[count]; count++) {
        const size_t edits = distance(typed, names[count]);
        /* "iterations" is near "max_iterations", however many letters it lacks. */
        const bool part = MIN(strlen(typed), strlen(names[count])) > 2 &&
                          (strstr(names[count], typed) || g_str_has_prefix(typed, names[count]));
        const size_t cost = part ? MIN(edits, 2) : edits;
        if (cost < least) {
            least = cost;
            nearest = names[count];
        }
    }
    if (!nearest) {
        return g_strdup("; there are none");
    }
    GString *text = g_string_new(NULL);
    const bool listed = count > 1 && count <= MOST_CHOICES_LISTED;
    if (!listed || (*typed && least <= MAX(2, MAX(strlen(typed), strlen(nearest)) / 2))) {
        g_string_printf(text, "; did you mean '%s'?", nearest);
    }
    if (listed) {
        g_autofree char *all = g_strjoinv(", ", (char **)names);
        g_string_append_printf(text, " (choices: %s)", all);
    }
    return g_string_free(text, FALSE);
}

void mv_append_text_cell(GString *row, const char *text) {
    char *end;
    g_ascii_strtod(text, &end);
    const bool formula = *end && strchr("=+-@\t\r", *text);
    const bool quoted = formula || strpbrk(text, ",;\"\t\r\n");
    g_string_append(row, formula ? "\"'" : quoted ? "\"" : "");
    for (; *text; text++) {
        g_string_append_len(row, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    }
    g_string_append(row, quoted ? "\"" : "");
}

bool mv_text_matches(GRegex **compiled, const char *pattern, const char *text, GMatchInfo **found) {
    if (g_once_init_enter(compiled)) {
        g_once_init_leave(compiled, g_regex_new(pattern, 0, 0, NULL));
    }
    return g_regex_match(*compiled, text, 0, found);
}
