#include "call/paging.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "call/arena.h"
#include "core/error.h"
#include "core/memory.h"

enum {
    FIRST_RESIDENT = 3, /* so few stay in the cache; a kernel that comes back gets more */
    MOST_RESIDENT = 40,
    MOST_KEPT = 200, /* of windows that fit no image, and so cannot be taken away */
    SLOT_BITS = 39,
    SHORTEST_IMAGE = 1 << 14
};

/* An output may pass through other states, as when a kernel copies and then works in place. */
enum { IMAGE_INITIAL, IMAGE_ANSWER, IMAGES = 8, NO_IMAGE = IMAGES };

/* Just above AddressSanitizer's shadow memory. The slot after the last holds the spare windows. */
#define FIRST_SLOT ((uintptr_t)0x110000000000)

struct window_state {
    unsigned char image; /* what it holds, as of when it was last taken away */
    bool resident, seen;
};

struct paged {
    struct paged_operand of;
    char *start, *low, *high;
    int64_t window_count;
    struct window_state *windows;

    char *images; /* each is the first `period` bytes from `low` */
    int64_t period;
    int image_count;

    int64_t queue[MOST_RESIDENT]; /* of resident windows, the oldest first */
    int queued, allowed, kept;
};

static struct paged *slots[PAGED_SLOTS];
static atomic_flag lock;

/* Each open operand has a claim on enough windows, so that mending a fault cannot fail. */
static int made, claimed, spare;

static char *slot_address(int slot) {
    return (char *)(FIRST_SLOT + ((uintptr_t)slot << SLOT_BITS));
}

static char *spare_address(int index) {
    return slot_address(PAGED_SLOTS) + (ptrdiff_t)index * WINDOW_BYTES;
}

static bool claim_window(void) {
    if (claimed == made) {
        if (!map_remote(spare_address(spare), WINDOW_BYTES, PROT_READ | PROT_WRITE))
            return false;
        madvise(spare_address(spare++), WINDOW_BYTES, MADV_HUGEPAGE);
        made++;
    }
    claimed++;
    return true;
}

static void move_window(char *from, char *to) {
    (void)mremap(from, WINDOW_BYTES, WINDOW_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, to);
}

static bool is_writable(const struct paged *paged) {
    return paged->of.answer.dtype;
}

static char *address_of(const struct paged *paged, int64_t index) {
    return paged->start + index * WINDOW_BYTES;
}

/* The operand's own bytes in a window: from `from` to `to`, and `offset` past its lowest. */
struct stretch {
    int64_t from, to, offset;
};

static struct stretch stretch_in(const struct paged *paged, int64_t index) {
    int64_t low = paged->low - address_of(paged, index),
            high = paged->high - address_of(paged, index);
    int64_t from = MIN(MAX(low, 0), WINDOW_BYTES);
    return (struct stretch){from, MAX(MIN(high, WINDOW_BYTES), from), from - low};
}

/* Fills the bytes with what window `index` holds under an image, or tells whether they do. */
static bool apply_image(const struct paged *paged, int64_t index, int image, char *bytes,
                        bool compare) {
    struct stretch it = stretch_in(paged, index);
    unsigned char filler = paged->of.filler;
    if (!compare) {
        memset(bytes, filler, (size_t)it.from);
        memset(bytes + it.to, filler, (size_t)(WINDOW_BYTES - it.to));
    } else if (first_other_byte(bytes, bytes + it.from, filler) ||
               first_other_byte(bytes + it.to, bytes + WINDOW_BYTES, filler)) {
        return false;
    }
    for (int64_t at = it.from, phase = it.offset % paged->period; at < it.to; phase = 0) {
        size_t length = (size_t)MIN(it.to - at, paged->period - phase);
        const char *source = paged->images + image * paged->period + phase;
        if (!compare)
            memcpy(bytes + at, source, length);
        else if (memcmp(bytes + at, source, length) != 0)
            return false;
        at += (int64_t)length;
    }
    return true;
}

/* The elements with a byte in a window; `*first` is the index of the first. */
static struct view elements_in(const struct paged *paged, int64_t index, int64_t *first) {
    struct view view = paged->of.view;
    struct stretch it = stretch_in(paged, index);
    int64_t step = labs(view.step);
    int64_t lowest = it.offset / step;
    int64_t highest = MIN((it.offset + it.to - it.from - 1) / step, view.length - 1);
    *first = view.step > 0 ? lowest : view.length - 1 - highest;
    return view_slice(view, *first, it.from < it.to ? highest - lowest + 1 : 0);
}

/* Elements may straddle the window's edges, so each of those two is amended apart. */
static void amend_window(const struct paged *paged, int64_t index, char *bytes) {
    int64_t first, size = paged->of.view.dtype->size;
    struct view all = elements_in(paged, index, &first);
    ptrdiff_t shift = bytes - address_of(paged, index);
    for (int64_t i = 0; i < all.length; i += MAX(all.length - 1, 1)) {
        char item[16] = {0};
        int64_t at = all.at + i * all.step - address_of(paged, index);
        int64_t from = MAX(-at, 0), length = MIN(size, WINDOW_BYTES - at) - from;
        if (length <= 0)
            continue;
        memcpy(item + from, bytes + at + from, (size_t)length);
        paged->of.amend(paged->of.context, paged->of.operand,
                        (struct view){item, size, 1, all.dtype}, first + i);
        memcpy(bytes + at + from, item + from, (size_t)length);
    }
    all.at += shift;
    if (all.length > 2)
        paged->of.amend(paged->of.context, paged->of.operand, view_slice(all, 1, all.length - 2),
                        first + 1);
}

static int recognise(struct paged *paged, int64_t index, char *bytes) {
    for (int turn = 1; turn <= paged->image_count; turn++) /* the answer first */
        if (apply_image(paged, index, turn % paged->image_count, bytes, true))
            return turn % paged->image_count;
    struct stretch it = stretch_in(paged, index);
    if (paged->image_count == IMAGES || it.to - it.from < WINDOW_BYTES)
        return NO_IMAGE;
    char *image = paged->images + paged->image_count * paged->period;
    int64_t phase = it.offset % paged->period;
    memcpy(image + phase, bytes, (size_t)(paged->period - phase));
    memcpy(image, bytes + paged->period - phase, (size_t)phase);
    return apply_image(paged, index, paged->image_count, bytes, true) ? paged->image_count++
                                                                      : NO_IMAGE;
}

/* It moves away first, so that another thread of the kernel cannot write to it meanwhile. */
static char *take_away(struct paged *paged, int64_t index) {
    char *bytes = spare_address(spare++);
    move_window(address_of(paged, index), bytes);
    if (!is_writable(paged))
        mprotect(bytes, WINDOW_BYTES, PROT_READ | PROT_WRITE);
    paged->windows[index].resident = false;
    return bytes;
}

/* Once too many are kept, those are evidence enough, and later ones count as the answer. */
static void evict_oldest(struct paged *paged) {
    int64_t index = paged->queue[0];
    struct window_state *window = &paged->windows[index];
    memmove(paged->queue, paged->queue + 1, (size_t)--paged->queued * sizeof *paged->queue);
    char *bytes = take_away(paged, index);
    if (!is_writable(paged) || (window->image = recognise(paged, index, bytes)) != NO_IMAGE)
        return;
    move_window(spare_address(--spare), address_of(paged, index));
    window->resident = true;
    if (paged->kept < MOST_KEPT && claim_window()) {
        paged->kept++;
        return;
    }
    take_away(paged, index);
    window->image = IMAGE_ANSWER;
}

static void bring_in(struct paged *paged, int64_t index) {
    struct window_state *window = &paged->windows[index];
    if (window->seen && paged->allowed < MOST_RESIDENT && claim_window())
        paged->allowed++;
    if (paged->queued == paged->allowed)
        evict_oldest(paged);
    char *bytes = spare_address(--spare);
    apply_image(paged, index, window->image, bytes, false);
    if (paged->of.amend)
        amend_window(paged, index, bytes);
    if (!is_writable(paged))
        mprotect(bytes, WINDOW_BYTES, PROT_READ);
    move_window(bytes, address_of(paged, index));
    window->resident = window->seen = true;
    paged->queue[paged->queued++] = index;
}

/* A fault in a resident window is either a write to an input, which comes again, or one that
 * another thread has just mended. */
bool paged_mend(uintptr_t address) {
    static _Thread_local uintptr_t last_in_vain;
    uintptr_t slot = (address - FIRST_SLOT) >> SLOT_BITS;
    struct paged *paged = slot < PAGED_SLOTS ? slots[slot] : NULL;
    uintptr_t index = paged ? (address - (uintptr_t)paged->start) / WINDOW_BYTES : 0;
    if (!paged || index >= (uintptr_t)paged->window_count)
        return false;
    while (atomic_flag_test_and_set(&lock))
        sched_yield();
    bool in_vain = paged->windows[index].resident;
    if (!in_vain)
        bring_in(paged, (int64_t)index);
    atomic_flag_clear(&lock);
    bool again = in_vain && address == last_in_vain;
    last_in_vain = in_vain ? address : 0;
    return !again;
}

static void draw_image(struct paged *paged, int image, struct view tile, bool invert) {
    struct view view = paged->of.view;
    char *bytes = paged->images + image * paged->period;
    int64_t step = labs(view.step);
    memset(bytes, paged->of.filler, (size_t)paged->period);
    int64_t count = MIN(paged->period / step, view.length);
    struct view drawn = {bytes + (view.step < 0 ? (count - 1) * step : 0), view.step, count,
                         view.dtype};
    int64_t phase = view.step < 0 ? (view.length - count) % tile.length : 0;
    struct view head = view_slice(drawn, 0, tile.length - phase);
    view_tile(head, view_slice(tile, phase, head.length), invert);
    view_tile(view_slice(drawn, head.length, count), tile, invert);
}

struct paged *paged_open(struct paged_operand *operand) {
    struct view *view = &operand->view;
    int64_t reach = (view->length - 1) * labs(view->step), bytes = reach + view->dtype->size;
    int64_t size = roundup(operand->gap + bytes + 1, WINDOW_BYTES);
    if (size >> (SLOT_BITS - 1)) {
        set_failure("an operand is past the limit of 256 GiB");
        return NULL;
    }
    struct paged *paged = slots[operand->slot] = allocate(1, sizeof *paged);
    paged->start = slot_address(operand->slot) + ((int64_t)1 << (SLOT_BITS - 2));
    paged->low = paged->start + (operand->at_end ? size - operand->gap - bytes : operand->gap);
    paged->high = paged->low + bytes;
    view->at = paged->low + (view->step < 0 ? reach : 0);
    paged->of = *operand;
    paged->window_count = size / WINDOW_BYTES;
    paged->windows = allocate((size_t)paged->window_count, sizeof *paged->windows);
    paged->period = MAX(operand->initial.length, operand->answer.length) * labs(view->step);
    paged->period *= howmany(SHORTEST_IMAGE, paged->period);
    paged->images = allocate(is_writable(paged) ? IMAGES : 1, (size_t)paged->period);
    draw_image(paged, IMAGE_INITIAL, operand->initial, operand->inverted);
    if (is_writable(paged))
        draw_image(paged, IMAGE_ANSWER, operand->answer, false);
    paged->image_count = 1 + is_writable(paged);
    while (atomic_flag_test_and_set(&lock))
        sched_yield();
    while (paged->allowed < FIRST_RESIDENT && claim_window())
        paged->allowed++;
    atomic_flag_clear(&lock);
    if (paged->allowed == FIRST_RESIDENT)
        return paged;
    paged_close(paged);
    return NULL;
}

void paged_reset(struct paged *paged) {
    while (atomic_flag_test_and_set(&lock))
        sched_yield();
    for (int64_t index = 0; index < paged->window_count; index++) {
        if (paged->windows[index].resident)
            take_away(paged, index);
        paged->windows[index] = (struct window_state){0};
    }
    claimed -= paged->kept;
    paged->queued = paged->kept = 0;
    paged->image_count = 1 + is_writable(paged);
    atomic_flag_clear(&lock);
}

void paged_close(struct paged *paged) {
    if (!paged)
        return;
    paged_reset(paged);
    claimed -= paged->allowed;
    slots[paged->of.slot] = NULL;
    free(paged->windows);
    free(paged->images);
    free(paged);
}

char *paged_start(const struct paged *paged, int64_t *size) {
    *size = paged->window_count * WINDOW_BYTES;
    return paged->start;
}

/* Windows with one image hold the same values, so one that passes speaks for them all. */
void paged_visit_differences(struct paged *paged,
                             bool (*passes)(void *context, struct view run, int64_t first),
                             void *context) {
    bool passed[IMAGES + 1] = {[IMAGE_ANSWER] = true};
    for (int64_t turn = 0; turn < paged->window_count; turn++) {
        int64_t index = paged->of.view.step > 0 ? turn : paged->window_count - 1 - turn, first;
        const struct window_state *window = &paged->windows[index];
        int image =
            window->resident ? recognise(paged, index, address_of(paged, index)) : window->image;
        if (passed[image])
            continue;
        int64_t length = elements_in(paged, index, &first).length;
        int64_t start = MAX(first - 1, 0) / paged->of.answer.length * paged->of.answer.length;
        if (length &&
            !passes(context, view_slice(paged->of.view, start, first + length + 1 - start), start))
            return;
        passed[image] = image > IMAGE_ANSWER && image != NO_IMAGE &&
                        length * labs(paged->of.view.step) > paged->period;
    }
}

void paged_trim(void) {
    for (; made > claimed && made > PAGED_SLOTS; made--)
        munmap(spare_address(--spare), WINDOW_BYTES);
}
