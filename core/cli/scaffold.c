#include "core/cli/scaffold.h"

#include "core/cli/templates/templates.h"
#include <errno.h>
#include <glib/gstdio.h>

mv_status mv_scaffold_check_free(const char *path, mv_error *error) {
    GStatBuf info;
    if (g_lstat(path, &info) == 0) {
        return mv_fail(error, MV_BAD_INPUT,
                       "%s exists already and is left as it is; choose another name", path);
    }
    return MV_OK;
}

static GString *fill_in(const char *template_file, const mv_blank *blanks) {
    const mv_template *entry = mv_templates;
    while (strcmp(entry->file, template_file) != 0) {
        entry++;
    }
    GString *text = g_string_new(entry->text);
    for (const mv_blank *blank = blanks; blank->marker; blank++) {
        g_string_replace(text, blank->marker, blank->text, 0);
    }
    return text;
}

mv_status mv_scaffold_write(const char *template_file, const mv_blank *blanks, const char *path,
                            mv_error *error) {
    MV_TRY(mv_scaffold_check_free(path, error));
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *file = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(path, "wx") : NULL;
    if (!file) {
        return mv_fail(error, MV_BAD_INPUT, "cannot make %s: %s", path, g_strerror(errno));
    }
    g_autoptr(GString) text = fill_in(template_file, blanks);
    const bool written = fputs(text->str, file) != EOF;
    if (fclose(file) != 0 || !written) {
        mv_error_set(error, "cannot write %s: %s", path, g_strerror(errno));
        g_remove(path);
        return MV_FAILED;
    }
    return MV_OK;
}
