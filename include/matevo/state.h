/* Saved state. One function both saves and loads, by naming each field in a fixed order. */
#ifndef MATEVO_STATE_H
#define MATEVO_STATE_H

#include <matevo/plugin.h>

MV_BEGIN_DECLS

typedef struct mv_state {
    bool loading;
    bool failed;      /* set once a load runs out of bytes or meets nonsense; stays set */
    size_t remaining; /* loading: the bytes left, to bound a count before allocating for it */
    /* Saving reads `size` bytes at `data`; loading writes them, or nothing once failed. */
    void (*bytes)(struct mv_state *state, void *data, size_t size);
} mv_state;

#define MV_STATE_FIELD(state, field) (state)->bytes((state), &(field), sizeof(field))
#define MV_STATE_ARRAY(state, items, count)                                                        \
    (state)->bytes((state), (items), (count) * sizeof *(items))

/* Start with this. Returns the version of the layout that follows, so that a later release can
 * still read an older one; a version newer than `current` fails the load. */
static inline uint32_t mv_state_version(mv_state *state, uint32_t current) {
    uint32_t version = current;
    MV_STATE_FIELD(state, version);
    state->failed = state->failed || version > current;
    return version;
}

/* For optimizers. Called after `create` or `tell`, never between `ask` and `tell`; a load goes
 * into a new instance with the same setup. Without it, `resume` replays the search from its start.
 */
#define MV_STATE_EXTENSION "state/1"

typedef struct mv_state_extension {
    void (*transfer)(void *self, mv_state *state);
} mv_state_extension;

MV_END_DECLS

#endif
