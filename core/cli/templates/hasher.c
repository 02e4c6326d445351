/* A matevo hasher: FNV-1a over the bytes of each row. */
#include <matevo/hasher.h>

static const uint64_t fnv_start = 0xcbf29ce484222325, fnv_prime = 0x100000001b3;

static const mv_option options[] = {
    {.name = "salt", .type = MV_OPTION_SEED, .fallback = "0", .help = "Changes every key"}, {0}};

/* Writes one key a row, from that row and the options alone. `self` holds the options, checked and
 * with defaults filled in. */
static mv_status hash(void *self, const mv_rows *rows, uint64_t *keys, mv_error *error) {
    (void)error; /* to refuse rows: return mv_fail(error, MV_BAD_INPUT, "why"); */
    const uint64_t salt = (uint64_t)mv_get_int(self, "salt");
    const size_t row_size = rows->length * mv_element_size(rows->element);
    const uint8_t *bytes = rows->data;
    for (size_t row = 0; row < rows->count; row++) {
        keys[row] = fnv_start ^ salt;
        for (size_t i = 0; i < row_size; i++) {
            keys[row] = (keys[row] ^ bytes[row * row_size + i]) * fnv_prime;
        }
    }
    return MV_OK;
}

static const mv_hasher_ops ops = {.size = sizeof ops, .hash = hash};

MV_PLUGIN(.kind = MV_HASHER, .name = "@NAME@", .help = "FNV-1a of a row's bytes",
          .options = options, .ops = &ops);
