/* What a report is about: a job's folder, as it is at this moment.
 *
 * Any key or file may be missing, so the getters never fail: they give NULL, NaN or "". */
#ifndef MV_REPORT_SUBJECT_H
#define MV_REPORT_SUBJECT_H

#include "common/formats/table.h"
#include "core/report/drawing/page.h"
#include "core/store/folder.h"

typedef struct mv_subject {
    mv_runtime *runtime;
    char *folder, *job;
    json_t *result;         /* an empty object until the job has written one */
    const mv_value *config; /* as saved, with no plugin loaded; NULL if it cannot be read */
    mv_tree *tree;
} mv_subject;

mv_status mv_subject_open(mv_runtime *runtime, const char *folder, mv_subject **subject,
                          mv_error *error);
void mv_subject_free(mv_subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_subject, mv_subject_free)

char *mv_subject_file(const mv_subject *subject, const char *name);
/* The config's text at a dotted key. */
const char *mv_subject_setting(const mv_subject *subject, const char *dotted);
/* How many of a result's repeats or stages have begun: the job may have stopped, or be going. */
size_t mv_count_begun(const json_t *list);
/* Visits the rows of one of the job's tables, if it is there. A fault only gets a note. */
void mv_subject_scan(const mv_subject *subject, mv_page *page, const char *name,
                     const char *const *columns, mv_table_visitor *visit, void *context);

#endif
