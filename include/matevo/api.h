/* The release number, and the rules that hold in every header unless it says otherwise.
 *
 * Ownership. A pointer argument is borrowed for the call, and is not NULL. What a call hands back
 * belongs to the object that it came from. What a `new`, `open`, `load` or `parse` makes goes to
 * the `free` or `close` beside it, which accepts NULL. After a failure there is nothing to release.
 *
 * Threads. A runtime and all that is made with it are used by one thread at a time. Runtimes share
 * nothing. The library aborts if a small allocation fails.
 *
 * Growth. A struct that starts with `size` only grows at its end, and 0 in a new member means what
 * held before. Whoever makes or copies one sets `size` to its own `sizeof`; whoever is lent one
 * checks a member that a later release added with MV_HAS, and never assigns the whole. Other
 * structs never change. Enums gain values at their end: refuse one that you do not know. */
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

/* Whether whoever made a struct knew of a member: MV_HAS(mv_batch, batch, first_evaluation). */
#define MV_HAS(type, pointer, member) ((pointer)->size > offsetof(type, member))

#endif
