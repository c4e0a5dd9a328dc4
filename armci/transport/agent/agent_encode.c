/* The origin's side of the agent. An operation is a job that writes one record at each step. Jobs
 * run in the order of their starts; those that find no credit wait in a queue, which the engine
 * works off. So a long nonblocking transfer goes on while its caller computes. */
#include <stdlib.h>
#include <string.h>

#include "armci/kernels/scale_add.h"
#include "armci/transport/agent/agent_wire.h"

enum {
    MOST_QUEUED = 1024,
    BULK_BYTES = 1 << 30,
    LONG_ROW = 256 << 10 /* worth a message of its own, to save the copies */
};

typedef struct job job;
struct job {
    /* Writes the next record, and gives its message; NULL if there is no credit. */
    message *(*step)(job *);
    int64_t done, total;
    record header;
    int rank;
    unsigned flags;
    grt_request ticket;
    char *local;
    bool scaled;
    grt_number scale; /* or the operand of a lone atomic */
    union {
        struct {
            grt_shape shape;
            shape_cut cut;
        };
        struct {
            const int64_t *offsets;
            grt_atomics atomics;
        };
    };
    bool on_heap;
    job *next;
};

static job *queue, **queue_end = &queue;
static int queued;

static const void *scale_of(const job *j) { return j->scaled ? &j->scale : NULL; }

/* ---- the steps ---- */

static message *step_strided(job *j) {
    shape_piece piece;
    shape_cut_piece(&j->shape, &j->cut, j->done, &piece);
    grt_shape there = shape_packing(&piece.shape, SIDE_REMOTE);
    record header = j->header;
    int64_t bytes = shape_bytes(&there), description = there.levels * (int64_t)sizeof(grt_level);
    int64_t sent = description + (header.fetches ? 0 : bytes);
    message *m = outbox_open(j->rank, sent, header.fetches ? bytes : 0, false);
    if (!m) return NULL;
    header.offset += piece.remote;
    header.size = (int32_t)there.row;
    header.count = there.levels;
    char *body = outbox_append(m, header, sent, j->ticket), *local = j->local + piece.local;
    memcpy(body, there.level, description);
    if (header.fetches) {
        grt_shape here = shape_packing(&piece.shape, SIDE_LOCAL);
        outbox_expect(m, local, &here, j->ticket);
    } else {
        shape_pack(&piece.shape, local, body + description, header.type, scale_of(j));
    }
    j->done++;
    return m;
}

/* Marks a step that has sent its message itself. */
static message *const sent_already = (message *)&queue;

static message *step_bulk(job *j) {
    message *m = outbox_open(j->rank, 0, 0, true);
    if (!m) return NULL;
    shape_piece piece;
    shape_cut_piece(&j->shape, &j->cut, j->done++, &piece);
    record header = j->header;
    header.offset += piece.remote;
    header.size = (int32_t)piece.shape.row;
    outbox_append(m, header, 0, j->ticket);
    if (header.fetches) {
        outbox_expect(m, j->local + piece.local, &piece.shape, j->ticket);
        outbox_send(m);
    } else {
        outbox_send_bulk(m, j->local + piece.local, header.size, j->ticket);
    }
    return sent_already;
}

/* Starts a record with the next entries of a list, each an offset and `values` items. Gives the
 * room for the items, and the number of entries in `count`. */
static message *append_entries(job *j, int values, int64_t *count, char **items) {
    record header = j->header;
    int64_t each = (int64_t)sizeof(int64_t) + (int64_t)values * header.size;
    *count = grt_min(j->total - j->done, PIECE_BYTES / grt_max(each, header.size));
    int64_t fetched = header.fetches ? *count * header.size : 0;
    message *m = outbox_open(j->rank, *count * each, fetched, false);
    if (!m) return NULL;
    header.count = (int32_t)*count;
    char *body = outbox_append(m, header, *count * each, j->ticket);
    memcpy(body, j->offsets + j->done, *count * sizeof(int64_t));
    *items = body + *count * sizeof(int64_t);
    if (fetched)
        outbox_expect(m, j->local + j->done * header.size, &(grt_shape){.row = fetched}, j->ticket);
    return m;
}

static message *step_list(job *j) {
    int64_t count, size = j->header.size;
    char *items;
    message *m = append_entries(j, !j->header.fetches, &count, &items);
    if (!m) return NULL;
    if (!j->header.fetches)
        shape_pack(&(grt_shape){.row = count * size}, j->local + j->done * size, items,
                   j->header.type, scale_of(j));
    j->done += count;
    return m;
}

static message *step_atomics(job *j) {
    grt_atomics rest = grt_atomics_from(&j->atomics, j->done);
    int values = rest.op == GRT_ATOMIC_LOAD ? 0 : rest.op == GRT_ATOMIC_COMPARE_SWAP ? 2 : 1;
    int64_t count;
    char *items;
    message *m = append_entries(j, values, &count, &items);
    if (!m) return NULL;
    int64_t bytes = count * j->header.size;
    if (values > 0) memcpy(items, j->scaled ? &j->scale : rest.operands, bytes);
    if (values > 1) memcpy(items + bytes, rest.expected, bytes);
    j->done += count;
    return m;
}

/* ---- the queue ---- */

/* True once all of the job is in messages. */
static bool run(job *j) {
    /* Bulk data travels beside the messages, and so might be overtaken. */
    if (j->flags & GRT_ORDERED && !j->done && outbox_bulk_put_pending(j->rank)) return false;
    while (j->done < j->total) {
        message *m = j->step(j);
        if (!m) return false;
        if (m == sent_already) continue;
        if (j->flags & GRT_ONE_WAY)
            outbox_send_one_way(m);
        else if (j->flags & GRT_URGENT)
            outbox_send(m);
        else
            outbox_send_if_ripe(m, j->header.fetches && !(j->flags & GRT_BLOCKING));
    }
    return true;
}

void encode_backlog(void) {
    while (queue && run(queue)) {
        job *finished = queue;
        queue = queue->next;
        if (!queue) queue_end = &queue;
        queued--;
        if (finished->on_heap) free(finished);
    }
}

static int awaited_rank(selection chosen, bool applied) {
    engine_lock();
    int rank = outbox_awaited(chosen, applied);
    for (const job *j = queue; j && rank < 0; j = j->next)
        if (selects(chosen, j->ticket, j->rank)) rank = j->rank;
    engine_unlock();
    return rank;
}

static bool is_encoded(const job *j) {
    engine_lock();
    bool encoded = j->done == j->total;
    engine_unlock();
    return encoded;
}

/* `detachable`: the job refers to nothing that ends with the caller's start. */
static void submit(job *j, bool detachable, grt_request *request) {
    bool replied = j->header.fetches || j->step == step_bulk, overlaps = !(j->flags & GRT_BLOCKING);
    bool is_long = detachable && j->step != step_atomics && shape_bytes(&j->shape) > PIECE_BYTES;
    engine_lock();
    j->ticket = ticket_draw();
    bool encoded = !queue && run(j), detached = false;
    if (!encoded) {
        detached = detachable && overlaps && queued < MOST_QUEUED;
        job *kept = detached ? memcpy(grt_new(1, sizeof *j), j, sizeof *j) : j;
        kept->on_heap = detached;
        *queue_end = kept;
        queue_end = &kept->next;
        queued++;
    }
    engine_unlock();

    if (replied || detached) grt_request_widen(request, j->ticket);
    if (overlaps && is_long && (replied || detached)) engine_wake();
    grt_waiter waiter = grt_waiter_for("a transfer's target to take more", j->rank);
    while (!encoded && !detached && !is_encoded(j)) grt_pause(&waiter);
} /* NOLINT(clang-analyzer-core.StackAddressEscape): an encoded job has left the queue */

/* ---- operations ---- */

static void address_job(job *j, grt_place remote, unsigned flags, record header) {
    j->header = header;
    j->header.slab = remote.segment->slab->id;
    j->header.offset = slab_offset_of(remote);
    j->rank = world_rank_of(remote);
    j->flags = flags;
    j->done = 0;
    j->next = NULL;
    j->scaled = false;
}

/* The origin scales, as it packs. */
static void describe_job(job *j, record_kind kind, const grt_action *action, grt_place remote,
                         char *local) {
    address_job(j, remote, action->flags,
                (record){.kind = kind,
                         .verb = action->verb,
                         .type = action->type,
                         .fetches = action->verb == GRT_GET});
    j->local = local;
    j->scaled = action->verb == GRT_ACCUMULATE && !number_is_one(action->type, action->scale);
    if (j->scaled) memcpy(&j->scale, action->scale, grt_types[action->type].size);
}

void agent_strided(const grt_action *action, grt_place remote, char *local, const grt_shape *shape,
                   grt_request *request) {
    bool bulk =
        action->verb != GRT_ACCUMULATE && shape->row >= (shape->levels             ? LONG_ROW
                                                         : action->verb == GRT_GET ? 4096
                                                                                   : PIECE_BYTES);
    job j;
    describe_job(&j, bulk ? RECORD_BULK : RECORD_STRIDED, action, remote, local);
    j.step = bulk ? step_bulk : step_strided;
    j.shape = *shape;
    j.cut = bulk ? shape_plan_cut(shape, BULK_BYTES, 0)
                 : shape_plan_cut(shape, PIECE_BYTES, GRT_MAX_LEVELS);
    j.total = j.cut.pieces;
    submit(&j, true, request);
}

void agent_list(const grt_action *action, grt_place remote, char *local, const grt_list *list,
                grt_request *request) {
    job j;
    describe_job(&j, RECORD_LIST, action, remote, local);
    j.step = step_list;
    j.header.size = (int32_t)list->size;
    j.offsets = list->offsets;
    j.total = list->count;
    submit(&j, false, request);
}

void agent_atomics(const grt_atomics *atomics, grt_place remote, const int64_t *offsets,
                   int64_t count, grt_request *request) {
    job j;
    address_job(&j, remote, atomics->flags,
                (record){.kind = RECORD_ATOMICS,
                         .verb = atomics->op,
                         .type = atomics->type,
                         .fetches = atomics->results != NULL,
                         .size = grt_types[atomics->type].size});
    j.step = step_atomics;
    j.local = atomics->results;
    j.offsets = offsets;
    j.atomics = *atomics;
    j.total = count;
    /* A lone update, such as a notification behind a long put, can wait in the queue by itself. */
    static const int64_t no_offset = 0;
    j.scaled = count == 1 && atomics->operands && !atomics->expected;
    if (j.scaled) {
        memcpy(&j.scale, atomics->operands, j.header.size);
        j.header.offset += *offsets;
        j.offsets = &no_offset;
    }
    submit(&j, j.scaled, request);
}

/* ---- completion ---- */

static void wait_until(selection chosen, bool applied) {
    grt_waiter waiter = grt_waiter_for("a transfer's target to answer", GRT_ANY_RANK);
    while ((waiter.whom = awaited_rank(chosen, applied)) >= 0) grt_pause(&waiter);
}

void agent_wait(selection chosen) { wait_until(chosen, false); }

bool agent_test(selection chosen) {
    if (awaited_rank(chosen, false) < 0) return true;
    agent_progress();
    return awaited_rank(chosen, false) < 0;
}

bool agent_is_done(selection chosen, bool applied) { return awaited_rank(chosen, applied) < 0; }

void agent_fence(int world_rank) { wait_until((selection){grt_started(), world_rank}, true); }
