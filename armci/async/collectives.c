/* These are MPI's own, on a communicator that the blocking collectives don't use. So they also move
 * on while a member sits in any other call of MPI or of the library. */
#include "armci/async/collectives.h"

#include <stdlib.h>

#include "armci/async/atomics.h"
#include "armci/async/future.h"

enum { MOST_BYTES = 1 << 30 };

static MPI_Request *requests;
static future_node **holders;
static int under_way, room;

/* Takes over a request that has just been started. */
static void watch(const MPI_Request *request, ARMCIX_Future *done) {
    async_lock();
    async_activate();
    if (under_way == room) {
        requests = grt_extend(requests, room, room + 4, sizeof(MPI_Request));
        holders = grt_extend(holders, room, room + 4, sizeof(future_node *));
        room += room + 4;
    }
    requests[under_way] = *request;
    holders[under_way++] = future_hold(done, "the others in a collective call", GRT_ANY_RANK);
    async_unlock();
}

void collectives_poll(void) {
    int kept = 0;
    for (int i = 0, ended; i < under_way; i++) {
        MPI_Test(&requests[i], &ended, MPI_STATUS_IGNORE);
        if (ended) {
            future_release(holders[i], 0);
        } else {
            requests[kept] = requests[i];
            holders[kept++] = holders[i];
        }
    }
    under_way = kept;
}

void collectives_close(void) {
    for (int i = 0; i < under_way; i++)
        grt_wait_mpi(&requests[i], MPI_STATUS_IGNORE, "the others in a nonblocking collective call",
                     GRT_ANY_RANK);
    free(requests);
    free(holders);
    requests = NULL;
    holders = NULL;
    under_way = room = 0;
}

static int check_done(const ARMCIX_Future *done) {
    GRT_TRY(check_pointer(done, "the future `done`"));
    return future_check(done);
}

int grt_start_barrier(const grt_group *group, ARMCIX_Future *done) {
    MPI_Request request;
    GRT_TRY(check_done(done));
    grt_fence_all();
    if (group->size == 1) return 0;
    MPI_Ibarrier(group->async_comm, &request);
    watch(&request, done);
    return 0;
}

int grt_start_broadcast(const grt_group *group, void *data, int64_t bytes, int root,
                        ARMCIX_Future *done) {
    GRT_TRY(check_done(done));
    GRT_TRY(check_buffer(data, bytes, "the size"));
    GRT_TRY(check_below(root, group->size, "the root"));
    for (int64_t at = 0; group->size > 1 && at < bytes; at += MOST_BYTES) {
        MPI_Request request;
        MPI_Ibcast((char *)data + at, (int)grt_min(MOST_BYTES, bytes - at), MPI_BYTE, root,
                   group->async_comm, &request);
        watch(&request, done);
    }
    return 0;
}

/* MPICH 4.0 compares unsigned numbers as signed ones, so these take the place of MPI's own. */
static void keep_unsigned(bool larger, const void *from, void *into, int count, MPI_Datatype type) {
    for (int i = 0; i < count; i++) {
        if (type == MPI_UINT32_T && (((const uint32_t *)from)[i] > ((uint32_t *)into)[i]) == larger)
            ((uint32_t *)into)[i] = ((const uint32_t *)from)[i];
        if (type == MPI_UINT64_T && (((const uint64_t *)from)[i] > ((uint64_t *)into)[i]) == larger)
            ((uint64_t *)into)[i] = ((const uint64_t *)from)[i];
    }
}

static void keep_smaller(void *from, void *into, int *count, MPI_Datatype *type) {
    keep_unsigned(false, from, into, *count, *type);
}

static void keep_larger(void *from, void *into, int *count, MPI_Datatype *type) {
    keep_unsigned(true, from, into, *count, *type);
}

int grt_start_reduction(const grt_group *group, ARMCIX_Op op, ARMCIX_Type type, void *data,
                        int64_t count, ARMCIX_Future *done) {
    const MPI_Op ops[] = {MPI_SUM, MPI_MIN, MPI_MAX, MPI_BAND, MPI_BOR, MPI_BXOR};
    const MPI_Datatype types[] = {MPI_INT32_T,  MPI_INT64_T, MPI_UINT32_T,
                                  MPI_UINT64_T, MPI_FLOAT,   MPI_DOUBLE};
    GRT_TRY(check_done(done));
    GRT_TRY(check_buffer(data, count, "the count"));
    GRT_TRY(atomics_check(op, type));
    if (op < ARMCIX_ADD)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT,
                        "a reduction takes ARMCIX_ADD, _MIN, _MAX, _AND, _OR or _XOR");
    MPI_Op combine = ops[op - ARMCIX_ADD];
    bool own_op =
        (type == ARMCIX_UINT32 || type == ARMCIX_UINT64) && (op == ARMCIX_MIN || op == ARMCIX_MAX);
    if (own_op) MPI_Op_create(op == ARMCIX_MIN ? keep_smaller : keep_larger, true, &combine);
    int size;
    MPI_Type_size(types[type - ARMCIX_INT32], &size);
    for (int64_t at = 0; group->size > 1 && at < count; at += MOST_BYTES / size) {
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, (char *)data + at * size,
                       (int)grt_min(MOST_BYTES / size, count - at), types[type - ARMCIX_INT32],
                       combine, group->async_comm, &request);
        watch(&request, done);
    }
    if (own_op) MPI_Op_free(&combine); /* MPI keeps it while it is in use */
    return 0;
}
