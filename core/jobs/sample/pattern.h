/* The voltages that `matevo sample` visits. A point depends only on its index and the seed. */
#ifndef MV_SAMPLE_PATTERN_H
#define MV_SAMPLE_PATTERN_H

#include <glib.h>
#include <jansson.h>
#include <matevo/model.h>

typedef struct mv_pattern mv_pattern;

/* `options` is the config's `sample` section. It and `info` must outlive the pattern. */
mv_status mv_pattern_new(const mv_host *host, const mv_value *options, uint64_t seed,
                         const mv_device_info *info, double resolution, mv_pattern **pattern,
                         mv_error *error);
void mv_pattern_free(mv_pattern *pattern); /* accepts NULL */

uint64_t mv_pattern_length(const mv_pattern *pattern);

/* Both write one voltage an electrode, inside its range. */
void mv_pattern_point(const mv_pattern *pattern, uint64_t index, double *volts);
/* Point `index` of a reference batch of `count`, which stays where the pattern itself goes. */
void mv_pattern_reference(const mv_pattern *pattern, size_t index, size_t count, double *volts);

/* Adds to a result what is needed to tell the samples apart. */
void mv_pattern_describe(const mv_pattern *pattern, json_t *result);

#endif
