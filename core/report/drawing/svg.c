#include "core/report/drawing/svg.h"

#include "core/report/drawing/wording.h"
#include <math.h>

static const double farthest = 1e4;

/* To a tenth of a pixel. A page holds thousands of these, and printf would take most of its time.
 */
static void append_length(GString *text, double length) {
    char digits[sizeof "-10000.0"], *start = digits + sizeof digits;
    const double bounded = fmax(-farthest, fmin(length, farthest));
    uint32_t rest = (uint32_t)lround(fabs(bounded) * 10);
    if (rest % 10) {
        *--start = (char)('0' + rest % 10);
        *--start = '.';
    }
    do {
        rest /= 10;
        *--start = (char)('0' + rest % 10);
    } while (rest >= 10);
    if (bounded < 0) {
        *--start = '-';
    }
    g_string_append_len(text, start, digits + sizeof digits - start);
}

void mv_svg_step(GString *path, char command, double x, double y) {
    g_string_append_c(path, command);
    append_length(path, x);
    g_string_append_c(path, ' ');
    append_length(path, y);
}

void mv_svg_box(GString *path, double left, double top, double right, double bottom) {
    mv_svg_step(path, 'M', left, top);
    g_string_append_c(path, 'H');
    append_length(path, right);
    g_string_append_c(path, 'V');
    append_length(path, bottom);
    g_string_append_c(path, 'H');
    append_length(path, left);
    g_string_append_c(path, 'Z');
}

void mv_svg_path(GString *svg, const GString *path, const char *format, ...) {
    if (path->len == 0) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_string_append(svg, "<path ");
    g_string_append_vprintf(svg, format, arguments);
    va_end(arguments);
    g_string_append(svg, " d=\"");
    g_string_append_len(svg, path->str, (gssize)path->len);
    g_string_append(svg, "\"/>\n");
}

void mv_svg_text(GString *svg, double x, double y, mv_anchor anchor, const char *text) {
    static const char *const anchors[] = {
        [MV_FROM] = "\">",
        [MV_AROUND] = "\" text-anchor=\"middle\">",
        [MV_UP_TO] = "\" text-anchor=\"end\">",
        [MV_UPRIGHT] = "\" text-anchor=\"middle\" transform=\"rotate(-90)\">"};
    const double to_baseline = 0.35 * MV_FONT_SIZE;
    g_string_append(svg, "<text x=\"");
    append_length(svg, anchor == MV_UPRIGHT ? -y : x);
    g_string_append(svg, "\" y=\"");
    append_length(svg, (anchor == MV_UPRIGHT ? x : y) + to_baseline);
    g_string_append(svg, anchors[anchor]);
    mv_append_escaped(svg, text);
    g_string_append(svg, "</text>\n");
}

double mv_svg_text_width(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    double ems = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        ems += g_unichar_iswide(letter) ? 1 : g_unichar_isupper(letter) ? 0.8 : 0.62;
    }
    return ems * MV_FONT_SIZE;
}
