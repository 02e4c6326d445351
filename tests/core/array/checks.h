/* Checks of the distributed array that every rank runs. A failure ends the process, and so the job.
 */
#ifndef MV_TESTS_ARRAY_CHECKS_H
#define MV_TESTS_ARRAY_CHECKS_H

#include <glib.h>
#include <matevo/array.h>

G_NORETURN void check_failed(const char *what, const char *file, int line);
extern mv_error error;
extern char case_name[100];

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
#define OK(call) ((call) == MV_OK ? (void)0 : check_failed(error.message, __FILE__, __LINE__))
#define REFUSED(call, part) CHECK((call) == MV_BAD_INPUT && strstr(error.message, (part)))
// NOLINTNEXTLINE(bugprone-macro-parentheses): `at` is declared
#define EACH_CELL(at, box) for (mv_cursor at = mv_box_first(box); at.inside; mv_box_next(box, &at))

/* An array beside the plain serial array that it should equal. Every rank has all of the latter. */
typedef struct model {
    mv_array *array;
    mv_partition partition;
    mv_locale locale;
    mv_box whole;
    double *values;
} model;

double read_element(const void *element, mv_dtype dtype);
void write_element(void *element, mv_dtype dtype, double value);
/* The element at `index`, in a view whose index 0 is the start of `box`. */
void *element_at(const mv_view *view, const mv_box *box, const uint64_t *index);

/* Random in all but the shape, which `shaped` gives unless it is NULL. */
mv_partition random_partition(mv_random *random, size_t locales, const mv_partition *shaped);
model model_of(mv_array *array, mv_locale locale);
/* A random array with random values in its owned cells. */
model model_new(mv_team *team, mv_random *random, const mv_partition *shaped);
void model_free(model *self);
double *model_at(const model *self, const uint64_t *index);
void model_check(const model *self, mv_region region);

void check_properties(mv_team *team, mv_random *random);
void check_refusals(mv_team *team);
void check_large_moves(mv_team *team, uint64_t cells);
void check_wide_indices(mv_team *team);
void save_casts(mv_team *team);

#endif
