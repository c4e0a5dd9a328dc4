/* GA's broadcasts, reductions and syncs beside MPI's own. */
#include <ga.h>
#include <mpi.h>
#include <stdlib.h>

#include "timing.h"

enum { MOST_BYTES = 8 << 20 };

typedef struct {
    double *data;
    int count, rank, ranks, root;
    bool by_mpi;
} exchange;

/* The root counts the calls in the first and the last element. */
static void broadcast_stream(void *context) {
    exchange *x = context;
    if (x->rank == x->root) x->data[0] = ++x->data[x->count - 1];
    if (x->by_mpi)
        MPI_Bcast(x->data, x->count, MPI_DOUBLE, x->root, MPI_COMM_WORLD);
    else
        GA_Brdcst(x->data, x->count * (int)sizeof(double), x->root);
}

static void broadcast(void *context) {
    exchange *x = context;
    broadcast_stream(x);
    x->root = (x->root + 1) % x->ranks;
}

static void sum(void *context) {
    exchange *x = context;
    x->data[0] = x->data[x->count - 1] = (x->rank == 0) * (x->data[0] + 1);
    if (x->by_mpi)
        MPI_Allreduce(MPI_IN_PLACE, x->data, x->count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    else
        GA_Dgop(x->data, x->count, "+");
}

static void time_case(const char *name, bench_op *op, int bytes) {
    for (int by_mpi = 0; by_mpi < 2 && bench_wanted("%s.%d", name, bytes); by_mpi++) {
        exchange x = {bench_alloc(bytes, 1), bytes / (int)sizeof(double), GA_Nodeid(), GA_Nnodes(),
                      .by_mpi = by_mpi};
        for (int i = 0; i < x.count; i++) ((volatile double *)x.data)[i] = 0; /* maps the pages */
        bench_result timed = bench_measure(op, &x, BENCH_ALL);
        bool ok = x.data[0] == (double)timed.calls && x.data[x.count - 1] == x.data[0];
        bench_report(timed.seconds, ok, "%s.%d%s", name, bytes, by_mpi ? "@MPI" : "");
        free(x.data);
    }
}

static void synchronize(void *by_mpi) {
    if (by_mpi)
        MPI_Barrier(MPI_COMM_WORLD);
    else
        GA_Sync();
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    for (int bytes = 8; bytes <= MOST_BYTES; bytes *= 4) time_case("broadcast", broadcast, bytes);
    for (int bytes = 8; bytes <= MOST_BYTES; bytes *= 4)
        time_case("broadcast_stream", broadcast_stream, bytes);
    for (int bytes = 8; bytes <= MOST_BYTES; bytes *= 4) time_case("sum", sum, bytes);
    if (bench_wanted("sync")) {
        bench_report(bench_measure(synchronize, NULL, BENCH_ALL).seconds, true, "sync");
        bench_report(bench_measure(synchronize, &argc, BENCH_ALL).seconds, true, "sync@MPI");
    }
    return bench_finish();
}
