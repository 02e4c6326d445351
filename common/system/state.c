#include "common/system/state.h"

typedef struct memory_state {
    mv_state state;
    GString *saved;
    const uint8_t *next;
} memory_state;

static void save_bytes(mv_state *state, void *data, size_t size) {
    if (size > 0) {
        g_string_append_len(((memory_state *)state)->saved, data, (gssize)size);
    }
}

static void load_bytes(mv_state *state, void *data, size_t size) {
    memory_state *memory = (memory_state *)state;
    state->failed = state->failed || size > state->remaining;
    if (!state->failed && size > 0) {
        memcpy(data, memory->next, size);
        memory->next += size;
        state->remaining -= size;
    }
}

GBytes *mv_state_save(mv_transfer_function *transfer, void *owner) {
    memory_state memory = {.state = {.bytes = save_bytes}, .saved = g_string_new(NULL)};
    transfer(owner, &memory.state);
    return g_string_free_to_bytes(memory.saved);
}

bool mv_state_load(GBytes *bytes, mv_transfer_function *transfer, void *owner) {
    memory_state memory = {.state = {.loading = true, .bytes = load_bytes}};
    memory.next = g_bytes_get_data(bytes, &memory.state.remaining);
    transfer(owner, &memory.state);
    return !memory.state.failed && memory.state.remaining == 0;
}

void mv_state_garray(mv_state *state, GArray *array) {
    const size_t element = g_array_get_element_size(array);
    uint64_t length = array->len;
    MV_STATE_FIELD(state, length);
    if (state->loading) {
        state->failed = state->failed || length > MIN(state->remaining / element, G_MAXUINT);
        g_array_set_size(array, state->failed ? 0 : (guint)length);
    }
    state->bytes(state, array->data, array->len * element);
}
