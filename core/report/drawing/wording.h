/* Numbers as a reader wants them, whatever the locale, and text made safe for a page. */
#ifndef MV_DRAWING_WORDING_H
#define MV_DRAWING_WORDING_H

#include <glib.h>
#include <matevo/api.h>

/* Short text by value, for use within one expression: printf("%s", mv_say_real(x).text). */
typedef struct mv_phrase {
    char text[128];
} mv_phrase;

/* Text that does not fit is cut. Pass no floating-point number: its form depends on the locale. */
MV_PRINTF(1, 2) mv_phrase mv_say(const char *format, ...);

/* Each of these gives a dash for a value that is not finite. */
mv_phrase mv_say_real(double value);
mv_phrase mv_say_fixed(double value, int32_t decimals);
mv_phrase mv_say_volts(double volts);
mv_phrase mv_say_current(double nanoamperes);
mv_phrase mv_say_count(double count);
mv_phrase mv_say_counted(double count, const char *noun); /* "1 point", "1,024 points" */
mv_phrase mv_say_percent(double share);
mv_phrase mv_say_seconds(double seconds);

/* Such as 10⁻⁴. */
mv_phrase mv_say_power(int32_t exponent);

/* At most so many characters, with an ellipsis in the middle: names often differ at their ends. */
mv_phrase mv_say_shortened(const char *text, size_t characters);

/* The last part of a path. */
mv_phrase mv_say_file(const char *path);

/* Appends any bytes as text that is valid in HTML and XML, between tags or quotes. */
void mv_append_escaped(GString *markup, const char *text);

#endif
