/* Shows a runtime's messages and progress on stderr, and its results on stdout. */
#ifndef MV_CLI_CONSOLE_H
#define MV_CLI_CONSOLE_H

#include <matevo/runtime.h>

typedef struct mv_console {
    bool quiet;    /* no progress and no notes; warnings and results still show */
    bool terminal; /* progress is a bar redrawn in place, not a line now and then */
    bool bar_shown;
    double last_shown;
    double began, done_at_first; /* for the time left; began is 0 until there is progress */
} mv_console;

mv_observer mv_console_open(mv_console *console, bool quiet);
/* Takes the bar off the screen. */
void mv_console_clear(mv_console *console);

#endif
