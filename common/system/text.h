/* Numbers and names as text, whatever the locale. */
#ifndef MV_COMMON_SYSTEM_TEXT_H
#define MV_COMMON_SYSTEM_TEXT_H

#include <glib.h>
#include <matevo/status.h>

typedef struct mv_real_text {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} mv_real_text;

/* Short text that reads back as the same double: printf("%s", mv_format_real(x).text). */
mv_real_text mv_format_real(double value);

/* Such as "8.6 GB", with a plain space so that a log can be searched for it. */
char *mv_format_bytes(uint64_t bytes);

/* Appends ",VALUE" for each value, and an empty cell for one that is not finite. */
void mv_append_cells(GString *row, const double *values, size_t count);

/* Appends a user's text as one cell of CSV. What a spreadsheet would take for a formula gets an
 * apostrophe in front. */
void mv_append_text_cell(GString *row, const char *text);

/* A path as one word of a command that the user may paste; it is quoted only if it must be. */
char *mv_shell_word(const char *path);

/* Whether valid UTF-8 matches a pattern, which is compiled once into the static `*compiled`. With
 * `found` not NULL, free that whatever the answer. */
bool mv_text_matches(GRegex **compiled, const char *pattern, const char *text, GMatchInfo **found);

/* "; did you mean 'x'? (choices: ...)" for a mistyped name; only the choices if none is near.
 * `names` ends with NULL. */
char *mv_suggest(const char *typed, const char *const *names);

#endif
