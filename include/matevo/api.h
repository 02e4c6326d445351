/* Linkage macros and the release number. */
#ifndef MATEVO_API_H
#define MATEVO_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MV_VERSION "0.1.0"

#ifdef __cplusplus
#define MV_BEGIN_DECLS extern "C" {
#define MV_END_DECLS }
#else
#define MV_BEGIN_DECLS
#define MV_END_DECLS
#endif

/* Functions marked MV_API live in libmatevo. Plugins call none of them: all that a plugin needs is
 * inline or arrives in mv_host. */
#define MV_API __attribute__((visibility("default")))
#define MV_PRINTF(text, first) __attribute__((format(printf, text, first)))

#endif
