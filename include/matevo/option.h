/* Option tables: one declaration drives validation, `matevo plugins`, the reference and the
 * JSON Schema. A table is an array that ends with {0}. */
#ifndef MATEVO_OPTION_H
#define MATEVO_OPTION_H

#include <matevo/api.h>

MV_BEGIN_DECLS

typedef enum mv_kind {
    MV_MODEL = 1,
    MV_BACKEND,
    MV_CRITERION,
    MV_OPTIMIZER,
    MV_HASHER,
    MV_LOOP
} mv_kind;

typedef enum mv_option_type {
    MV_OPTION_BOOL = 1,
    MV_OPTION_INT,
    MV_OPTION_REAL, /* finite */
    MV_OPTION_SEED, /* any 64 bits */
    MV_OPTION_TEXT,
    MV_OPTION_CHOICE,  /* one of `choices`, in any letter case; arrives as spelled there */
    MV_OPTION_FILE,    /* an input file; arrives absolute, and `resume` notices if it changed */
    MV_OPTION_PATH,    /* any other path; arrives absolute */
    MV_OPTION_RANGE,   /* [low, high] with low < high; arrives as a list of two reals */
    MV_OPTION_GROUP,   /* a mapping with the options `fields` */
    MV_OPTION_VARIANT, /* a mapping whose `kind` names one of the groups in `fields` */
    MV_OPTION_PLUGIN   /* a plugin of `kind` with its options; open it with mv_host.open */
} mv_option_type;

#define MV_RANGE_MAY_BE_PINNED "pinned"

typedef struct mv_option {
    const char *name;
    mv_option_type type;
    const char *help;
    const char *unit;
    const char *fallback; /* the default, as YAML; NULL leaves the option without a value */
    /* Inclusive. Give both, with INFINITY or -INFINITY for an open end: if both are 0 there is no
     * limit, and a `max` of 0 counts only above a negative `min`. */
    double min, max;
    bool above_min; /* `min` itself is refused */
    bool required;
    bool resumable;     /* does not define the experiment, so `resume` may change it */
    uint8_t list_depth; /* 1: a list of such values, 2: a list of lists; one value alone is
                           taken as a list of one */
    /* "first|second|third"; of a variant, the key that stands for `kind`. A whole number may be one
     * of these words instead, which arrives as text; a range with MV_RANGE_MAY_BE_PINNED may have
     * equal ends. */
    const char *choices;
    const struct mv_option *fields; /* of a group or a variant */
    mv_kind kind;                   /* of a plugin */
    const char *fallback_key;       /* a dotted key of the experiment whose value is the default */
    const void *reserved[2]; /* zero; a table's entries cannot grow, so later members go here */
} mv_option;

MV_END_DECLS

#endif
