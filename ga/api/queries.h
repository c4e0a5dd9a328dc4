/* Adapters for questions about an array, and for direct access to its memory. All are local.
 *
 * As in GA, an "owner" is a rank where each has one block, and a block's number otherwise.
 *
 * Programs ask some of these in their inner loops. Those are inlined into the entry points, where
 * the face is a constant, and call a function only for what is unusual or wrong. */
#ifndef GA_API_QUERIES_H
#define GA_API_QUERIES_H

#include "ga/api/face.h"
#include "ga/core/fast_path.h"

/* The array of a classic query, whose entry point then reads a field; a bad handle ends the job. */
#define QUERIED(g) api_queried(__func__, g, true)
#define QUERIED_IN_ANY_STATE(g) api_queried(__func__, g, false)
GRT_INLINE const array *api_queried(const char *call, int64_t g, bool allocated) {
    array *a = array_peek(g);
    if (GRT_LIKELY(a && a->segment)) return a;
    api_insist(call, allocated ? array_find(g, &a) : array_find_described(g, &a));
    return a;
}

/* Fails for a pointer that is NULL, after the array's name. */
#define api_require_for(a, pointer, what)                                                          \
    ((pointer) ? 0 : ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "%s is a null pointer", what))

bool api_is_valid(int64_t g);
int api_check_handle(int64_t g, const char *where);

/* `type` gets C's code. */
GRT_INLINE int api_inquire(face f, int64_t g, int *type, int *ndim, void *dims) {
    array *a;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_require_for(a, type && ndim && dims, "the room for the answer"));
    int axes = a->layout.ndim;
    *type = a->type.code;
    *ndim = axes;
    for (int d = 0; d < axes; d++) {
        int status = face_write(f, dims, face_axis(f, axes, d), a->layout.axis[d].extent);
        if (status) return api_blame(a, status);
    }
    return 0;
}

/* For an owner without a block. */
int api_distribution_of_none(face f, const array *a, int64_t owner, void *lo, void *hi);

GRT_INLINE int api_distribution_as(face f, int ndim, const array *a, int64_t owner, void *lo,
                                   void *hi) {
    const layout *l = &a->layout;
    box block;
    int64_t rest = owner;
    if (layout_one_block_each(l))
        rest = (uint64_t)owner < (uint64_t)a->group->size ? layout_slot_of(l, (int)owner) : -1;
    if (rest < 0) return api_distribution_of_none(f, a, owner, lo, hi);
    block.ndim = ndim;
    for (int d = 0; d < ndim; d++) {
        int64_t next = d + 1 < ndim ? divide(rest, l->axis[d].by_blocks) : 0;
        int64_t number = rest - next * l->axis[d].blocks;
        if (number >= l->axis[d].blocks) return api_distribution_of_none(f, a, owner, lo, hi);
        axis_block along = axis_block_numbered(&l->axis[d], number);
        block.lo[d] = along.start;
        block.hi[d] = along.end;
        rest = next;
    }
    int status = face_write_box(f, &block, lo, hi);
    return status ? api_blame(a, status) : 0;
}

GRT_INLINE int api_distribution(face f, int64_t g, int64_t owner, void *lo, void *hi) {
    array *a;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_require_for(a, lo && hi, lo ? "hi" : "lo"));
    return a->layout.ndim == 2 ? api_distribution_as(f, 2, a, owner, lo, hi)
                               : api_distribution_as(f, a->layout.ndim, a, owner, lo, hi);
}

/* -1 for an element outside the array. */
GRT_INLINE int api_locate(face f, int64_t g, const void *subscript, int64_t *owner) {
    array *a;
    located_patch found;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_require_for(a, subscript, "the subscript"));
    *owner = -1;
    if (fast_locate(f, a, subscript, subscript, &found))
        *owner = layout_one_block_each(&a->layout) ? found.place.rank : found.block;
    return 0;
}

/* `map` and `owners` may be NULL, to count only. `owners` holds integers of `owner_face`. */
int api_locate_region(face f, int64_t g, const void *lo, const void *hi, void *map, face owner_face,
                      void *owners, int64_t *count);

/* These two give -1 where each rank has one block. */
int api_count_blocks(face f, int64_t g, const void *lo, const void *hi, int64_t *count);
int64_t api_total_blocks(const array *a);

int api_blocks_by_axis(face f, int64_t g, void *blocks);
int api_block_info(face f, int64_t g, void *blocks, void *sizes);
bool api_uses_grid(const array *a);

/* In the order of axes that the face gives. A rank that isn't on the grid is at -1. */
int api_grid(face f, int64_t g, void *grid);
int api_grid_position(face f, int64_t g, int64_t rank, void *position);

/* `differ` gets 0 or 1. */
int api_compare_distributions(int64_t g_a, int64_t g_b, int *differ);

/* ---- direct access: `address` gets the first element, or NULL if there is none ---- */

/* For a patch that is not within one block on this node. Only an empty one succeeds. */
int api_access_elsewhere(face f, const array *a, const void *lo, const void *hi);

GRT_INLINE int api_access(face f, int64_t g, const void *lo, const void *hi, void **address,
                          void *ld) {
    array *a;
    located_patch found;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_require_for(a, address, "ptr"));
    *address = fast_locate(f, a, lo, hi, &found) ? grt_address(found.place) : NULL;
    if (!*address) return api_access_elsewhere(f, a, lo, hi);
    array_settle_block(a, found.place.rank);
    int status = ld ? face_write_leading(f, a->layout.ndim, found.stride, ld) : 0;
    return status ? api_blame(a, status) : 0;
}

int api_access_block(face f, int64_t g, int64_t block, void **address, void *ld);
/* Block coordinates count from 0 in every face. */
int api_access_block_at(face f, int64_t g, const void *coordinates, void **address, void *ld);
int api_access_segment(face f, int64_t g, int64_t rank, void **address, void *length);
int api_access_ghosts(face f, int64_t g, void *dims, void **address, void *ld);
int api_access_ghost_element(face f, int64_t g, const void *subscript, void **address, void *ld);

/* Ends any access. The memory is the array itself, so there is only the handle to check. */
GRT_INLINE int api_release(int64_t g) {
    array *a;
    return array_find(g, &a);
}

#endif
