#include "ga/api/transfers.h"

#include "ga/core/ghosts.h"
#include "ga/core/groups.h"
#include "ga/core/read_cache.h"

int api_skips(face f, const array *a, const void *theirs, int64_t skip[], box *moved) {
    GRT_TRY(api_blame(a, api_require(theirs, "skip")));
    face_read_axes(f, moved->ndim, theirs, 0, skip);
    for (int d = 0; d < moved->ndim; d++) {
        if (skip[d] < 1)
            return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "skip[%d] is %lld; it must be at least 1",
                              face_axis(f, moved->ndim, d) + f.base, (long long)skip[d]);
        moved->hi[d] = moved->lo[d] + grt_divide_up(box_extent(moved, d), skip[d]);
    }
    return 0;
}

static int check_field(const array *a, const patch_call *call) {
    if (call->field_offset >= 0 && call->field_size > 0 &&
        call->field_size <= a->type.size - call->field_offset)
        return 0;
    return ARRAY_FAIL(
        a, ARMCIX_ERR_ARGUMENT,
        "a field of %lld bytes at offset %lld is not within its elements of %lld bytes",
        (long long)call->field_size, (long long)call->field_offset, (long long)a->type.size);
}

static int read_patch(face f, const array *a, const patch_call *call, box *patch) {
    box whole = layout_whole(&a->layout);
    bool wraps = call->periodic && box_volume(&whole);
    return api_patch_within(f, a, call->lo, call->hi, wraps ? NULL : &whole, patch);
}

int api_transfer(face f, grt_verb verb, const patch_call *call) {
    array *a;
    box patch;
    buffer local;
    int64_t skip[MAX_AXES];
    GRT_TRY(array_find(call->g, &a));
    GRT_TRY(transfer_check(a, verb));
    GRT_TRY(read_patch(f, a, call, &patch));
    box moved = patch;
    if (call->strided) GRT_TRY(api_skips(f, a, call->skip, skip, &moved));
    if (call->by_field) GRT_TRY(check_field(a, call));
    if (call->nonblocking) GRT_TRY(api_blame(a, api_require(call->request, "the request")));
    if (verb == GRT_ACCUMULATE) GRT_TRY(api_blame(a, api_require(call->scale, "alpha")));
    GRT_TRY(api_buffer(f, a, &moved, call->buf, call->ld,
                       call->by_field ? call->field_size : a->type.size, &local));

    bool plain = !call->strided && !call->periodic && !call->by_field && !call->nonblocking;
    if (a->cached && a->group->nodes > 1 && plain && verb == GRT_GET &&
        read_cache_get(a, &patch, &local))
        return 0;
    transfer t = {verb,
                  call->nonblocking ? 0 : GRT_BLOCKING,
                  call->scale,
                  call->strided ? skip : NULL,
                  call->field_offset,
                  call->field_size,
                  call->periodic};
    grt_request request = {0};
    transfer_start(a, &t, &patch, &local, &request);
    if (call->nonblocking)
        *call->request = api_request_handle();
    else
        grt_wait(request);
    return 0;
}

void api_classic_transfer(const char *call, face f, grt_verb verb, int64_t g, const void *lo,
                          const void *hi, const void *buf, const void *ld, const void *alpha) {
    api_enter(call);
    api_insist(call,
               api_leave(api_transfer(f, verb, &(patch_call){g, lo, hi, buf, ld, .scale = alpha})));
}

int api_wait(const Integer *request) {
    GRT_TRY(api_require(request, "the request"));
    grt_wait(api_handle_request(*request));
    return 0;
}

int api_test(const Integer *request, int *complete) {
    GRT_TRY(api_require(request, "the request"));
    *complete = grt_test(api_handle_request(*request));
    return 0;
}

int api_read_increment(face f, int64_t g, const void *subscript, int64_t increment, int64_t *old) {
    array *a;
    int64_t index[MAX_AXES];
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_index(f, a, subscript, index));
    return transfer_read_increment(a, index, increment, old);
}

int64_t api_classic_read_increment(const char *call, face f, int64_t g, const void *subscript,
                                   int64_t increment) {
    int64_t old = 0;
    api_enter(call);
    api_insist(call, api_leave(api_read_increment(f, g, subscript, increment, &old)));
    return old;
}

int api_points(grt_verb verb, int64_t g, const void *values, point_list list, const void *scale) {
    array *a;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(transfer_check(a, verb));
    if (list.count < 0)
        return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT,
                          "the number of elements is %lld; it must be 0 or more",
                          (long long)list.count);
    if (list.by_axis[0] && a->layout.ndim != 2)
        return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "it has %d axes, but this call is for 2",
                          a->layout.ndim);
    if (!list.count) return 0;
    GRT_TRY(api_blame(a, api_require(values, "the buffer")));
    GRT_TRY(api_blame(
        a, api_require(list.flat || list.pointers || list.by_axis[0], "the list of subscripts")));
    if (verb == GRT_ACCUMULATE) GRT_TRY(api_blame(a, api_require(scale, "alpha")));
    return points_transfer(a, &(transfer){.verb = verb, .scale = scale}, &list, (void *)values);
}

/* ---- ghost cells ---- */

int api_update_ghosts(int64_t g, Integer *request) {
    array *a;
    collective call;
    GRT_TRY(array_find(g, &a));
    if (!request) return ghosts_update(a);
    GRT_TRY(collective_begin(&call, array_callers(a), 0));
    ghosts_start(a, 0, &(grt_request){0});
    *request = api_request_handle();
    return 0;
}

int api_set_ghost_corners(int64_t g, bool corners) {
    array *a;
    GRT_TRY(array_find_described(g, &a));
    a->ghost_corners = corners;
    ghosts_forget(a);
    return 0;
}

static int check_side(face f, const array *a, int64_t axis, int64_t side) {
    if (axis < f.base || axis - f.base >= a->layout.ndim)
        return ARRAY_FAIL(a, ARMCIX_ERR_INDEX, "it has no axis %lld; allowed: %d to %d",
                          (long long)axis, f.base, a->layout.ndim - 1 + f.base);
    if (side != -1 && side != 1)
        return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "the direction is %lld; allowed: -1 and 1",
                          (long long)side);
    return 0;
}

int api_update_ghost_side(face f, int64_t g, int64_t axis, int64_t side, bool corners) {
    array *a;
    collective call;
    int64_t sides[MAX_AXES];
    grt_request request = {0};
    GRT_TRY(array_find(g, &a));
    GRT_TRY(collective_begin(&call, array_callers(a), check_side(f, a, axis, side)));
    for (int d = 0; d < a->layout.ndim; d++)
        sides[d] = d == axis - f.base ? side : corners ? GHOSTS_THROUGH : 0;
    ghosts_start_region(a, sides, GRT_BLOCKING, &request);
    grt_wait(request);
    return collective_end(&call, 0);
}

int api_start_ghost_region(face f, int64_t g, const void *mask, Integer *request) {
    array *a;
    int64_t sides[MAX_AXES];
    bool any = false;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_blame(a, api_require(mask && request, mask ? "the request" : "the mask")));
    face_read_axes(f, a->layout.ndim, mask, 0, sides);
    for (int d = 0; d < a->layout.ndim; d++) {
        any |= sides[d] != 0;
        if (sides[d] < -1 || sides[d] > 1)
            return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "mask[%d] is %lld; allowed: -1, 0 and 1",
                              face_axis(f, a->layout.ndim, d) + f.base, (long long)sides[d]);
    }
    if (any) ghosts_start_region(a, sides, 0, &(grt_request){0});
    *request = api_request_handle();
    return 0;
}

int api_get_ghost_block(face f, int64_t g, const void *lo, const void *hi, void *buf,
                        const void *ld) {
    array *a;
    box patch;
    buffer local;
    piece own;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_patch_within(f, a, lo, hi, NULL, &patch));
    if (!ghosts_own_block(a, &own) || !box_holds(&own.box, &patch))
        return api_transfer(f, GRT_GET, &(patch_call){g, lo, hi, buf, ld, .periodic = true});
    GRT_TRY(api_buffer(f, a, &patch, buf, ld, a->type.size, &local));
    ghosts_read(a, &patch, &local);
    return 0;
}
