#include "core/device/guard/channel.h"

#include <errno.h>
#include <sys/socket.h>

typedef struct header {
    uint32_t type, code, size;
} header;

static bool transfer_all(int channel, bool sending, uint8_t *data, size_t size) {
    while (size > 0) {
        const ssize_t done =
            sending ? send(channel, data, size, MSG_NOSIGNAL) : recv(channel, data, size, 0);
        if (done > 0) {
            data += done;
            size -= (size_t)done;
        } else if (done == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool mv_message_send(int channel, mv_message_type type, uint32_t code, const void *data,
                     size_t size) {
    const header head = {type, code, (uint32_t)size};
    g_autofree uint8_t *bytes = g_malloc(sizeof head + size);
    memcpy(bytes, &head, sizeof head);
    memcpy(bytes + sizeof head, data, size);
    return transfer_all(channel, true, bytes, sizeof head + size);
}

bool mv_message_send_text(int channel, mv_message_type type, uint32_t code, const char *text) {
    return mv_message_send(channel, type, code, text, strlen(text));
}

bool mv_message_receive(int channel, mv_message *message) {
    mv_message_clear(message);
    header head;
    if (!transfer_all(channel, false, (uint8_t *)&head, sizeof head)) {
        return false;
    }
    *message = (mv_message){head.type, head.code, head.size, g_malloc0((size_t)head.size + 1)};
    return transfer_all(channel, false, message->data, message->size);
}

void mv_message_clear(mv_message *message) {
    g_clear_pointer(&message->data, g_free);
}
