/* Moving, comparing and hashing elements in bulk. A `tile` is a view that repeats as often as
 * needed. */
#pragma once

#include "core/dtypes.h"
#include "core/hash.h"

/* `length` elements in memory, `step` bytes apart. */
struct view {
    char *at;
    ptrdiff_t step;
    int64_t length;
    const struct dtype *dtype;
};

/* Two for a complex dtype, else one. */
static inline int dtype_parts(const struct dtype *dtype) {
    return dtype->kind == 'c' ? 2 : 1;
}

/* Copies, with every bit inverted if `invert`. */
void view_tile(struct view view, struct view tile, bool invert);
bool view_matches(struct view view, struct view tile);

/* Elements `from` to `from + length`, or as many as there are. A scalar stays itself. */
struct view view_slice(struct view view, int64_t from, int64_t length);

/* Element number `index` of a view or tile, counting a complex dtype's parts. */
static inline char *view_part(struct view view, int64_t index) {
    int is_complex = dtype_parts(view.dtype) - 1;
    int64_t element = index >> is_complex;
    return view.at + (element < view.length ? element : element % view.length) * view.step +
           (index & is_complex) * view.dtype->part->size;
}

static inline uint64_t view_bits(struct view view, int64_t index) {
    return load_bits(view_part(view, index), view.dtype->part->size);
}

bool view_is_finite(struct view view);

/* Every byte of every element becomes `byte`. */
void view_fill(struct view view, unsigned char byte);

/* Whether every byte between the elements is `byte`. */
bool view_gaps_hold(struct view view, unsigned char byte);

/* Hands `take` the elements in logical order, packed, a piece at a time. */
void view_read(struct view view, void (*take)(void *context, const void *bytes, size_t length),
               void *context);
void view_hash_into(struct view view, struct hasher *hasher);
struct hash view_hash(struct view view);

/* The first of these bytes that differs from `value`, or NULL. */
const char *first_other_byte(const char *start, const char *end, unsigned char value);
