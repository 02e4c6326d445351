/* Python's pickle format (protocols 2 to 5), read as data. A pickle is a program; here each call
 * that it asks for is only written down, as an object, and nothing is imported or run.
 *
 * Values may be shared and may contain themselves, so whatever walks them must bound its walk. */
#ifndef MV_COMMON_FORMATS_PICKLE_H
#define MV_COMMON_FORMATS_PICKLE_H

#include <glib.h>
#include <matevo/status.h>

enum { MV_PICKLE_MAX_OPERATIONS = 1000000 };

typedef enum mv_pickled_kind {
    MV_PICKLED_NONE,
    MV_PICKLED_NUMBER, /* bool, int or float */
    MV_PICKLED_TEXT,
    MV_PICKLED_BYTES,
    MV_PICKLED_LIST,     /* also tuples and sets */
    MV_PICKLED_DICT,     /* `items` are keys and values in turn */
    MV_PICKLED_NAME,     /* of a class or function: `data` is "module.name" */
    MV_PICKLED_OBJECT,   /* `maker` called with `arguments`; `items` as in a dict */
    MV_PICKLED_REFERENCE /* to something outside the pickle, described by `arguments` */
} mv_pickled_kind;

typedef struct mv_pickled {
    mv_pickled_kind kind;
    double number;
    const char *data; /* not zero-terminated; may point into the pickle's own bytes */
    size_t length;
    GPtrArray *items; /* may be NULL */
    const struct mv_pickled *maker, *arguments, *state;
} mv_pickled;

typedef struct mv_pickle {
    const mv_pickled *root;
    size_t size;       /* the bytes that it took up */
    GPtrArray *values; /* owns every value, in the order of the file */
    GStringChunk *names;
} mv_pickle;

/* Reads the pickle that `data` starts with, which must outlive it. Messages name no file. */
mv_status mv_pickle_read(const uint8_t *data, size_t size, mv_pickle **pickle, mv_error *error);
void mv_pickle_free(mv_pickle *pickle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_pickle, mv_pickle_free)

/* The queries below accept NULL and values of any kind, and then find nothing. */

size_t mv_pickled_count(const mv_pickled *value);
const mv_pickled *mv_pickled_item(const mv_pickled *value, size_t index);
/* Follows a dotted key through dicts. A value of None counts as absent. */
const mv_pickled *mv_pickled_find(const mv_pickled *value, const char *dotted);
/* Whether a text or a name is exactly `text`. */
bool mv_pickled_is(const mv_pickled *value, const char *text);
bool mv_pickled_is_made_by(const mv_pickled *value, const char *maker);
/* A whole number that is not negative. */
bool mv_pickled_size(const mv_pickled *value, size_t *size);

typedef struct mv_pickled_label {
    char text[256];
} mv_pickled_label;

/* A text or a name as printable ASCII, cut short if need be; for an object, its maker's name; for
 * any other value, its kind. */
mv_pickled_label mv_pickled_label_of(const mv_pickled *value);

/* Appends to an array of doubles a number, nested lists of them, or a NumPy array in C order.
 * False if it is anything else or holds more than a few thousand numbers. */
bool mv_pickled_numbers(const mv_pickled *value, GArray *numbers);

#endif
