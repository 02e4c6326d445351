/* The classes in a table's column of targets. */
#ifndef MV_TASK_CLASSES_H
#define MV_TASK_CLASSES_H

#include "core/search/task/kinds.h"

enum { MV_MOST_LABELS = 4096 };

/* The different cells of the column, up to one more than MV_MOST_LABELS. */
typedef struct mv_labels mv_labels;

mv_labels *mv_labels_new(void);
void mv_labels_free(mv_labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_labels, mv_labels_free)

/* `value` is NaN for a word, and then becomes a number that stands for it. `text` is NULL for an
 * array's number. Words among numbers are refused. */
mv_status mv_labels_add(mv_labels *labels, mv_place place, const char *text, double *value,
                        mv_error *error);

/* Decides whether the targets are classes and, if so, numbers and names them. `currents` says that
 * the file gives them a unit. */
mv_status mv_labels_classify(mv_labels *labels, const mv_task_source *source, bool currents,
                             mv_task *task, mv_error *error);

#endif
