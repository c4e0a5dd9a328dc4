/* Transfers to a rank that waits, beside the same work done with MPI_Send and MPI_Recv. */
#include "network.h"

void get(void *context) {
    transfer *t = context;
    NGA_Get(t->matrix, t->lo, t->hi, t->local, &t->count);
}

void put_and_fence(void *context) {
    transfer *t = context;
    GA_Init_fence();
    NGA_Put(t->matrix, t->lo, t->hi, t->local, &t->count);
    GA_Fence();
}

static void accumulate(void *context) {
    transfer *t = context;
    double one = 1;
    NGA_Acc(t->matrix, t->lo, t->hi, t->local, &t->count, &one);
}

static void accumulate_and_fence(void *context) {
    GA_Init_fence();
    accumulate(context);
    GA_Fence();
}

static void pass(int from, const double *source, int to, double *destination, int count) {
    if (GA_Nodeid() == from) MPI_Send(source, count, MPI_DOUBLE, to, 0, MPI_COMM_WORLD);
    if (GA_Nodeid() == to)
        MPI_Recv(destination, count, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void pass_word(int from, int to) {
    double word = 0;
    pass(from, &word, to, &word, 1);
}

void get_by_messages(void *context) {
    transfer *t = context;
    pass_word(0, t->target);
    pass(t->target, t->exposed, 0, t->local, t->count);
}

static void put_and_reply(void *context) {
    transfer *t = context;
    pass(0, t->local, t->target, t->exposed, t->count);
    pass_word(t->target, 0);
}

static void add(double *restrict sums, const double *restrict terms, int count) {
    for (int i = 0; i < count; i++) sums[i] += terms[i];
}

static void send_and_add(void *context) {
    transfer *t = context;
    pass(0, t->local, t->target, t->incoming, t->count);
    if (GA_Nodeid() == t->target) add(t->exposed, t->incoming, t->count);
}

static void add_and_reply(void *context) {
    transfer *t = context;
    send_and_add(t);
    pass_word(t->target, 0);
}

static const struct {
    const char *name;
    direction way;
    bench_op *ours, *by_messages;
} CALLS[] = {
    {"get", GET, get, get_by_messages},
    {"put", PUT, put_and_fence, put_and_reply},
    {"acc", ACCUMULATE, accumulate_and_fence, add_and_reply},
    {"acc_stream", ACCUMULATE, accumulate, send_and_add},
};

void time_transfers(transfer *t) {
    static const int sizes[] = {8, 1024, 19200, 160000, 1000000, 8 * MOST_DOUBLES};
    for (size_t c = 0; c < BENCH_COUNT(CALLS); c++) {
        for (size_t s = 0; s < BENCH_COUNT(sizes); s++) {
            if (!bench_wanted("%s.%d", CALLS[c].name, sizes[s])) continue;
            prepare(t, sizes[s]);
            bench_result timed = bench_measure(CALLS[c].ours, t, BENCH_ROOT);
            bench_report(timed.seconds, matrix_shows(t, CALLS[c].way, timed.calls), "%s.%d",
                         CALLS[c].name, sizes[s]);
            prepare(t, sizes[s]);
            timed = bench_measure(CALLS[c].by_messages, t, BENCH_ALL);
            bench_report(timed.seconds, exposed_shows(t, CALLS[c].way, timed.calls),
                         "%s.%d@messages", CALLS[c].name, sizes[s]);
        }
    }
}
