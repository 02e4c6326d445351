/* The messages between a runner and its guard's process, over a pair of sockets. The guard parks
 * as soon as the runner's end stops sending, whether it was shut down or its owner has died. */
#ifndef MV_GUARD_CHANNEL_H
#define MV_GUARD_CHANNEL_H

#include <glib.h>
#include <matevo/api.h>

/* The guard's end. Its one argument is MV_VERSION. */
#define MV_GUARD_DESCRIPTOR 3

#define MV_NOT_PARKED "COULD NOT PARK: the outputs may still be live: "

typedef enum mv_message_type {
    /* From the runner: the first three once, then requests, each when the last is done. */
    MV_MESSAGE_LIMITS,  /* an mv_limits; the code is an mv_guard_role */
    MV_MESSAGE_BACKEND, /* its YAML */
    MV_MESSAGE_FOLDER,  /* the job's; empty if there is none */
    MV_MESSAGE_POINTS,  /* an mv_points_request */
    MV_MESSAGE_PAUSE,   /* park until the next points; the guard returns it when that is done */
    /* From the guard. */
    MV_MESSAGE_READINGS, /* the currents of one plateau */
    MV_MESSAGE_LOG,      /* text; the code is an mv_level */
    MV_MESSAGE_FAILURE,  /* text; the code is an mv_status. Parking has begun. */
    MV_MESSAGE_END       /* the code is an mv_parking; text if that failed */
} mv_message_type;

typedef enum mv_parking { MV_PARKING_NEEDLESS, MV_PARKING_DONE, MV_PARKING_FAILED } mv_parking;

typedef struct mv_message {
    uint32_t type, code;
    size_t size;
    void *data; /* followed by a zero byte */
} mv_message;

/* All are false once the other end has gone. */
bool mv_message_send(int channel, mv_message_type type, uint32_t code, const void *data,
                     size_t size);
bool mv_message_send_text(int channel, mv_message_type type, uint32_t code, const char *text);
/* Replaces the contents of `message`, which starts as {0}. */
bool mv_message_receive(int channel, mv_message *message);

/* The same, calling `idle` each time that the socket's SO_RCVTIMEO passes, until that gives false.
 */
bool mv_message_await(int channel, mv_message *message, bool (*idle)(void *context), void *context);

/* The guard must never wait for a runner that does not listen, so its messages go by a queue. */
void mv_message_queue(GByteArray *queue, mv_message_type type, uint32_t code, const void *data,
                      size_t size);
/* Sends all of the queue, or without `wait` as much as there is room for. */
bool mv_message_flush(int channel, GByteArray *queue, bool wait);

void mv_message_clear(mv_message *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mv_message, mv_message_clear)

#endif
