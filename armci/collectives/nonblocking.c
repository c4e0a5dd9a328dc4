#include "armci/collectives/nonblocking.h"

#include "armci/kernels/reduce.h"
#include "armci/platform/quirks.h"

enum { MOST_BYTES = 1 << 30 };

void nonblocking_barrier(const grt_group *group, request_taker taker) {
    MPI_Request request;
    if (group->size == 1) return;
    MPI_Ibarrier(group->async_comm, &request);
    taker.take(&request, taker.context);
}

void nonblocking_broadcast(const grt_group *group, void *data, int64_t bytes, int root,
                           request_taker taker) {
    for (int64_t done = 0; group->size > 1 && done < bytes; done += MOST_BYTES) {
        MPI_Request request;
        MPI_Ibcast((char *)data + done, (int)grt_min(MOST_BYTES, bytes - done), MPI_BYTE, root,
                   group->async_comm, &request);
        taker.take(&request, taker.context);
    }
}

static bool is_real(MPI_Datatype type) { return type == MPI_FLOAT || type == MPI_DOUBLE; }
static bool is_unsigned(MPI_Datatype type) { return type == MPI_UINT32_T || type == MPI_UINT64_T; }

static void keep_extreme(grt_reduction op, const void *from, void *into, int count,
                         MPI_Datatype type) {
    bool larger = op == GRT_MAX;
    if (is_real(type))
        reduction_combiner(op, type == MPI_FLOAT ? GRT_FLOAT : GRT_DOUBLE)(into, from, count);
    for (int i = 0; type == MPI_UINT32_T && i < count; i++)
        if ((((const uint32_t *)from)[i] > ((uint32_t *)into)[i]) == larger)
            ((uint32_t *)into)[i] = ((const uint32_t *)from)[i];
    for (int i = 0; type == MPI_UINT64_T && i < count; i++)
        if ((((const uint64_t *)from)[i] > ((uint64_t *)into)[i]) == larger)
            ((uint64_t *)into)[i] = ((const uint64_t *)from)[i];
}

static void keep_smaller(void *from, void *into, int *count, MPI_Datatype *type) {
    keep_extreme(GRT_MIN, from, into, *count, *type);
}

static void keep_larger(void *from, void *into, int *count, MPI_Datatype *type) {
    keep_extreme(GRT_MAX, from, into, *count, *type);
}

void nonblocking_reduce(const grt_group *group, MPI_Op op, MPI_Datatype type, void *data,
                        int64_t count, request_taker taker) {
    /* MPI's own maximum and minimum may drop a NaN. */
    bool own_op = (op == MPI_MIN || op == MPI_MAX) &&
                  (is_real(type) || (is_unsigned(type) && mpi_quirks()->unsigned_order_wrong));
    if (own_op) MPI_Op_create(op == MPI_MIN ? keep_smaller : keep_larger, true, &op);
    int size;
    MPI_Type_size(type, &size);
    for (int64_t done = 0; group->size > 1 && done < count; done += MOST_BYTES / size) {
        MPI_Request request;
        MPI_Iallreduce(MPI_IN_PLACE, (char *)data + done * size,
                       (int)grt_min(MOST_BYTES / size, count - done), type, op, group->async_comm,
                       &request);
        taker.take(&request, taker.context);
    }
    if (own_op) MPI_Op_free(&op); /* MPI keeps it while it is in use */
}
