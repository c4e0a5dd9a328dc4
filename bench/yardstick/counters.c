/* A counter on the last rank, raised atomically or under a mutex. */
#include "yardstick.h"

typedef struct {
    int array, at;
} counter;

static long read_counter(counter *c) {
    long value;
    int ld = 1;
    NGA_Get(c->array, &c->at, &c->at, &value, &ld);
    return value;
}

static void read_inc(void *context) {
    counter *c = context;
    NGA_Read_inc(c->array, &c->at, 1);
}

static void add_under_mutex(void *context) {
    counter *c = context;
    int ld = 1;
    GA_Lock(0);
    long value = read_counter(c) + 1;
    GA_Init_fence();
    NGA_Put(c->array, &c->at, &c->at, &value, &ld);
    GA_Fence();
    GA_Unlock(0);
}

static void time_counter(const char *name, bench_op *op, bench_who who) {
    if (!bench_wanted("%s", name)) return;
    int length = 64 * GA_Nnodes();
    counter c = {NGA_Create(C_LONG, 1, &length, "counter", NULL), length - 1};
    GA_Zero(c.array);
    GA_Create_mutexes(1);
    bench_result timed = bench_measure(op, &c, who);
    bool ok = (double)read_counter(&c) == bench_total_calls(timed, who);
    bench_report(timed.seconds, ok, "%s", name);
    GA_Destroy_mutexes();
    GA_Destroy(c.array);
}

void time_counters(void) {
    time_counter("read_inc", read_inc, BENCH_ROOT);
    time_counter("read_inc_contended", read_inc, BENCH_ALL);
    time_counter("lock_contended", add_under_mutex, BENCH_ALL);
}
