/* A bounded memory of genomes' outputs. A key only picks the slot: the genome itself is compared,
 * so a poor hasher costs hits and never changes a result. */
#ifndef MV_DEVICE_CACHE_H
#define MV_DEVICE_CACHE_H

#include <matevo/value.h>

typedef struct mv_cache mv_cache;

/* NULL if the config's `cache` section leaves no room for one entry. */
mv_cache *mv_cache_new(const mv_value *section, size_t controls, size_t outputs);
void mv_cache_free(mv_cache *cache);

bool mv_cache_find(const mv_cache *cache, uint64_t key, const double *genome, double *outputs);
void mv_cache_store(mv_cache *cache, uint64_t key, const double *genome, const double *outputs);

#endif
