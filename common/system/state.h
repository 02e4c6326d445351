/* mv_state over bytes in memory. */
#ifndef MV_COMMON_SYSTEM_STATE_H
#define MV_COMMON_SYSTEM_STATE_H

#include <glib.h>
#include <matevo/state.h>

typedef void mv_transfer_function(void *owner, mv_state *state);

GBytes *mv_state_save(mv_transfer_function *transfer, void *owner);
/* False unless the transfer succeeds and takes exactly these bytes. */
bool mv_state_load(GBytes *bytes, mv_transfer_function *transfer, void *owner);

/* Transfers an array's length and elements. */
void mv_state_garray(mv_state *state, GArray *array);

#endif
