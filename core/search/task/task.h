/* Tasks: the points to evaluate, and what the outputs should be. */
#ifndef MV_TASK_TASK_H
#define MV_TASK_TASK_H

#include "core/runtime/config/config.h"
#include "core/runtime/folder/json.h"
#include <matevo/model.h>

typedef enum mv_share { MV_TRAINING, MV_VALIDATION, MV_TESTING, MV_SHARES } mv_share;

extern const char *const mv_share_names[MV_SHARES];

typedef struct mv_points {
    size_t count;
    const mv_layout *layout; /* the task's */
    double *inputs;          /* count x input_count, in [-1, 1] */
    double *volts;           /* the same, mapped onto the input electrodes' ranges */
    double *targets;         /* count x target_count; NULL when all labellings are sought */
    const uint8_t *pixels;   /* in place of `inputs`: the task's images, which `rows` picks from */
    size_t *rows;            /* each point's number before the split, from 0 */
} mv_points;

void mv_points_clear(mv_points *points);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_points, mv_points_clear)

/* The voltage of every electrode at a point, whose number wraps round, under these controls. */
static inline void mv_points_volts(const mv_points *points, size_t point, const double *controls,
                                   double *volts) {
    const mv_batch batch = {.layout = *points->layout,
                            .points = points->count,
                            .controls = controls,
                            .inputs = points->volts};
    mv_batch_row(&batch, point % points->count, volts);
}

typedef enum mv_scaling {
    MV_SPAN_GIVEN, /* by input_range; a row outside it is refused */
    MV_SPAN_FOUND, /* [-1, 1], or the training rows'; a row outside it is clamped */
    MV_AS_VOLTS    /* the span is the electrode's range, so the input is applied as it is */
} mv_scaling;

typedef struct mv_task {
    size_t input_count, target_count;
    mv_layout layout; /* all zero for a network's task */
    char **names;     /* of the inputs and then the targets: headings, or x0, x1... and target */
    /* These have one entry an input. */
    char **units;         /* "" for none */
    mv_range *spans;      /* its values that `inputs` holds as -1 and 1 */
    mv_range *reaches;    /* its electrode's volts at -1 and 1 */
    mv_scaling *scalings; /* NULL unless the inputs are a user's */
    size_t block;         /* so many rows in a run stay in one share */
    bool targets_last;    /* in the table that it was read from */
    size_t height, width; /* of an image; 0 for rows of numbers */
    uint8_t *pixels;
    union {
        struct {
            mv_points train, validation, test; /* the last two may be empty */
        };
        mv_points shares[MV_SHARES];
    };
    size_t classes;       /* 0 if the targets are values to fit */
    bool two_classes;     /* targets are 0 and 1 */
    double labelling_gap; /* above 0: all labellings are sought, with this gap in nA */
    double ring_gap;      /* a ring's room between its classes */
    char **words;         /* a table's names for the classes, ending with NULL; or NULL */
} mv_task;

extern const mv_option mv_task_kinds[];

#define MV_MAX_STAGES 100

/* A task whose `points` or `gap` is a list has one stage for each entry; any other has one. */
size_t mv_task_stages(const mv_value *section);

/* As found, words, any two values, or up to 20 different whole numbers are classes. */
typedef enum mv_wanted_targets {
    MV_TARGETS_AS_FOUND,
    MV_TARGETS_CLASSES,
    MV_TARGETS_VALUES
} mv_wanted_targets;

/* For one node, whose values to fit are in nA. `ranges` has one range for each of its electrodes.
 */
mv_status mv_task_new(mv_runtime *runtime, const mv_value *section, size_t stage,
                      mv_wanted_targets wanted, const mv_layout *layout, const mv_range *ranges,
                      mv_task **task, mv_error *error);
/* Any number of inputs, classes or targets. Values to fit keep their file's units. */
mv_status mv_task_new_for_network(mv_runtime *runtime, const mv_value *section,
                                  mv_wanted_targets wanted, mv_task **task, mv_error *error);

/* Refuses work that cannot fit in memory, with its size. */
mv_status mv_task_check_memory(const mv_value *section, size_t points, size_t bytes_each,
                               mv_error *error);

/* For a network that feeds an input straight to an electrode: if it is in volts, makes the
 * electrode's range its span, so that it is applied as it is. May be repeated with another range.
 */
mv_status mv_task_apply_volts(mv_task *task, size_t input, mv_range reach, mv_error *error);

/* The inputs of new rows, from a table, .npy or .npz, scaled as the task's own are. Clear `rows`
 * even after a failure. */
mv_status mv_task_read_rows(mv_runtime *runtime, const mv_task *task, const mv_value *section,
                            const char *path, mv_points *rows, mv_error *error);

/* The same from an IDX file of images, gzipped or not. They become the task's `pixels`. */
mv_status mv_task_read_images(mv_task *task, const char *path, mv_points *rows, mv_error *error);

/* Writes the inputs of the picked points. */
void mv_points_gather(const mv_points *points, size_t input_count, const size_t *picks,
                      size_t count, float *inputs);

/* Names, units, spans and classes: a result's "task". */
json_t *mv_task_describe(const mv_task *task);
/* A task without points, for mv_task_read_rows. `layout` and `ranges` are NULL for a network. */
mv_status mv_task_from_description(const json_t *description, const mv_layout *layout,
                                   const mv_range *ranges, mv_task **task, mv_error *error);

/* How many neighbouring rows must stay in one share. `roughness` is the mean squared step between
 * them over twice their variance: 1 for independent rows, and near 0 for waves. */
size_t mv_split_block(double roughness, size_t rows);

/* Maps the inputs onto these ranges of the electrodes. */
void mv_task_place(mv_task *task, const mv_range *ranges);

/* The share that a goal of accuracy is about: the validation points if there are any. */
static inline mv_share mv_task_judged_share(const mv_task *task) {
    return task->validation.count > 0 ? MV_VALIDATION : MV_TRAINING;
}

static inline size_t mv_task_rows(const mv_task *task) {
    return task->train.count + task->validation.count + task->test.count;
}

/* One of a point's `inputs`, as the user's table gives it. */
double mv_task_unscale(const mv_task *task, size_t input, double scaled);
/* Appends a class as a cell of CSV: its name, or else its number. */
void mv_task_append_class(const mv_task *task, size_t class, GString *row);

void mv_task_free(mv_task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_task, mv_task_free)

#endif
