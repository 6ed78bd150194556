/* Messages of any size and number, from workers to their parent. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What the two numbers mean is up to the sender. */
struct message {
    size_t kind, subject, length;
    _Alignas(16) char bytes[]; /* followed by a NUL */
};

/* Open it before the workers start. */
struct mailbox {
    int file;
    char *received;
    size_t size;
};

struct mailbox mailbox_open(void);
void mailbox_send(const struct mailbox *box, size_t kind, size_t subject, const void *bytes,
                  size_t length);
void mailbox_send_text(const struct mailbox *box, size_t kind, size_t subject, const char *text);

/* Once the workers are done: the message after `previous`, or the first if that is NULL. */
const struct message *mailbox_next(struct mailbox *box, const struct message *previous);

void mailbox_close(struct mailbox *box);

#define EACH_MESSAGE(message, box)                                                                 \
    for (const struct message *message = NULL; (message = mailbox_next(box, message));)
