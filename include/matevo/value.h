/* The read-only tree in which configs and plugin options arrive.
 *
 * By the time a plugin sees its options they have been checked against its table and defaults are
 * filled in, so the getters cannot fail. An option with no value reads as 0, false or NULL. So does
 * one that the table lacks or that has another type, but the host then warns. */
#ifndef MATEVO_VALUE_H
#define MATEVO_VALUE_H

#include <matevo/status.h>
#include <string.h>

MV_BEGIN_DECLS

typedef enum mv_value_type {
    MV_NULL,
    MV_BOOL,
    MV_INT,
    MV_REAL,
    MV_TEXT,
    MV_LIST,
    MV_MAP
} mv_value_type;

typedef struct mv_place {
    const char *file;
    uint32_t line, column; /* from 1; 0 where the source is no file, such as --set */
} mv_place;

/* Only the host makes these. */
typedef struct mv_value {
    mv_value_type type;
    const char *key;  /* its name, in a map */
    const char *text; /* any scalar as text */
    double real;      /* MV_REAL and MV_INT */
    int64_t integer;  /* MV_INT, and MV_BOOL as 0 or 1; a seed is cast to uint64_t */
    size_t count;     /* MV_LIST and MV_MAP */
    const struct mv_value *const *items;
    mv_place place, key_place;
    /* Optional, on any thread: hears of a mistake in reading this map, such as a mistyped key. */
    void (*misread)(const struct mv_value *map, const char *key, const char *mistake);
} mv_value;

/* The entry `key` of a map; NULL if it is absent or null, or if `map` is NULL. */
static inline const mv_value *mv_get(const mv_value *map, const char *key) {
    for (size_t i = 0; map && map->type == MV_MAP && i < map->count; i++) {
        if (strcmp(map->items[i]->key, key) == 0) {
            return map->items[i]->type == MV_NULL ? NULL : map->items[i];
        }
    }
    if (map && map->misread) {
        map->misread(map, key, "is not in its table");
    }
    return NULL;
}

static inline double mv_get_real(const mv_value *map, const char *key) {
    const mv_value *value = mv_get(map, key);
    if (value && map->misread && value->type != MV_REAL && value->type != MV_INT) {
        map->misread(map, key, "is no number");
    }
    return value ? value->real : 0.0;
}

static inline int64_t mv_get_int(const mv_value *map, const char *key) {
    const mv_value *value = mv_get(map, key);
    if (value && map->misread && value->type != MV_INT && value->type != MV_BOOL) {
        map->misread(map, key, "is no integer or bool");
    }
    return value ? value->integer : 0;
}

/* For an integer option whose range excludes negative numbers. */
static inline size_t mv_get_size(const mv_value *map, const char *key) {
    return (size_t)mv_get_int(map, key);
}

static inline bool mv_get_bool(const mv_value *map, const char *key) {
    return mv_get_int(map, key) != 0;
}

static inline const char *mv_get_text(const mv_value *map, const char *key) {
    const mv_value *value = mv_get(map, key);
    return value ? value->text : NULL;
}

static inline mv_place mv_place_of(const mv_value *value) {
    const mv_place nowhere = {NULL, 0, 0};
    return value ? value->place : nowhere;
}

static inline void mv_error_locate(mv_error *error, mv_place place) {
    if (place.line > 0) {
        mv_error_set(error, "%s:%u:%u: %s", place.file, (unsigned)place.line,
                     (unsigned)place.column, error->message);
    } else if (place.file) {
        mv_error_set(error, "%s: %s", place.file, error->message);
    }
}

/* Yields MV_BAD_INPUT, with a message that starts with the file, line and column of `value`,
 * unless that is NULL. */
#define mv_fail_at(error, value, ...)                                                              \
    (mv_error_set((error), __VA_ARGS__), mv_error_locate((error), mv_place_of(value)), MV_BAD_INPUT)

MV_END_DECLS

#endif
