#include "call/view.h"

#include <stdlib.h>
#include <sys/param.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* With `size` a constant, each element is one load and one store or compare. */
ALWAYS_INLINE bool walk_sized(struct view view, struct view tile, bool compare, uint64_t flip,
                              int size) {
    uint64_t differences = 0;
    int word = MIN(size, 8);
#pragma GCC unroll 4
    for (int64_t i = 0; i < view.length; i++)
        for (int offset = 0; offset < size; offset += word) {
            char *at = view.at + i * view.step + offset;
            uint64_t bits = load_bits(tile.at + i * tile.step + offset, word);
            if (compare)
                differences |= load_bits(at, word) ^ bits;
            else
                store_bits(at, word, bits ^ flip);
        }
    return !differences;
}

static void copy_inverted(char *to, const char *from, size_t bytes) {
    typedef unsigned char block __attribute__((vector_size(16), aligned(1), may_alias));
    if (bytes < sizeof(block)) {
        for (size_t i = 0; i < bytes; i++)
            to[i] = (char)~from[i];
        return;
    }
    size_t last = bytes - sizeof(block);
    block tail = ~*(const block *)(from + last); /* first, so that in place is safe */
    for (size_t i = 0; i < last; i += sizeof(block))
        *(block *)(to + i) = ~*(const block *)(from + i);
    *(block *)(to + last) = tail;
}

ALWAYS_INLINE bool walk(struct view view, struct view tile, bool compare, uint64_t flip) {
    int size = view.dtype->size;
    if (view.step == size && tile.step == size) {
        size_t bytes = (size_t)(view.length * size);
        if (compare)
            return memcmp(view.at, tile.at, bytes) == 0;
        if (flip)
            copy_inverted(view.at, tile.at, bytes);
        else if (view.at != tile.at)
            memcpy(view.at, tile.at, bytes);
        return true;
    }
    switch (size) {
    case 1:
        return walk_sized(view, tile, compare, flip, 1);
    case 2:
        return walk_sized(view, tile, compare, flip, 2);
    case 4:
        return walk_sized(view, tile, compare, flip, 4);
    case 8:
        return walk_sized(view, tile, compare, flip, 8);
    default:
        return walk_sized(view, tile, compare, flip, 16);
    }
}

struct view view_slice(struct view view, int64_t from, int64_t length) {
    if (view.step) {
        view.at += from * view.step;
        view.length = MIN(length, view.length - from);
    }
    return view;
}

void view_tile(struct view view, struct view tile, bool invert) {
    int64_t length = tile.step ? tile.length : view.length;
    for (int64_t from = 0; from < view.length; from += length)
        walk(view_slice(view, from, length), tile, false, invert ? ~(uint64_t)0 : 0);
}

bool view_matches(struct view view, struct view tile) {
    int64_t length = tile.step ? tile.length : view.length;
    for (int64_t from = 0; from < view.length; from += length)
        if (!walk(view_slice(view, from, length), tile, true, 0))
            return false;
    return true;
}

ALWAYS_INLINE bool parts_are_finite(struct view view, int size) {
    uint64_t infinity = infinity_bits(view.dtype->part);
    int last_part = view.dtype->size - size;
    for (int64_t i = 0; i < view.length; i++) {
        const char *at = view.at + i * view.step;
        if ((load_bits(at, size) & infinity) == infinity ||
            (last_part && (load_bits(at + last_part, size) & infinity) == infinity))
            return false;
    }
    return true;
}

bool view_is_finite(struct view view) {
    const struct dtype *part = view.dtype->part;
    return !is_float(part) || (part->size == 2   ? parts_are_finite(view, 2)
                               : part->size == 4 ? parts_are_finite(view, 4)
                                                 : parts_are_finite(view, 8));
}

void view_fill(struct view view, unsigned char byte) {
    char item[16];
    memset(item, byte, sizeof item);
    if (view.step == view.dtype->size)
        memset(view.at, byte, (size_t)(view.length * view.step));
    else
        view_tile(view, (struct view){item, 0, 1, view.dtype}, false);
}

/* A narrow gap is read as a few views of integers, which is quicker than a call for each. */
bool view_gaps_hold(struct view view, unsigned char byte) {
    ptrdiff_t step = labs(view.step), size = view.dtype->size;
    if (view.length < 2 || step <= size)
        return true;
    char *low = view.at + MIN(view.step, 0) * (view.length - 1);
    if (step - size > 32) {
        for (char *at = low; at < low + (view.length - 1) * step; at += step)
            if (first_other_byte(at + size, at + step, byte))
                return false;
        return true;
    }
    char bytes[16];
    memset(bytes, byte, sizeof bytes);
    for (ptrdiff_t done = size, left; (left = step - done) > 0;) {
        const struct dtype *type = left >= 8   ? DTYPE(u64)
                                   : left >= 4 ? DTYPE(u32)
                                   : left >= 2 ? DTYPE(u16)
                                               : DTYPE(u8);
        if (!view_matches((struct view){low + done, step, view.length - 1, type},
                          (struct view){bytes, 0, 1, type}))
            return false;
        done += type->size;
    }
    return true;
}

const char *first_other_byte(const char *start, const char *end, unsigned char value) {
    if (start >= end || ((unsigned char)*start == value &&
                         memcmp(start, start + 1, (size_t)(end - start - 1)) == 0))
        return NULL;
    while ((unsigned char)*start == value)
        start++;
    return start;
}

void view_read(struct view view, void (*take)(void *context, const void *bytes, size_t length),
               void *context) {
    size_t size = (size_t)view.dtype->size, used = 0;
    if (view.step == view.dtype->size) {
        take(context, view.at, (size_t)view.length * size);
        return;
    }
    char packed[1 << 14];
    for (int64_t i = 0; i < view.length; i++) {
        memcpy(packed + used, view.at + i * view.step, size);
        used += size;
        if (used == sizeof packed || i == view.length - 1) {
            take(context, packed, used);
            used = 0;
        }
    }
}

static void add_to_hasher(void *hasher, const void *bytes, size_t length) {
    hasher_add(hasher, bytes, length);
}

void view_hash_into(struct view view, struct hasher *hasher) {
    view_read(view, add_to_hasher, hasher);
}

struct hash view_hash(struct view view) {
    struct hasher *hasher = hasher_start();
    view_hash_into(view, hasher);
    return hasher_finish(hasher);
}
