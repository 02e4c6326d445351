/* Counter-based random streams (Philox). A draw depends only on the seed, the purpose and the
 * position, so saving `position` saves the stream. Make one with mv_random_stream (host.h). */
#ifndef MATEVO_RANDOM_H
#define MATEVO_RANDOM_H

#include <matevo/api.h>
#include <math.h>

MV_BEGIN_DECLS

typedef uint64_t mv_random_function(uint64_t seed, uint64_t purpose, uint64_t position);

typedef struct mv_random {
    mv_random_function *bits;
    uint64_t seed, purpose, position;
} mv_random;

static inline uint64_t mv_random_bits(mv_random *stream) {
    return stream->bits(stream->seed, stream->purpose, stream->position++);
}

/* Uniform on [0, 1); takes one position. */
static inline double mv_random_uniform(mv_random *stream) {
    return (double)(mv_random_bits(stream) >> 11) / 9007199254740992.0;
}

/* Uniform on [low, high]; takes one position. */
static inline double mv_random_between(mv_random *stream, double low, double high) {
    const double value = low + (high - low) * mv_random_uniform(stream);
    return value > high ? high : value;
}

/* Uniform on 0 to count - 1, for a count of at least 1; takes one position. */
static inline size_t mv_random_below(mv_random *stream, size_t count) {
    return (size_t)(mv_random_bits(stream) % count);
}

/* Standard normal (Box-Muller); takes two positions. */
static inline double mv_random_normal(mv_random *stream) {
    const double radius = sqrt(-2.0 * log(1.0 - mv_random_uniform(stream)));
    return radius * cos(6.283185307179586 * mv_random_uniform(stream));
}

static inline void mv_random_shuffle(mv_random *stream, size_t *items, size_t count) {
    for (size_t i = count; i > 1; i--) {
        const size_t other = mv_random_below(stream, i), kept = items[i - 1];
        items[i - 1] = items[other];
        items[other] = kept;
    }
}

MV_END_DECLS

#endif
