/* Transports: how the processes of a team reach each other. The core has the one for a single
 * process; a backend that spans processes offers another. Programs use team.h and array.h.
 *
 * A slot is collective unless it says otherwise. A failure that only some ranks see, other than a
 * file's, leaves them out of step: no later call may then wait for another rank. */
#ifndef MATEVO_TRANSPORT_H
#define MATEVO_TRANSPORT_H

#include <matevo/view.h>

MV_BEGIN_DECLS

#define MV_TRANSPORT_EXTENSION "transport/1"

/* The most that one move, broadcast, read or write carries. The core divides anything larger. */
#define MV_MAX_MESSAGE_BYTES ((size_t)4 << 20)

/* A box of elements, got from a rank's part of a window or put there. */
typedef struct mv_move {
    bool put;
    size_t rank;
    size_t offset, strides[MV_MAX_AXES]; /* over there, in bytes */
    size_t element_size;
    mv_view local; /* gives the shape */
} mv_move;

typedef struct mv_group_info {
    size_t rank, size;
    void *node; /* the group of the ranks that share memory with this one; lasts as long */
} mv_group_info;

typedef struct mv_transport_extension {
    /* The group of all processes. */
    mv_status (*open)(void **group, mv_error *error);
    /* As mv_team_split. */
    mv_status (*split)(void *group, uint16_t colour, size_t max_node_size, void **part,
                       mv_error *error);
    void (*close)(void *group);
    mv_group_info (*describe)(void *group); /* not collective */

    mv_status (*barrier)(void *group, mv_error *error);
    mv_status (*broadcast)(void *group, size_t root, void *data, size_t size, mv_error *error);
    /* Gives every rank the `size` bytes of each, in their order. */
    mv_status (*gather)(void *group, const void *mine, size_t size, void *all, mv_error *error);

    /* Each rank adds `size` bytes of zeros, or none. A lack of memory fails on every rank. */
    mv_status (*window_open)(void *group, size_t size, void **window, mv_error *error);
    void (*window_close)(void *window);
    /* Not collective. A rank's part, if it is on this node; else NULL. */
    void *(*window_address)(void *window, size_t rank);
    /* Completes all moves, and shows every rank what any has written. Moves that follow wait for
     * the next fence if `more`; otherwise each call locks, moves and unlocks by itself. */
    mv_status (*fence)(void *window, bool more, mv_error *error);
    /* Not collective; only for ranks without an address. */
    mv_status (*move)(void *window, const mv_move *moves, size_t count, mv_error *error);

    /* None of these four is collective. Opens a file that exists. */
    mv_status (*file_open)(const char *path, bool writing, void **file, mv_error *error);
    void (*file_close)(void *file);
    /* Writes or reads exactly `size` bytes. */
    mv_status (*file_move)(void *file, bool put, uint64_t offset, void *data, size_t size,
                           mv_error *error);
    /* Makes this rank's writes durable. */
    mv_status (*file_sync)(void *file, mv_error *error);
} mv_transport_extension;

MV_END_DECLS

#endif
