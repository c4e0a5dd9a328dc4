/* Boxes of indices, in the core's convention: from 0, `hi` excluded, the fastest axis first. */
#ifndef GA_CORE_BOX_H
#define GA_CORE_BOX_H

#include <stdbool.h>

#include "armci/base/compiler.h"

enum { MAX_AXES = 7 };

typedef struct {
    int ndim;
    int64_t lo[MAX_AXES], hi[MAX_AXES];
} box;

static inline int64_t box_extent(const box *b, int axis) { return b->hi[axis] - b->lo[axis]; }

static inline int64_t box_volume(const box *b) {
    int64_t volume = 1;
    for (int d = 0; d < b->ndim; d++) volume *= box_extent(b, d);
    return volume;
}

static inline bool box_is_empty(const box *b) {
    for (int d = 0; d < b->ndim; d++)
        if (b->hi[d] == b->lo[d]) return true;
    return false;
}

/* Whether `inner` lies within `outer`. */
static inline bool box_holds(const box *outer, const box *inner) {
    for (int d = 0; d < outer->ndim; d++)
        if (inner->lo[d] < outer->lo[d] || inner->hi[d] > outer->hi[d]) return false;
    return true;
}

/* Shrinks `b` to its part in `limit`. False, and `b` is empty, if there is none. */
static inline bool box_clip(box *b, const box *limit) {
    bool any = true;
    for (int d = 0; d < b->ndim; d++) {
        b->lo[d] = grt_max(b->lo[d], limit->lo[d]);
        b->hi[d] = grt_max(b->lo[d], grt_min(b->hi[d], limit->hi[d]));
        any &= b->lo[d] < b->hi[d];
    }
    return any;
}

/* The strides, in units of `size`, of a buffer that holds the box without gaps. */
static inline void box_packed_strides(const box *b, int64_t size, int64_t stride[]) {
    for (int d = 0; d < b->ndim; d++) {
        stride[d] = size;
        size *= box_extent(b, d);
    }
}

/* Steps `index` through a box that isn't empty. False when it has wrapped around to `lo`. */
static inline bool box_advance(const box *b, int64_t index[]) {
    for (int d = 0; d < b->ndim; d++) {
        if (++index[d] < b->hi[d]) return true;
        index[d] = b->lo[d];
    }
    return false;
}

#endif
