/* What the routes between nodes cost beside plain MPI messages, and what they do while ranks
 * compute. Rank 0 is the origin, and the last rank the target. */
#include <mpi.h>
#include <time.h>

#include "armci.h"
#include "arrays.h"

enum { SMALL = 1024, LARGEST = 16 << 20, SAMPLES = 15 };

typedef struct {
    int target, bytes;
    double *remote, *own, *local;
} transfer;

static bool is_origin(void) { return GA_Nodeid() == 0; }

static long doubles(const transfer *t) { return t->bytes / (long)sizeof(double); }

/* The target's block holds 2, and the local buffers 1. */
static void prepare(transfer *t, int bytes) {
    t->bytes = bytes;
    bench_set_all(t->own, doubles(t), 2);
    bench_set_all(t->local, doubles(t), 1);
    ARMCI_Barrier();
}

static bool was_fetched(const transfer *t) {
    return !is_origin() || bench_all_equal(t->local, doubles(t), 2);
}

static bool was_stored(const transfer *t) {
    ARMCI_Barrier();
    return GA_Nodeid() != t->target || bench_all_equal(t->own, doubles(t), 1);
}

/* ---- beside plain messages ---- */

static void get(void *context) {
    transfer *t = context;
    ARMCI_Get(t->remote, t->local, t->bytes, t->target);
}

static void put(void *context) {
    transfer *t = context;
    ARMCI_Put(t->local, t->remote, t->bytes, t->target);
    ARMCI_Fence(t->target);
}

/* Small data is asked for first, which makes a round trip. */
static void send_to_origin(void *context) {
    transfer *t = context;
    long question = 0;
    if (is_origin()) {
        if (t->bytes <= SMALL) MPI_Send(&question, 1, MPI_LONG, t->target, 0, MPI_COMM_WORLD);
        MPI_Recv(t->local, t->bytes, MPI_BYTE, t->target, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (GA_Nodeid() == t->target) {
        if (t->bytes <= SMALL)
            MPI_Recv(&question, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(t->own, t->bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
}

static void time_beside_messages(transfer *t, int bytes) {
    static const char *const verbs[] = {"get", "put"};
    for (int stores = 0; stores < 2; stores++) {
        if (!bench_wanted("%s.%d", verbs[stores], bytes)) continue;
        prepare(t, bytes);
        double seconds = bench_measure(stores ? put : get, t, BENCH_ROOT).seconds;
        bench_report(seconds, stores ? was_stored(t) : was_fetched(t), "%s.%d", verbs[stores],
                     bytes);
        prepare(t, bytes);
        seconds = bench_measure(send_to_origin, t, BENCH_ALL).seconds;
        bench_report(seconds, was_fetched(t), "%s.%d@send", verbs[stores], bytes);
    }
}

/* ---- while ranks compute ---- */

/* The time that the origin spends in the library, if both ranks compute between start and wait. */
static double time_in_library(transfer *t, bool stores, double computing) {
    double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        ARMCI_Barrier();
        double start = bench_now();
        if (is_origin() && stores) ARMCI_NbPut(t->local, t->remote, t->bytes, t->target, NULL);
        if (is_origin() && !stores) ARMCI_NbGet(t->remote, t->local, t->bytes, t->target, NULL);
        double starting = bench_now() - start;
        bench_compute_for(computing);
        start = bench_now();
        ARMCI_AllFence();
        samples[i] = starting + bench_now() - start;
    }
    double median = bench_median(samples, SAMPLES);
    armci_msg_bcast(&median, sizeof median, 0);
    return median;
}

static void measure_overlap(transfer *t, bool stores, int bytes) {
    const double shortest_computation = 2e-3;
    const char *verb = stores ? "put" : "get";
    if (!bench_wanted("overlap.%s.%d", verb, bytes)) return;
    prepare(t, bytes);
    double alone = time_in_library(t, stores, 0);
    double left = time_in_library(t, stores, shortest_computation + 4 * alone);
    bench_report_value(left < alone ? 100 * (1 - left / alone) : 0,
                       stores ? was_stored(t) : was_fetched(t), "overlap.%s.%d", verb, bytes);
}

static double processor_seconds(clockid_t clock) {
    struct timespec used;
    clock_gettime(clock, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static double used_by_other_threads(void) {
    return processor_seconds(CLOCK_PROCESS_CPUTIME_ID) - processor_seconds(CLOCK_THREAD_CPUTIME_ID);
}

static void measure_idle_agent(void) {
    const double seconds = 1;
    ARMCI_Barrier();
    double before = used_by_other_threads();
    bench_compute_for(seconds);
    double percent = 100 * (used_by_other_threads() - before) / seconds;
    armci_msg_dgop(&percent, 1, "max");
    bench_report_value(percent > 0 ? percent : 0, true, "idle_agent");
}

int main(int argc, char **argv) {
    static const int sizes[] = {8, SMALL, 64 << 10, 1 << 20, LARGEST};
    bench_start(argc, argv);
    if (GA_Nnodes() < 2) ARMCI_Error("this benchmark needs two ranks", 1);
    void **bases = bench_alloc((size_t)GA_Nnodes(), sizeof *bases);
    if (ARMCI_Malloc(bases, LARGEST) != 0) ARMCI_Error("no memory for the target", 1);
    transfer t = {.target = GA_Nnodes() - 1, .bytes = LARGEST};
    t.remote = bases[t.target];
    t.own = bases[GA_Nodeid()];
    t.local = bench_doubles(doubles(&t), 0);

    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) time_beside_messages(&t, sizes[i]);
    for (int bytes = 64 << 10; bytes <= LARGEST; bytes *= 16) {
        measure_overlap(&t, false, bytes);
        measure_overlap(&t, true, bytes);
    }
    if (bench_wanted("idle_agent")) measure_idle_agent();

    free(t.local);
    ARMCI_Free(t.own);
    free(bases);
    return bench_finish();
}
