#include "engine/mailbox.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "core/error.h"
#include "core/memory.h"

struct mailbox mailbox_open(void) {
    struct mailbox box = {.file = memfd_create("kbench", MFD_CLOEXEC)};
    if (box.file < 0 || fcntl(box.file, F_SETFL, O_APPEND) != 0)
        die_refused("to open a file");
    return box;
}

static size_t stored_size(size_t length) {
    return roundup(sizeof(struct message) + length + 1, _Alignof(struct message));
}

/* One write, so that messages from two workers cannot mix. */
void mailbox_send(const struct mailbox *box, size_t kind, size_t subject, const void *bytes,
                  size_t length) {
    AUTO_FREE struct message *message = allocate(1, stored_size(length));
    *message = (struct message){kind, subject, length};
    if (length)
        memcpy(message->bytes, bytes, length);
    if (write(box->file, message, stored_size(length)) != (ssize_t)stored_size(length))
        die_refused("memory");
}

void mailbox_send_text(const struct mailbox *box, size_t kind, size_t subject, const char *text) {
    mailbox_send(box, kind, subject, text, strlen(text));
}

const struct message *mailbox_next(struct mailbox *box, const struct message *previous) {
    if (!box->received) {
        box->size = (size_t)lseek(box->file, 0, SEEK_END);
        box->received = allocate(box->size, 1);
        if (pread(box->file, box->received, box->size, 0) != (ssize_t)box->size)
            die_refused("memory");
    }
    const char *next =
        previous ? (const char *)previous + stored_size(previous->length) : box->received;
    return next < box->received + box->size ? (const struct message *)next : NULL;
}

void mailbox_close(struct mailbox *box) {
    close(box->file);
    free(box->received);
}
