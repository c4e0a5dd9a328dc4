/* Sends each operation down its route. */
#include "armci/transport/transfer.h"

#include <stdatomic.h>

#include "armci/transport/agent/agent.h"
#include "armci/transport/local/local.h"
#include "armci/transport/rma/rma.h"
#include "armci/transport/route.h"

static _Atomic uint64_t tickets_drawn;

grt_request ticket_draw(void) {
    uint64_t ticket = atomic_fetch_add_explicit(&tickets_drawn, 1, memory_order_relaxed) + 1;
    return (grt_request){ticket, ticket};
}

grt_request grt_started(void) {
    return (grt_request){1, atomic_load_explicit(&tickets_drawn, memory_order_relaxed)};
}

void grt_wait_for(grt_request request, int world_rank) {
    selection chosen = {request, world_rank};
    if (route_in_use != GRT_ROUTE_LOCAL) grt_insist_not_forked("wait for another node");
    if (grt_has_agent()) agent_wait(chosen);
    if (grt_has_windows()) rma_wait(chosen);
}

bool grt_test(grt_request request) {
    selection chosen = {request, GRT_ANY_RANK};
    if (request.last && route_in_use != GRT_ROUTE_LOCAL)
        grt_insist_not_forked("wait for another node");
    return !request.last ||
           ((!grt_has_agent() || agent_test(chosen)) && (!grt_has_windows() || rma_test(chosen)));
}

bool transfer_test_at(grt_request request, int world_rank, bool arrived) {
    selection chosen = {request, world_rank};
    if (arrived && grt_has_windows()) rma_confirm(chosen);
    return (!grt_has_agent() || agent_is_done(chosen, arrived)) &&
           (!grt_has_windows() || rma_test(chosen));
}

bool transfer_test_fence(grt_request request) {
    atomic_thread_fence(memory_order_seq_cst);
    return !request.last || transfer_test_at(request, GRT_ANY_RANK, true);
}

void grt_deliver(int world_rank) {
    if (grt_forked) return;
    if (grt_has_agent()) agent_fence(world_rank);
    if (grt_has_windows()) rma_fence(world_rank);
}

void grt_fence(int world_rank) {
    grt_deliver(world_rank);
    atomic_thread_fence(memory_order_seq_cst);
}

void grt_fence_all(void) { grt_fence(GRT_ANY_RANK); }

typedef enum { BY_LOCAL, BY_RMA, BY_AGENT } way;

/* What the choice of a way depends on. */
typedef struct {
    unsigned flags;
    bool atomic;  /* an accumulate or an atomic operation */
    bool bulky;   /* a put or get that a network card moves better than a thread does */
    int64_t span; /* of remote bytes, from the place on */
} operation;

/* The one choice of a route. Also finishes the earlier writes that went another way, where the
 * operation has to follow them. */
static way choose(grt_place remote, operation op) {
    bool near = grt_is_mapped(remote.segment, remote.rank);
    if (!near || !remote.segment->direct) grt_insist_not_forked("reach another node");
    if (route_in_use == GRT_ROUTE_RMA) {
        /* MPI's atomics and the processor's don't exclude each other, so a slab uses one kind. */
        if (!near || (op.atomic && !remote.segment->cpu_atomics)) return BY_RMA;
        rma_before_direct(remote, op.span, op.flags);
    }
    if (near) {
        if (op.flags & GRT_ORDERED) atomic_thread_fence(memory_order_acq_rel);
        return BY_LOCAL;
    }
    if (route_in_use == GRT_ROUTE_MIXED && op.bulky) {
        agent_fence(world_rank_of(remote));
        return BY_RMA;
    }
    if (route_in_use == GRT_ROUTE_MIXED) rma_before_direct(remote, op.span, op.flags);
    return BY_AGENT;
}

static local_place near_place(grt_place remote) {
    return local_place_of(remote.segment, remote.offset, grt_address(remote));
}

void grt_start_strided(const grt_action *action, grt_place remote, void *local, grt_shape *shape,
                       grt_request *request) {
    enum { BULKY_ROW = 32 << 10 };
    if (!grt_shape_simplify(shape)) return;
    bool adds = action->verb == GRT_ACCUMULATE;
    operation op = {action->flags, adds, !adds && shape->row >= BULKY_ROW,
                    shape_remote_span(shape)};
    switch (choose(remote, op)) {
    case BY_LOCAL: local_strided(action, near_place(remote), local, shape); break;
    case BY_RMA: rma_strided(action, remote, local, shape, request); break;
    case BY_AGENT: agent_strided(action, remote, local, shape, request); break;
    }
}

/* A list is taken to reach anywhere in the rest of its block. */
static int64_t span_of_list(grt_place remote) { return remote.segment->reserved - remote.offset; }

void grt_start_list(const grt_action *action, grt_place remote, void *local, const grt_list *list,
                    grt_request *request) {
    enum { LONG_ITEM = 4096 };
    if (list->size >= LONG_ITEM) {
        for (int64_t i = 0; i < list->count; i++)
            grt_start_contiguous(
                action, (grt_place){remote.segment, remote.rank, remote.offset + list->offsets[i]},
                (char *)local + i * list->size, list->size, request);
        return;
    }
    if (!list->count || !list->size) return;
    operation op = {action->flags, action->verb == GRT_ACCUMULATE, false, span_of_list(remote)};
    switch (choose(remote, op)) {
    case BY_LOCAL: local_list(action, near_place(remote), local, list); break;
    case BY_RMA: rma_list(action, remote, local, list, request); break;
    case BY_AGENT: agent_list(action, remote, local, list, request); break;
    }
}

void grt_start_atomics(const grt_atomics *atomics, grt_place remote, const int64_t *offsets,
                       int64_t count, grt_request *request) {
    if (!count) return;
    switch (choose(remote, (operation){atomics->flags, true, false, span_of_list(remote)})) {
    case BY_LOCAL: local_atomics(atomics, near_place(remote), offsets, count); break;
    case BY_RMA: rma_atomics(atomics, remote, offsets, count, request); break;
    case BY_AGENT: agent_atomics(atomics, remote, offsets, count, request); break;
    }
}

int64_t grt_fetch_add(grt_place remote, grt_type type, int64_t increment, unsigned flags) {
    char *cell = grt_direct(remote);
    if (cell) return grt_fetch_add_direct(remote.segment, remote.offset, cell, type, increment);
    union {
        int32_t narrow;
        int64_t wide;
    } operand = {.wide = increment}, old = {.wide = 0};
    if (type == GRT_INT32) operand.narrow = (int32_t)increment;
    grt_atomics add = {GRT_ATOMIC_ADD, flags | GRT_BLOCKING, type, &operand, NULL, &old};
    grt_request request = {0};
    grt_start_atomics(&add, remote, &(int64_t){0}, 1, &request);
    grt_wait(request);
    return type == GRT_INT32 ? old.narrow : old.wide;
}
