/* What a report is about: a job's folder, as it is at this moment.
 *
 * Any key or file may be missing, so the getters never fail: they give NULL, NaN or "". */
#ifndef MV_REPORT_SAVED_JOB_H
#define MV_REPORT_SAVED_JOB_H

#include "common/formats/table.h"
#include "core/report/drawing/page.h"
#include "core/runtime/folder/folder.h"

typedef struct mv_saved_job {
    mv_runtime *runtime;
    char *folder, *job;
    json_t *result;         /* an empty object until the job has written one */
    const mv_value *config; /* as saved, with no plugin loaded; NULL if it cannot be read */
    mv_tree *tree;
} mv_saved_job;

mv_status mv_saved_job_open(mv_runtime *runtime, const char *folder, mv_saved_job **saved,
                            mv_error *error);
void mv_saved_job_free(mv_saved_job *saved);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_saved_job, mv_saved_job_free)

char *mv_saved_job_file(const mv_saved_job *saved, const char *name);
/* The config's text at a dotted key. */
const char *mv_saved_job_setting(const mv_saved_job *saved, const char *dotted);
/* How many of a result's repeats or stages have begun: the job may have stopped, or be going. */
size_t mv_count_begun(const json_t *list);
/* A figure is a file that starts its function with MV_FIGURE(name), and a line MV_DRAW(name, saved,
 * page) in a kind of report. */
#define MV_FIGURE(name)                                                                            \
    void mv_draw_##name(const mv_saved_job *saved, mv_page *page);                                 \
    void mv_draw_##name(const mv_saved_job *saved, mv_page *page)
#define MV_DRAW(name, saved, page)                                                                 \
    do {                                                                                           \
        void mv_draw_##name(const mv_saved_job *, mv_page *);                                      \
        mv_draw_##name((saved), (page));                                                           \
    } while (0)

/* Visits the rows of one of the job's tables, if it is there. A fault only gets a note. */
void mv_saved_job_scan(const mv_saved_job *saved, mv_page *page, const char *name,
                       const char *const *columns, mv_table_visitor *visit, void *context);

#endif
