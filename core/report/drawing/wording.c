#include "core/report/drawing/wording.h"

#include <math.h>
#include <string.h>

enum { MINUTE = 60, HOUR = 3600, LONGEST_FILE_NAME = 61 };

static const mv_phrase no_value = {"–"};

mv_phrase mv_say(const char *format, ...) {
    mv_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

static mv_phrase say_signed(const char *format, double value) {
    if (!isfinite(value)) {
        return no_value;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, format, fabs(value));
    return mv_say("%s%s", value < 0 && strpbrk(digits, "123456789") ? "−" : "", digits);
}

mv_phrase mv_say_real(double value) {
    const bool long_whole = fabs(value) >= 1e3 && fabs(value) < 1e7;
    mv_phrase phrase = say_signed(long_whole ? "%.0f" : "%.4g", value);
    char *exponent = strchr(phrase.text, 'e');
    if (!exponent) {
        return phrase;
    }
    *exponent++ = '\0';
    return mv_say("%s×%s", phrase.text,
                  mv_say_power((int32_t)g_ascii_strtoll(exponent, NULL, 10)).text);
}

mv_phrase mv_say_fixed(double value, int32_t decimals) {
    return say_signed(mv_say("%%.%df", decimals).text, value);
}

static mv_phrase say_amount(double value, const char *unit) {
    return isfinite(value) ? mv_say("%s\u00A0%s", mv_say_real(value).text, unit) : no_value;
}

mv_phrase mv_say_volts(double volts) {
    return say_amount(volts, "V");
}

mv_phrase mv_say_current(double nanoamperes) {
    return say_amount(nanoamperes, "nA");
}

mv_phrase mv_say_count(double count) {
    if (!(count >= 0 && count < 1e15)) {
        return mv_say_real(count);
    }
    const mv_phrase digits = mv_say_fixed(count, 0);
    mv_phrase grouped = {0};
    for (size_t left = strlen(digits.text), from = 0, to = 0; left > 0;) {
        grouped.text[to++] = digits.text[from++];
        if (--left > 0 && left % 3 == 0) {
            grouped.text[to++] = ',';
        }
    }
    return grouped;
}

mv_phrase mv_say_counted(double count, const char *noun) {
    return mv_say("%s %s%s", mv_say_count(count).text, noun, count == 1 ? "" : "s");
}

/* Only none is 0%, and only all is 100%. */
mv_phrase mv_say_percent(double share) {
    if (!isfinite(share)) {
        return no_value;
    }
    const double scale = share > 0 && share < 0.01 ? pow(10, 1 - floor(log10(share))) : 1000;
    const double rounded = round(share * scale) / scale;
    return mv_say("%s%%", mv_say_real(100 * (share < 1 ? MIN(rounded, 0.999) : rounded)).text);
}

mv_phrase mv_say_seconds(double seconds) {
    if (seconds >= 2 * MINUTE) {
        const bool hours = seconds >= 2 * HOUR;
        return mv_say("%s\u00A0%s", mv_say_fixed(seconds / (hours ? HOUR : MINUTE), 1).text,
                      hours ? "h" : "min");
    }
    return seconds < 1 ? say_amount(round(seconds * 1e3), "ms")
                       : say_amount(round(seconds * 10) / 10, "s");
}

mv_phrase mv_say_power(int32_t exponent) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const mv_phrase plain = mv_say("%d", exponent);
    mv_phrase power = {"10"};
    for (const char *at = plain.text; *at; at++) {
        g_strlcat(power.text, *at == '-' ? "⁻" : raised[*at - '0'], sizeof power.text);
    }
    return power;
}

mv_phrase mv_say_shortened(const char *text, size_t characters) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const glong length = g_utf8_strlen(valid, -1), half = ((glong)characters - 1) / 2;
    if (length <= (glong)characters) {
        return mv_say("%s", valid);
    }
    g_autofree char *start = g_utf8_substring(valid, 0, half);
    return mv_say("%s…%s", start, g_utf8_offset_to_pointer(valid, length - half));
}

mv_phrase mv_say_file(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    return mv_say_shortened(name, LONGEST_FILE_NAME);
}

void mv_append_escaped(GString *markup, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *at = valid, *next; *at; at = next) {
        const gunichar character = g_utf8_get_char(at);
        next = g_utf8_next_char(at);
        /* XML has no way to write these. */
        if ((character < ' ' && character != '\n') || character == 0xFFFE || character == 0xFFFF) {
            memset(at, ' ', (size_t)(next - at));
        }
    }
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append(markup, escaped);
}
