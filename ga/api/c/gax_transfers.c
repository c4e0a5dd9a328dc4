/* The transfers of gax-arrays.h. */
#include "ga/api/transfers.h"
#include "ga/core/library.h"
#include "gax.h"

typedef struct {
    int g;
    const int64_t *lo, *hi, *skip;
    const void *data;
    const int64_t *strides;
    const void *alpha;
    GAX_Request *request;
} section_call;

static int move_section(grt_verb verb, const section_call *call) {
    array *a;
    box patch;
    int64_t skip[MAX_AXES];
    GRT_TRY(array_find(call->g, &a));
    GRT_TRY(transfer_check(a, verb));
    GRT_TRY(api_patch(C64_FACE, a, call->lo, call->hi, &patch));
    box moved = patch;
    if (call->skip) GRT_TRY(api_skips(C64_FACE, a, call->skip, skip, &moved));
    if (!box_volume(&patch)) return 0;
    GRT_TRY(api_blame(a, api_require(call->data, "the buffer")));

    buffer local = packed_buffer((void *)call->data, &moved, a->type.size);
    if (call->strides) face_read_axes(C64_FACE, patch.ndim, call->strides, 0, local.stride);
    transfer how = {.verb = verb,
                    .flags = call->request ? 0 : GRT_BLOCKING,
                    .scale = call->alpha,
                    .skip = call->skip ? skip : NULL};
    grt_request request = {0};
    transfer_start(a, &how, &patch, &local, &request);
    if (call->request)
        *call->request = (GAX_Request){request.first, request.last};
    else
        grt_wait(request);
    return 0;
}

/* The fast path takes rows without gaps, which lie a leading dimension apart. */
GRT_INLINE bool moves_fast(grt_verb verb, const section_call *call) {
    const array *a = array_peek(call->g);
    if (!a || !a->fast_verbs || call->skip || !call->lo || !call->hi) return false;
    int last = a->layout.ndim - 1;
    int64_t size = a->type.size;
    int64_t leading = (int64_t)((uint64_t)call->hi[last] - (uint64_t)call->lo[last] + 1);
    if (call->strides) {
        if ((leading > 1 && call->strides[last] != size) || call->strides[0] % size) return false;
        leading = call->strides[0] / size;
    }
    const void *alpha = call->alpha;
    if (verb == GRT_ACCUMULATE && !alpha && a->type.number != GRT_OPAQUE)
        alpha = grt_types[a->type.number].one;
    return fast_transfer(C64_FACE, verb, call->g, call->lo, call->hi, (void *)call->data, &leading,
                         alpha);
}

GRT_INLINE int move(const char *name, grt_verb verb, section_call call) {
    if (call.request) *call.request = (GAX_Request){0};
    if (moves_fast(verb, &call)) return 0;
    api_enter(name);
    return api_leave(move_section(verb, &call));
}

int GAX_Get(int g, const int64_t lo[], const int64_t hi[], const int64_t skip[], void *buffer,
            const int64_t strides[], GAX_Request *request) {
    return move(__func__, GRT_GET, (section_call){g, lo, hi, skip, buffer, strides, NULL, request});
}

int GAX_Put(int g, const int64_t lo[], const int64_t hi[], const int64_t skip[], const void *buffer,
            const int64_t strides[], GAX_Request *request) {
    return move(__func__, GRT_PUT, (section_call){g, lo, hi, skip, buffer, strides, NULL, request});
}

int GAX_Acc(int g, const int64_t lo[], const int64_t hi[], const int64_t skip[], const void *buffer,
            const int64_t strides[], const void *alpha, GAX_Request *request) {
    return move(__func__, GRT_ACCUMULATE,
                (section_call){g, lo, hi, skip, buffer, strides, alpha, request});
}

/* Without a place for the answer, it waits. */
static int finish(const GAX_Request *request, int *complete) {
    GRT_TRY(api_require(request, "the request"));
    grt_request tickets = {request->first, request->last};
    if (tickets.last) GRT_TRY(library_check_running());
    if (tickets.last && (tickets.first > tickets.last || tickets.last > grt_started().last))
        return GRT_FAIL(ARMCIX_ERR_HANDLE, "the request was not set by any transfer");
    if (complete)
        *complete = !tickets.last || grt_test(tickets);
    else
        grt_wait(tickets);
    return 0;
}

int GAX_Wait(const GAX_Request *request) { return OBSERVED(finish(request, NULL)); }

int GAX_Test(const GAX_Request *request, int *complete) {
    GRT_TRY(api_require(complete, "the place for the answer"));
    return OBSERVED(finish(request, complete));
}

/* ---- single elements ---- */

static int move_points(grt_verb verb, int g, int64_t count, const int64_t indices[],
                       const void *values, const void *alpha) {
    array *a;
    GRT_TRY(array_find(g, &a));
    if (!alpha && a->type.number != GRT_OPAQUE) alpha = grt_types[a->type.number].one;
    return api_points(verb, g, values, (point_list){C64_FACE, count, .flat = indices}, alpha);
}

int GAX_Gather(int g, int64_t count, const int64_t indices[], void *values) {
    return OBSERVED(move_points(GRT_GET, g, count, indices, values, NULL));
}

int GAX_Scatter(int g, int64_t count, const int64_t indices[], const void *values) {
    return OBSERVED(move_points(GRT_PUT, g, count, indices, values, NULL));
}

int GAX_Scatter_acc(int g, int64_t count, const int64_t indices[], const void *values,
                    const void *alpha) {
    return OBSERVED(move_points(GRT_ACCUMULATE, g, count, indices, values, alpha));
}

int GAX_Read_inc(int g, const int64_t index[], int64_t increment, int64_t *old) {
    GRT_TRY(api_require(old, "the place for the old value"));
    if (fast_read_increment(C64_FACE, g, index, increment, old)) return 0;
    return OBSERVED(api_read_increment(C64_FACE, g, index, increment, old));
}
