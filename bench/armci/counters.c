/* Counters and mutexes in the last rank's memory, used by rank 0 or by all ranks at once. */
#include "armci.h"
#include "arrays.h"
#include "cases.h"

typedef struct {
    long *counter;
    int target;
} place;

static void fetch_and_add(void *context) {
    place *p = context;
    long old;
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &old, p->counter, 1, p->target);
}

/* Counts too: it stores one more than it did the last time. */
static void swap(void *context) {
    static long stored;
    place *p = context;
    long value = ++stored;
    ARMCI_Rmw(ARMCI_SWAP_LONG, &value, p->counter, 0, p->target);
}

static void add_under_mutex(void *context) {
    place *p = context;
    long value;
    ARMCI_Lock(0, p->target);
    ARMCI_Get(p->counter, &value, sizeof value, p->target);
    value++;
    ARMCI_Put(&value, p->counter, sizeof value, p->target);
    ARMCI_Unlock(0, p->target);
}

/* With `apart`, each rank has a counter on a cache line of its own. */
static void time_counting(const char *name, bench_op *op, bench_who who, bool apart,
                          void *blocks[]) {
    enum { LONGS_APART = 16 };
    if (!bench_wanted("%s", name)) return;
    place p = {blocks[GA_Nnodes() - 1], GA_Nnodes() - 1};
    if (apart) p.counter += (long)GA_Nodeid() * LONGS_APART;
    long total = 0;
    ARMCI_Put(&total, p.counter, sizeof total, p.target);
    ARMCI_Barrier();
    bench_result timed = bench_measure(op, &p, who);
    ARMCI_Get(p.counter, &total, sizeof total, p.target);
    long counting = who == BENCH_ALL && !apart ? GA_Nnodes() : 1;
    bench_report(timed.seconds, GA_Nodeid() != 0 || total == timed.calls * counting, "%s", name);
}

void time_counters_and_mutexes(void *blocks[]) {
    time_counting("fetch_and_add", fetch_and_add, BENCH_ROOT, false, blocks);
    time_counting("fetch_and_add.contended", fetch_and_add, BENCH_ALL, false, blocks);
    time_counting("fetch_and_add.apart", fetch_and_add, BENCH_ALL, true, blocks);
    time_counting("swap", swap, BENCH_ROOT, false, blocks);
    ARMCI_Create_mutexes(1);
    time_counting("mutex.free", add_under_mutex, BENCH_ROOT, false, blocks);
    time_counting("mutex.contended", add_under_mutex, BENCH_ALL, false, blocks);
    ARMCI_Destroy_mutexes();
}
