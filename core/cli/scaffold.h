/* Starting points for users: new files made from those in templates/. */
#ifndef MV_CLI_SCAFFOLD_H
#define MV_CLI_SCAFFOLD_H

#include <matevo/status.h>

typedef struct mv_blank {
    const char *marker; /* such as "@NAME@" */
    const char *text;
} mv_blank;

/* Refuses a path where there is a file already. */
mv_status mv_scaffold_check_free(const char *path, mv_error *error);

/* Makes the file `path`, and any folders above it, with the blanks of a template filled in.
 * `blanks` ends with {0}. Never replaces a file. */
mv_status mv_scaffold_write(const char *template_file, const mv_blank *blanks, const char *path,
                            mv_error *error);

#endif
