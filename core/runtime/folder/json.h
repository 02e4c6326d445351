/* The JSON files of a run folder, and the values in them. */
#ifndef MV_FOLDER_JSON_H
#define MV_FOLDER_JSON_H

#include <glib.h>
#include <jansson.h>
#include <matevo/model.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* `format` is the newest version that this release reads. */
mv_status mv_json_read(const char *path, int64_t format, json_t **json, mv_error *error);
mv_status mv_json_write(const char *path, const json_t *json, mv_error *error);

/* JSON has no NaN: a value that is not finite becomes null. */
json_t *mv_json_real(double value);
json_t *mv_json_reals(const double *values, size_t count);
/* JSON holds only UTF-8: any other bytes become the replacement character. */
json_t *mv_json_text(const char *text);
json_t *mv_json_sizes(const size_t *sizes, size_t count);
json_t *mv_json_ranges(const mv_range *ranges, size_t count);

/* `dotted` is a key such as "best.gap". What is absent or null reads as NULL, NaN or "". */
const json_t *mv_json_at(const json_t *object, const char *dotted);
double mv_real_at(const json_t *object, const char *dotted);
const char *mv_text_at(const json_t *object, const char *dotted);
/* 0 unless it is a count. */
size_t mv_size_at(const json_t *object, const char *dotted);
size_t mv_size_in(const json_t *array, size_t index);
double mv_real_in(const json_t *array, size_t index);
/* From an array of [low, high]. */
mv_range mv_range_in(const json_t *array, size_t index);

#endif
