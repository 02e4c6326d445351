/* A tool of the build, which is not installed: prints one generated page. */
#include "core/cli/manual/pages.h"

#include <glib.h>

int main(int count, char **words) {
    const char *page = count == 2 ? words[1] : "";
    if (strcmp(page, "matevo.1") == 0) {
        mv_print_man_page();
    } else if (strcmp(page, "config-reference.md") == 0) {
        mv_print_config_reference();
    } else if (strcmp(page, "plugin-reference.md") == 0) {
        g_unsetenv("MATEVO_PLUGIN_PATH"); /* only the shipped ones */
        mv_runtime *runtime = mv_runtime_new(NULL);
        mv_print_plugin_reference(runtime);
        mv_runtime_free(runtime);
    } else {
        fputs("usage: manual matevo.1|config-reference.md|plugin-reference.md\n", stderr);
        return MV_BAD_INPUT;
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
