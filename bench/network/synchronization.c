/* A sync and a contended mutex, with all ranks active, beside one round trip of plain messages. */
#include "network.h"

static void write_and_sync(void *context) {
    transfer *t = context;
    int at[2] = {(GA_Nodeid() + 1) % GA_Nnodes(), 0};
    t->local[0]++;
    NGA_Put(t->matrix, at, at, t->local, &t->count);
    GA_Sync();
}

static void lock_and_unlock(void *unused) {
    (void)unused;
    GA_Lock(0);
    GA_Unlock(0);
}

static void add_under_lock(void *context) {
    transfer *t = context;
    GA_Lock(0);
    get(t);
    t->local[0]++;
    put_and_fence(t);
    GA_Unlock(0);
}

/* The target's first element ends as `first`, plus `step` for each call that a rank made. */
static void time_call(transfer *t, const char *name, bench_op *op, double first, double step) {
    if (!bench_wanted("%s", name)) return;
    prepare(t, sizeof(double));
    bench_result timed = bench_measure(op, t, BENCH_ALL);
    bool ok = bench_element(t->matrix, t->target, 0) == first + step * (double)timed.calls;
    bench_report(timed.seconds, ok, "%s", name);
    timed = bench_measure(get_by_messages, t, BENCH_ALL);
    bench_report(timed.seconds, exposed_shows(t, GET, timed.calls), "%s@round trip", name);
}

void time_synchronization(transfer *t) {
    GA_Create_mutexes(1);
    time_call(t, "sync_after_write", write_and_sync, 1, 1);
    time_call(t, "lock", lock_and_unlock, 2, 0);
    time_call(t, "lock_and_add", add_under_lock, 2, GA_Nnodes());
    GA_Destroy_mutexes();
}
