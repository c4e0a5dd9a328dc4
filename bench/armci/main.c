/* Latency and bandwidth of ARMCI, from rank 0 to the last rank. A put or an accumulate is timed
 * with the fence that completes it at the target. */
#include <string.h>

#include "armci.h"
#include "arrays.h"
#include "cases.h"

enum { SMALLEST = 8, GROWTH = 8 };

typedef struct {
    int target, bytes;
    double *remote, *local, *spare;
} transfer;

static long doubles(const transfer *t) { return t->bytes / (long)sizeof(double); }

static void get(void *context) {
    transfer *t = context;
    ARMCI_Get(t->remote, t->local, t->bytes, t->target);
}

static void put(void *context) {
    transfer *t = context;
    ARMCI_Put(t->local, t->remote, t->bytes, t->target);
    ARMCI_Fence(t->target);
}

static void accumulate(void *context) {
    transfer *t = context;
    double one = 1;
    ARMCI_Acc(ARMCI_ACC_DBL, &one, t->local, t->remote, t->bytes, t->target);
    ARMCI_Fence(t->target);
}

static void copy_privately(void *context) {
    transfer *t = context;
    memcpy(t->local, t->spare, (size_t)t->bytes);
    bench_keep(t->local);
}

static void prepare(transfer *t, double remote_value, double local_value) {
    bench_set_all(t->local, doubles(t), remote_value);
    if (GA_Nodeid() == 0) put(t);
    bench_set_all(t->local, doubles(t), local_value);
}

static bool local_holds(const transfer *t, double value) {
    return GA_Nodeid() != 0 || bench_all_equal(t->local, doubles(t), value);
}

static bool remote_holds(transfer *t, double value) {
    bench_set_all(t->local, doubles(t), -1);
    if (GA_Nodeid() == 0) get(t);
    return local_holds(t, value);
}

static void time_get(transfer *t) {
    prepare(t, 2, 0);
    double seconds = bench_measure(get, t, BENCH_ROOT).seconds;
    bench_report(seconds, local_holds(t, 2), "get.%d", t->bytes);
    if (BENCH_ON_DEBIAN || GA_Cluster_nnodes() > 1) return;
    seconds = bench_measure(copy_privately, t, BENCH_ROOT).seconds;
    bench_report(seconds, local_holds(t, 3), "get.%d@memcpy", t->bytes);
}

static void time_put(transfer *t) {
    prepare(t, 0, 4);
    double seconds = bench_measure(put, t, BENCH_ROOT).seconds;
    bench_report(seconds, remote_holds(t, 4), "put.%d", t->bytes);
}

static void time_accumulate(transfer *t) {
    prepare(t, 0, 1);
    bench_result timed = bench_measure(accumulate, t, BENCH_ROOT);
    bench_report(timed.seconds, remote_holds(t, (double)timed.calls), "acc.%d", t->bytes);
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    void **bases = bench_alloc((size_t)GA_Nnodes(), sizeof *bases);
    if (ARMCI_Malloc(bases, LARGEST) != 0) ARMCI_Error("no memory for the target", 1);
    transfer t = {.target = GA_Nnodes() - 1, .bytes = LARGEST};
    t.remote = bases[t.target];
    t.local = bench_doubles(doubles(&t), 0);
    t.spare = bench_doubles(doubles(&t), 3);

    for (t.bytes = SMALLEST; t.bytes <= LARGEST; t.bytes *= GROWTH) {
        if (bench_wanted("get.%d", t.bytes)) time_get(&t);
        if (bench_wanted("put.%d", t.bytes)) time_put(&t);
        if (bench_wanted("acc.%d", t.bytes)) time_accumulate(&t);
    }
    time_shapes(bases);
    time_counters_and_mutexes(bases);

    free(t.local);
    free(t.spare);
    ARMCI_Free(bases[GA_Nodeid()]);
    free(bases);
    return bench_finish();
}
