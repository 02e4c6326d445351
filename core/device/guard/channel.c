#include "core/device/guard/channel.h"

#include <errno.h>
#include <sys/socket.h>

typedef struct header {
    uint32_t type, code, size;
} header;

void mv_message_queue(GByteArray *queue, mv_message_type type, uint32_t code, const void *data,
                      size_t size) {
    const header head = {type, code, (uint32_t)size};
    g_byte_array_append(queue, (const uint8_t *)&head, sizeof head);
    g_byte_array_append(queue, data, head.size);
}

bool mv_message_flush(int channel, GByteArray *queue, bool wait) {
    while (queue->len > 0) {
        const ssize_t sent =
            send(channel, queue->data, queue->len, MSG_NOSIGNAL | (wait ? 0 : MSG_DONTWAIT));
        if (sent > 0) {
            g_byte_array_remove_range(queue, 0, (guint)sent);
        } else if (errno != EINTR) {
            return errno == EAGAIN;
        }
    }
    return true;
}

bool mv_message_send(int channel, mv_message_type type, uint32_t code, const void *data,
                     size_t size) {
    g_autoptr(GByteArray) queue = g_byte_array_new();
    mv_message_queue(queue, type, code, data, size);
    return mv_message_flush(channel, queue, true);
}

bool mv_message_send_text(int channel, mv_message_type type, uint32_t code, const char *text) {
    return mv_message_send(channel, type, code, text, strlen(text));
}

static bool receive_all(int channel, uint8_t *data, size_t size, bool (*idle)(void *),
                        void *context) {
    while (size > 0) {
        const ssize_t done = recv(channel, data, size, 0);
        if (done > 0) {
            data += done;
            size -= (size_t)done;
        } else if (done == 0 || (errno == EAGAIN ? idle && !idle(context) : errno != EINTR)) {
            return false;
        }
    }
    return true;
}

bool mv_message_await(int channel, mv_message *message, bool (*idle)(void *context),
                      void *context) {
    mv_message_clear(message);
    header head;
    if (!receive_all(channel, (uint8_t *)&head, sizeof head, idle, context)) {
        return false;
    }
    *message = (mv_message){head.type, head.code, head.size, g_malloc0((size_t)head.size + 1)};
    return receive_all(channel, message->data, message->size, idle, context);
}

bool mv_message_receive(int channel, mv_message *message) {
    return mv_message_await(channel, message, NULL, NULL);
}

void mv_message_clear(mv_message *message) {
    g_clear_pointer(&message->data, g_free);
}
