/* The entry points of gax-async.h. */
#include "ga/core/async.h"

#include "armci/async/collectives.h"
#include "ga/api/transfers.h"
#include "ga/core/groups.h"
#include "gax.h"

#define TRANSFER(verb, alpha)                                                                      \
    OBSERVED(api_transfer(                                                                         \
        C64_FACE, verb,                                                                            \
        &(patch_call){g, {lo, hi, buffer, ld, alpha, .optional = true}, .events = events}))

int GAX_Put_async(int g, const int64_t lo[], const int64_t hi[], const void *buffer,
                  const int64_t ld[], const ARMCIX_Events *events) {
    return TRANSFER(GRT_PUT, NULL);
}

int GAX_Get_async(int g, const int64_t lo[], const int64_t hi[], void *buffer, const int64_t ld[],
                  const ARMCIX_Events *events) {
    return TRANSFER(GRT_GET, NULL);
}

int GAX_Acc_async(int g, const int64_t lo[], const int64_t hi[], const void *buffer,
                  const int64_t ld[], const void *alpha, const ARMCIX_Events *events) {
    return TRANSFER(GRT_ACCUMULATE, alpha);
}

int GAX_Adopt(const Integer *request, const ARMCIX_Events *events) {
    GRT_TRY(api_require(request, "the request"));
    return grt_events_adopt(api_handle_request(*request), events);
}

static GRT_STATUS update_element(ARMCIX_Op op, int g, const int64_t subscript[], grt_atomics atomic,
                                 const ARMCIX_Events *events) {
    array *a;
    int64_t index[MAX_AXES];
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_index(C64_FACE, a, subscript, index));
    return async_atomic(a, op, atomic, index, events);
}

int GAX_Atomic(ARMCIX_Op op, int g, const int64_t subscript[], const void *operand,
               const void *expected, void *old, const ARMCIX_Events *events) {
    grt_atomics atomic = {.operands = operand, .expected = expected, .results = old};
    return OBSERVED(update_element(op, g, subscript, atomic, events));
}

static GRT_STATUS update_list(ARMCIX_Op op, int g, const point_list *list, grt_atomics atomics,
                              const ARMCIX_Events *events) {
    array *a;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_blame(a, api_require(list->flat || !list->count, "the list of subscripts")));
    return async_atomics(a, op, atomics, list, events);
}

int GAX_Atomics(ARMCIX_Op op, int g, const int64_t subscripts[], int64_t count,
                const void *operands, const void *expected, void *old,
                const ARMCIX_Events *events) {
    point_list list = {.face = C64_FACE, .count = count, .flat = subscripts};
    grt_atomics atomics = {.operands = operands, .expected = expected, .results = old};
    return OBSERVED(update_list(op, g, &list, atomics, events));
}

int GAX_Call(int function, const void *arguments, int64_t bytes, int g, const int64_t subscript[],
             const ARMCIX_Answer *answer, double timeout) {
    array *a;
    int64_t index[MAX_AXES], offset;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_index(C64_FACE, a, subscript, index));
    int owner = layout_locate(&a->layout, index, &offset);
    if (owner == NO_OWNER)
        return ARRAY_FAIL(a, ARMCIX_ERR_INDEX,
                          "the element %s lies in an absent tile, which has no owner",
                          face_index_text(C64_FACE, a->layout.ndim, index).text);
    return ARMCIX_Call(function, arguments, bytes, a->group->world_rank[owner], answer, timeout);
}

int GAX_Barrier_async(int group, ARMCIX_Future *done) {
    grt_group *members;
    GRT_TRY(group_find(group, &members));
    return OBSERVED(grt_start_barrier(members, done));
}

int GAX_Broadcast_async(void *data, int64_t bytes, int root, int group, ARMCIX_Future *done) {
    grt_group *members;
    GRT_TRY(group_find(group, &members));
    return OBSERVED(grt_start_broadcast(members, data, bytes, root, done));
}

int GAX_Reduce_async(ARMCIX_Op op, ARMCIX_Type type, void *data, int64_t count, int group,
                     ARMCIX_Future *done) {
    grt_group *members;
    GRT_TRY(group_find(group, &members));
    return OBSERVED(grt_start_reduction(members, op, type, data, count, done));
}
