/* The fast path: a patch of a vector or matrix that lies in one block on this node. It is inlined
 * into each entry point, where the face and the verb are constants.
 *
 * Its budget: no allocation, system call or MPI call; no lock but an accumulate's stripe; one
 * look-up of the handle; and a binary search among the cuts of each axis. It reports nothing:
 * whatever is unusual or wrong makes it decline, and the general path takes the call from the
 * start. */
#ifndef GA_CORE_FAST_PATH_H
#define GA_CORE_FAST_PATH_H

#include <string.h>

#include "armci/transport/transfer.h"
#include "ga/core/tallies.h"

typedef struct {
    char *address;
    grt_place place;
    int64_t extent[2]; /* of the patch */
    int64_t stride;    /* of the block's second axis, in elements */
} fast_patch;

GRT_INLINE bool fast_locate_as(face f, int ndim, const array *a, const void *lo, const void *hi,
                               fast_patch *found) {
    block_cursor at = BLOCK_CURSOR_START;
    found->extent[1] = 1;
    for (int d = 0; d < ndim; d++) {
        const layout_axis *axis = &a->layout.axis[d];
        uint64_t first = (uint64_t)face_read(f, lo, face_axis(f, ndim, d)) - f.base;
        uint64_t last = (uint64_t)face_read(f, hi, face_axis(f, ndim, d)) - f.base;
        found->stride = at.stride;
        if (first > last || last >= (uint64_t)axis->extent) return false;
        if ((int64_t)last >= block_cursor_step(&at, axis, (int64_t)first)) return false;
        found->extent[d] = (int64_t)(last - first) + 1;
    }
    found->place = array_place(a, layout_rank_in(&a->layout, at.slot), at.offset);
    found->address = grt_direct(found->place);
    return found->address != NULL;
}

GRT_INLINE const array *fast_locate(face f, grt_verb verb, int64_t handle, const void *lo,
                                    const void *hi, fast_patch *found) {
    const array *a = handle == (int)handle ? array_peek((int)handle) : NULL;
    if (!thread_tallies || !a || !(a->fast_verbs >> verb & 1) || !lo || !hi) return NULL;
    bool near = a->layout.ndim == 2 ? fast_locate_as(f, 2, a, lo, hi, found)
                                    : fast_locate_as(f, 1, a, lo, hi, found);
    return near ? a : NULL;
}

GRT_INLINE void fast_count(tally_kind kind, int64_t bytes) {
    tally_add(&thread_tallies[kind].calls, 1);
    tally_add(&thread_tallies[kind].bytes, bytes);
}

GRT_INLINE bool fast_transfer(face f, grt_verb verb, int64_t handle, const void *lo, const void *hi,
                              void *data, const void *ld, const void *scale) {
    fast_patch p;
    const array *a = fast_locate(f, verb, handle, lo, hi, &p);
    if (!a || !data || (verb == GRT_ACCUMULATE && !scale)) return false;
    int64_t size = a->type.size, leading = 0, row = p.extent[0] * size;
    if (p.extent[1] > 1) {
        leading = ld ? face_read(f, ld, 0) : 0;
        if (leading < p.extent[0] || leading > INT32_MAX) return false;
    }
    bool get = verb == GRT_GET;
    char *to = get ? data : p.address, *from = get ? p.address : data;
    fast_count((tally_kind)verb, row * p.extent[1]);
    if (verb != GRT_ACCUMULATE && row == 8 && !leading) {
        memmove(to, from, 8);
        return true;
    }
    grt_rows rows = {row, p.extent[1], (get ? leading : p.stride) * size,
                     (get ? p.stride : leading) * size};
    if (rows.to_stride == row && rows.from_stride == row)
        rows = (grt_rows){row * rows.count, 1, 0, 0};
    if (verb == GRT_ACCUMULATE)
        grt_accumulate_direct(a->segment, p.place.offset, to, from, &rows, a->type.number, scale);
    else
        grt_copy_rows(to, from, &rows);
    return true;
}

GRT_INLINE bool fast_read_increment(face f, int64_t handle, const void *subscript,
                                    int64_t increment, int64_t *old) {
    fast_patch p;
    const array *a = fast_locate(f, GRT_ACCUMULATE, handle, subscript, subscript, &p);
    if (!a) return false;
    grt_type number = a->type.number;
    if (number != GRT_INT64 && (number != GRT_INT32 || increment != (int32_t)increment))
        return false;
    fast_count(TALLY_READ_INCREMENT, a->type.size);
    *old = grt_fetch_add_direct(a->segment, p.place.offset, p.address, number, increment);
    return true;
}

#endif
