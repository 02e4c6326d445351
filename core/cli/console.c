#include "core/cli/console.h"

#include <glib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, USUAL_COLUMNS = 80 };
static const double BAR_SECONDS = 0.1, LINE_SECONDS = 10;

static double now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void mv_console_clear(mv_console *console) {
    if (console->bar_shown) {
        fputs("\r\033[K", stderr);
        console->bar_shown = false;
    }
}

static void show_message(void *context, mv_level level, const char *text) {
    mv_console *console = context;
    if (level == MV_WARNING || !console->quiet) {
        mv_console_clear(console);
        fprintf(stderr, "matevo: %s%s\n", level == MV_WARNING ? "warning: " : "", text);
    }
}

static void show_summary(void *context, const char *text) {
    mv_console_clear(context);
    fputs(text, stdout);
    fflush(stdout);
}

static void append_time_left(GString *line, const mv_console *console,
                             const mv_progress *progress) {
    const double done = progress->done - console->done_at_first;
    if (progress->total <= 0 || done <= 0) {
        return;
    }
    const double left = MAX(0, progress->total - progress->done) * (now() - console->began) / done;
    if (left < 120) {
        g_string_append_printf(line, ", %.0f s left", left);
    } else if (left < 7200) {
        g_string_append_printf(line, ", %.0f min left", left / 60);
    } else {
        g_string_append_printf(line, ", %.1f h left", left / 3600);
    }
}

/* The bar takes only the room that the words leave. */
static void draw_bar(mv_console *console, const mv_progress *progress, GString *line) {
    struct winsize window;
    const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    const int32_t columns = (known ? window.ws_col : USUAL_COLUMNS) - 1;
    const int32_t width = MIN(BAR_WIDTH, columns - (int32_t)(line->len + strlen("[] ")));
    if (progress->total > 0 && width > 0) {
        const double filled = width * progress->done / progress->total;
        g_string_prepend(line, "] ");
        for (int32_t cell = width; cell > 0; cell--) {
            g_string_prepend_c(line, cell <= filled ? '#' : '.');
        }
        g_string_prepend_c(line, '[');
    }
    fprintf(stderr, "\r%.*s\033[K", columns, line->str);
    console->bar_shown = true;
}

static void show_progress(void *context, const mv_progress *progress) {
    mv_console *console = context;
    if (console->began == 0 || progress->done < console->done_at_first) {
        console->began = now();
        console->done_at_first = progress->done;
    }
    if (now() - console->last_shown < (console->terminal ? BAR_SECONDS : LINE_SECONDS)) {
        return;
    }
    console->last_shown = now();
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%.0f", progress->done);
    if (progress->total > 0) {
        g_string_append_printf(line, "/%.0f", progress->total);
    }
    g_string_append_printf(line, " %s", progress->unit);
    if (progress->detail) {
        g_string_append_printf(line, ", %s", progress->detail);
    }
    append_time_left(line, console, progress);
    if (console->terminal) {
        draw_bar(console, progress, line);
    } else {
        fprintf(stderr, "matevo: %s\n", line->str);
    }
}

mv_observer mv_console_open(mv_console *console, bool quiet) {
    const bool terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    *console = (mv_console){.quiet = quiet,
                            .terminal = terminal,
                            .last_shown = terminal ? 0 : now() - LINE_SECONDS + 1};
    return (mv_observer){.size = sizeof(mv_observer),
                         .context = console,
                         .message = show_message,
                         .progress = quiet ? NULL : show_progress,
                         .summary = show_summary};
}
