/* One exchange serves barriers, agreements and small reductions. On a node each member posts a
 * record in shared memory. A few members on one node each combine all records themselves.
 * Otherwise the node's leader does, combines with the other leaders, and posts the result. */
#include "armci/collectives/collective.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "armci/job/shared_memory.h"
#include "armci/job/wait.h"
#include "armci/platform/tags.h"

enum { FEW_SEATS = 8, MOST_MPI_BYTES = 1 << 30 };

static const char *const collective_call = "make a blocking collective call";

/* A small record shares a cache line with the flag that announces it. */
typedef struct {
    alignas(GRT_CACHE_LINE) _Atomic uint64_t round;
    alignas(16) char record[GRT_RECORD_BYTES];
} post;

/* One for each node_rank, and one for the leader's result. Rounds take the two posts in turn:
 * whoever starts a round knows that all have read the round before last. */
struct hub {
    post posts[2];
};

typedef struct {
    void *record;
    int64_t bytes, count;
    grt_combiner *combine; /* NULL for a barrier */
} exchange;

static void publish(const grt_group *group, int node_rank, const exchange *x) {
    post *mine = &group->hub[node_rank].posts[group->round % 2];
    if (x->bytes) memcpy(mine->record, x->record, x->bytes);
    atomic_store_explicit(&mine->round, group->round, memory_order_release);
}

static const void *await(const grt_group *group, int node_rank) {
    post *theirs = &group->hub[node_rank].posts[group->round % 2];
    int whom = group->world_rank[group->node_members[node_rank < group->node_size ? node_rank : 0]];
    grt_waiter waiter = grt_waiter_for("the others in a collective call", whom);
    while (atomic_load_explicit(&theirs->round, memory_order_acquire) != group->round)
        grt_pause(&waiter);
    return theirs->record;
}

static void combine_seats(const grt_group *group, const exchange *x) {
    int my_seat = group->node_rank[group->rank];
    for (int node_rank = my_seat ? 0 : 1; node_rank < group->node_size; node_rank++) {
        const void *record = await(group, node_rank);
        if (!x->combine) continue;
        if (node_rank == 0)
            memcpy(x->record, record, x->bytes);
        else
            x->combine(x->record, record, x->count);
    }
}

/* Either buffer may be NULL. */
static void swap_with_leader(const grt_group *group, int node, const void *out, void *in,
                             int64_t bytes) {
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    int rank = group->leaders[node];
    if (in) MPI_Irecv(in, (int)bytes, MPI_BYTE, rank, TAG_COLLECTIVE, group->comm, &requests[0]);
    if (out) MPI_Isend(out, (int)bytes, MPI_BYTE, rank, TAG_COLLECTIVE, group->comm, &requests[1]);
    for (int i = 0; i < 2; i++)
        grt_wait_mpi(&requests[i], MPI_STATUS_IGNORE, "the others in a collective call",
                     group->world_rank[rank]);
}

/* Both partners put the lower node's record first, and so get the same bits. */
static void combine_pair(const exchange *x, void *theirs, bool theirs_first) {
    if (!x->combine) return;
    x->combine(theirs_first ? theirs : x->record, theirs_first ? x->record : theirs, x->count);
    if (theirs_first) memcpy(x->record, theirs, x->bytes);
}

/* Recursive doubling. Nodes beyond a power of two first pair up, and one of each pair sits out. */
static void combine_nodes(const grt_group *group, const exchange *x) {
    alignas(16) char theirs[GRT_RECORD_BYTES];
    int me = group->this_node, players = 1;
    while (players * 2 <= group->nodes) players *= 2;
    int pairs = group->nodes - players;
    bool paired = me < 2 * pairs;
    if (paired && me % 2) {
        swap_with_leader(group, me - 1, x->record, NULL, x->bytes);
        swap_with_leader(group, me - 1, NULL, x->record, x->bytes);
        return;
    }
    if (paired) {
        swap_with_leader(group, me + 1, NULL, theirs, x->bytes);
        combine_pair(x, theirs, false);
    }
    int player = paired ? me / 2 : me - pairs;
    for (int bit = 1; bit < players; bit *= 2) {
        int other = player ^ bit;
        swap_with_leader(group, other < pairs ? 2 * other : other + pairs, x->record, theirs,
                         x->bytes);
        combine_pair(x, theirs, other < player);
    }
    if (paired) swap_with_leader(group, me + 1, x->record, NULL, x->bytes);
}

static void run(grt_group *group, const exchange *x, bool across_nodes) {
    int node_rank = group->node_rank[group->rank];
    wait_insist_may_block(collective_call);
    across_nodes &= group->nodes > 1;
    bool led = across_nodes || group->node_size > FEW_SEATS;
    group->round++;
    if (group->node_size > 1 && (node_rank || !led)) publish(group, node_rank, x);
    if (led && node_rank) {
        const void *result = await(group, group->node_size);
        if (x->bytes) memcpy(x->record, result, x->bytes);
        return;
    }
    combine_seats(group, x);
    if (across_nodes) combine_nodes(group, x);
    if (led && group->node_size > 1) publish(group, group->node_size, x);
}

void grt_reduce_record(grt_group *group, void *record, int64_t bytes, grt_combiner *combine,
                       int64_t count) {
    run(group, &(exchange){record, bytes, count, combine}, true);
}

void grt_barrier(grt_group *group) {
    char nothing = 0;
    grt_reduce_record(group, &nothing, 0, NULL, 0);
}

int64_t collective_node_sum(grt_group *group, int64_t value) {
    grt_combiner *add;
    reduction_find(GRT_SUM, GRT_INT64, &add);
    run(group, &(exchange){&value, sizeof value, 1, add}, false);
    return value;
}

/* Gives every member the message of the one that failed. */
static void share_message(grt_group *group, int failed_rank) {
    char text[GRT_MESSAGE_BYTES] = "";
    if (group->rank == failed_rank) strncpy(text, ARMCIX_Error_message(), sizeof text - 1);
    grt_broadcast(group, text, sizeof text, failed_rank);
    grt_set_message("%s", text);
}

static void keep_largest(void *into, const void *from, int64_t count) {
    int64_t *mine = into;
    const int64_t *theirs = from;
    for (int64_t i = 0; i < count; i++) mine[i] = grt_max(mine[i], theirs[i]);
}

int grt_agree_max(grt_group *group, int status, int64_t *values, int count) {
    enum { STATUSES = 256 };
    int64_t record[1 + GRT_AGREE_VALUES];
    GRT_TRY(grt_check_may_block(collective_call));
    record[0] = status ? (int64_t)(group->size - group->rank) * STATUSES + status : 0;
    for (int i = 0; i < count; i++) record[1 + i] = values[i];
    grt_reduce_record(group, record, (1 + count) * (int64_t)sizeof *record, keep_largest,
                      1 + count);
    for (int i = 0; i < count; i++) values[i] = record[1 + i];
    if (GRT_LIKELY(!record[0])) return 0;
    share_message(group, group->size - (int)(record[0] / STATUSES));
    return (int)(record[0] % STATUSES);
}

int grt_agree(grt_group *group, int status) { return grt_agree_max(group, status, NULL, 0); }

static void finish(MPI_Request *request) {
    grt_wait_mpi(request, MPI_STATUS_IGNORE, "the others in a collective call", GRT_ANY_RANK);
}

int grt_reduce(grt_group *group, grt_reduction op, grt_type type, void *data, int64_t count) {
    grt_combiner *combine;
    GRT_TRY(grt_check_may_block(collective_call));
    GRT_TRY(reduction_find(op, type, &combine));
    if (op >= GRT_ABS_MAX) combine(data, data, count); /* magnitudes, and truth as 0 or 1 */
    if (group->size == 1) return 0;

    int size = grt_types[type].size;
    MPI_Op mpi_op = reduction_mpi_op(op, type);
    bool by_mpi = count * size > GRT_RECORD_BYTES && mpi_op != MPI_OP_NULL &&
                  (group->nodes > 1 || group->node_size > FEW_SEATS);
    /* MPI sets aside as much again as it is given. */
    int64_t step = (by_mpi ? 4 << 20 : GRT_RECORD_BYTES) / size;
    for (int64_t done = 0; done < count; done += step) {
        int64_t now = grt_min(step, count - done);
        char *part = (char *)data + done * size;
        if (by_mpi) {
            MPI_Request request;
            MPI_Iallreduce(MPI_IN_PLACE, part, (int)now, grt_mpi_type(type), mpi_op, group->comm,
                           &request);
            finish(&request);
        } else {
            grt_reduce_record(group, part, now * size, combine, now);
        }
    }
    return 0;
}

void grt_broadcast(grt_group *group, void *data, int64_t bytes, int root) {
    wait_insist_may_block(collective_call);
    for (int64_t done = 0; group->size > 1 && done < bytes; done += MOST_MPI_BYTES) {
        MPI_Request request;
        MPI_Ibcast((char *)data + done, (int)grt_min(MOST_MPI_BYTES, bytes - done), MPI_BYTE, root,
                   group->comm, &request);
        finish(&request);
    }
}

void grt_gather_all(grt_group *group, const void *mine, int bytes, void *all) {
    MPI_Request request;
    wait_insist_may_block(collective_call);
    memmove((char *)all + (int64_t)group->rank * bytes, mine, bytes);
    MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, all, bytes, MPI_BYTE, group->comm, &request);
    finish(&request);
}

int grt_check_collective(void) { return grt_check_may_block(collective_call); }

void grt_scan(grt_group *group, const void *record, int64_t bytes, grt_combiner *combine,
              int64_t count, void *before, void *total) {
    char *all = grt_new(group->size, bytes);
    grt_gather_all(group, record, (int)bytes, all);
    for (int rank = 1; rank < group->size; rank++) {
        if (rank == group->rank) memcpy(before, all, bytes);
        combine(all, all + rank * bytes, count);
    }
    if (total) memcpy(total, all, bytes);
    free(all);
}

static int64_t hub_bytes(const grt_group *group) {
    return (group->node_size + 1) * (int64_t)sizeof(struct hub);
}

/* There is no hub yet, so this agrees through MPI. */
static int worst_status(grt_group *group, int status) {
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, group->comm, &request);
    finish(&request);
    return status;
}

int collective_open(grt_group *group) {
    if (group->size == group->nodes) return 0;
    char *memory = NULL;
    worst_status(group, 0);
    int mine = group->node_size > 1 ? shared_memory_map(group, hub_bytes(group), &memory) : 0;
    group->hub = (struct hub *)memory;
    int worst = worst_status(group, mine);
    return worst && !mine ? GRT_FAIL(worst, "another rank of the group can't map shared memory")
                          : mine;
}

void collective_close(grt_group *group) {
    shared_memory_unmap((char *)group->hub, hub_bytes(group));
}
