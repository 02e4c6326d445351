#include "core/cli/conformance/fenced.h"

#include <glib.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { UNWRITTEN = 0xff, VALUE_SIZE = 8, STACK_SIZE = 8 << 20 };

/* A protected page, the pages that hold the array, and another protected page. */
typedef struct mapping {
    const char *name;
    char *start, *end;
    char *usable, *array_end;
} mapping;

/* A signal handler takes no context. */
static struct {
    GArray *mappings;
    char *fault;
    size_t fault_size;
} watched;

static void explain_fault(int number, siginfo_t *info, void *context) {
    (void)context;
    const char *address = info->si_addr;
    for (guint i = 0; i < watched.mappings->len; i++) {
        const mapping *entry = &g_array_index(watched.mappings, mapping, i);
        if (address >= entry->start && address < entry->end) {
            const char *deed = address < entry->usable       ? "it reached before the start of `"
                               : address >= entry->array_end ? "it reached past the end of `"
                                                             : "it wrote to the read-only `";
            g_strlcpy(watched.fault, deed, watched.fault_size);
            g_strlcat(watched.fault, entry->name, watched.fault_size);
            g_strlcat(watched.fault, "`", watched.fault_size);
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

void mv_fenced_watch(char *fault, size_t size) {
    watched.mappings = g_array_new(FALSE, FALSE, sizeof(mapping));
    watched.fault = fault;
    watched.fault_size = size;
    const struct sigaction action = {.sa_sigaction = explain_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
}

void mv_fenced_free_all(void) {
    for (guint i = 0; i < watched.mappings->len; i++) {
        const mapping *entry = &g_array_index(watched.mappings, mapping, i);
        munmap(entry->start, (size_t)(entry->end - entry->start));
    }
    g_array_set_size(watched.mappings, 0);
}

static mapping map_array(const char *name, size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t usable = (bytes + page - 1) / page * page, total = usable + 2 * page;
    char *start = mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + page, usable, PROT_READ | PROT_WRITE) != 0) {
        g_snprintf(watched.fault, watched.fault_size, "no memory for %zu bytes of `%s`", bytes,
                   name);
        abort();
    }
    const mapping entry = {name, start, start + total, start + page, start + page + usable};
    g_array_append_val(watched.mappings, entry);
    return entry;
}

void *mv_fenced_new(const char *name, size_t bytes) {
    return memset(map_array(name, bytes).array_end - bytes, UNWRITTEN, bytes);
}

const void *mv_fenced_seal(const char *name, const void *data, size_t bytes) {
    const mapping entry = map_array(name, bytes);
    const void *copy = memcpy(entry.array_end - bytes, data, bytes);
    mprotect(entry.usable, (size_t)(entry.array_end - entry.usable), PROT_READ);
    return copy;
}

mv_status mv_fenced_check_lasts(const char *name, const void *array, mv_error *error) {
    const intptr_t distance = (intptr_t)__builtin_frame_address(0) - (intptr_t)array;
    if (distance > -STACK_SIZE && distance < STACK_SIZE) {
        return mv_fail(error, MV_FAILED,
                       "`%s` points to a local variable, which is gone once the slot returns; keep "
                       "it in `self`",
                       name);
    }
    return MV_OK;
}

mv_status mv_fenced_check_written(const char *name, const void *array, size_t count,
                                  mv_error *error) {
    uint8_t unwritten[VALUE_SIZE];
    memset(unwritten, UNWRITTEN, sizeof unwritten);
    for (size_t i = 0; i < count; i++) {
        if (memcmp((const uint8_t *)array + i * VALUE_SIZE, unwritten, VALUE_SIZE) == 0) {
            return mv_fail(error, MV_FAILED,
                           "%s[%zu] of %zu was never set; the array does not arrive zeroed", name,
                           i, count);
        }
    }
    return MV_OK;
}
