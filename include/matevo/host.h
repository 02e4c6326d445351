/* The services that the core lends to a plugin. The table outlives every instance. */
#ifndef MATEVO_HOST_H
#define MATEVO_HOST_H

#include <matevo/option.h>
#include <matevo/random.h>
#include <matevo/value.h>

MV_BEGIN_DECLS

typedef enum mv_level { MV_NOTE, MV_WARNING } mv_level;

struct mv_instance;
struct mv_setup;

typedef struct mv_host {
    size_t size; /* later releases add members at the end */
    void *context;
    /* Any thread. */
    void (*log)(void *context, mv_level level, const char *text);
    mv_random_function *random_bits; /* any thread */
    /* Makes an instance from the value of an MV_OPTION_PLUGIN option. The host fills in the
     * `host` and `options` of `setup`; passing on your own setup is fine. Close it in
     * `destroy`. */
    mv_status (*open)(void *context, mv_kind kind, const mv_value *choice,
                      const struct mv_setup *setup, struct mv_instance **instance, mv_error *error);
    void (*close)(struct mv_instance *instance); /* accepts NULL */
    /* Any thread. A call that may take long can poll this and return MV_STOPPED. */
    bool (*stop_requested)(void *context);
} mv_host;

MV_PRINTF(3, 4)
static inline void mv_log(const mv_host *host, mv_level level, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    host->log(host->context, level, text);
}

/* Streams with different purposes are independent. */
static inline mv_random mv_random_stream(const mv_host *host, uint64_t seed, const char *purpose) {
    mv_random stream = {host->random_bits, seed, UINT64_C(0xcbf29ce484222325), 0};
    for (; *purpose; purpose++) { /* FNV-1a */
        stream.purpose = (stream.purpose ^ (unsigned char)*purpose) * UINT64_C(0x100000001b3);
    }
    return stream;
}

MV_END_DECLS

#endif
