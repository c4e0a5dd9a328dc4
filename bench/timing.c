#include "timing.h"

#include <math.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "ga.h"
#include "macdecls.h"
#ifndef BENCH_DEBIAN
#include "gax.h"
#endif

enum { BATCHES = 5, SLOW_BATCHES = 3, MAX_PREPARED_CALLS = 101, NAME_SIZE = 128 };
enum { MA_DOUBLES = 40000000 }; /* other implementations take their workspace from MA */
static const double BATCH_SECONDS = 0.01, BRIEF_BATCH_SECONDS = 0.001, PREPARED_SECONDS = 0.1;

static char **prefixes;
static int prefix_count;
static bool any_wrong;

void bench_start_mpi(void) {
    int started, provided;
    MPI_Initialized(&started);
    if (started) return;
    if (getenv("BENCH_THREAD_MULTIPLE"))
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(NULL, NULL);
}

void bench_start(int argc, char **argv) {
    prefixes = argv + 1;
    prefix_count = argc - 1;
    bench_start_mpi();
#ifndef BENCH_DEBIAN
    if (getenv("BENCH_RESILIENT") && GAX_Initialize_resilient(MPI_COMM_NULL, 0))
        GA_Error(GAX_Error_message(), 1);
#endif
    GA_Initialize();
    MA_init(C_DBL, MA_DOUBLES, MA_DOUBLES);
}

int bench_finish(void) {
    GA_Terminate();
    MPI_Finalize();
    return any_wrong;
}

bool bench_wanted(const char *name_format, ...) {
    char name[NAME_SIZE];
    va_list args;
    va_start(args, name_format);
    vsnprintf(name, sizeof name, name_format, args);
    va_end(args);
    for (int i = 0; i < prefix_count; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return true;
    return prefix_count == 0;
}

double bench_now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

void bench_compute_for(double seconds) {
    double until = bench_now() + seconds;
    while (bench_now() < until) continue;
}

static int ascending(const void *left, const void *right) {
    double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

double bench_median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

void *bench_alloc(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (memory) return memory;
    fprintf(stderr, "bench: no memory for %zu items of %zu bytes\n", count, size);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

/* Every rank gets the same answer, so that all take the same number of batches. */
static double time_batch(bench_op *op, void *context, bench_who who, long calls) {
    bool calling = who == BENCH_ALL || GA_Nodeid() == 0;
    GA_Sync();
    double start = bench_now();
    for (long i = 0; calling && i < calls; i++) op(context);
    GA_Sync();
    double seconds = bench_now() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

/* Slow calls vary less, and get fewer batches. `length` is the shortest batch so far, as a multiple
 * of the length that was asked for. */
static int batches_needed(double length) {
    if (length > 50) return 1;
    return length > 4 ? SLOW_BATCHES : BATCHES;
}

/* A batch that is too short starts the series again with more calls, so that one interrupted batch
 * can't settle their number. */
static bench_result measure(bench_op *op, void *context, bench_who who, double batch_seconds,
                            bool best) {
    const double most_growth = 32;
    double times[BATCHES], shortest = time_batch(op, context, who, 1);
    long per_batch = 1, calls = 1;
    int taken = 0;
    do {
        double seconds = time_batch(op, context, who, per_batch);
        calls += per_batch;
        shortest = fmin(shortest, seconds);
        times[taken++] = seconds;
        if (seconds < batch_seconds / 2) {
            per_batch = (long)((double)per_batch * fmin(batch_seconds / seconds, most_growth));
            shortest = batch_seconds;
            taken = 0;
        }
    } while (taken < batches_needed(shortest / batch_seconds));
    double median = bench_median(times, taken);
    return (bench_result){(best ? times[0] : median) / (double)per_batch, calls};
}

bench_result bench_measure(bench_op *op, void *context, bench_who who) {
    return measure(op, context, who, BATCH_SECONDS, false);
}

bench_result bench_measure_briefly(bench_op *op, void *context, bench_who who) {
    return measure(op, context, who, BRIEF_BATCH_SECONDS, true);
}

bench_result bench_measure_prepared(bench_op *prepare, bench_op *op, void *context) {
    double times[MAX_PREPARED_CALLS], spent = 0;
    int calls = 0;
    while (calls < SLOW_BATCHES || (calls < MAX_PREPARED_CALLS && spent < PREPARED_SECONDS)) {
        prepare(context);
        times[calls] = time_batch(op, context, BENCH_ALL, 1);
        spent += times[calls++];
    }
    return (bench_result){bench_median(times, calls), calls};
}

static void print_row(double value, bool ok, const char *name_format, va_list args) {
    int all_ok = ok;
    GA_Sync();
    MPI_Allreduce(MPI_IN_PLACE, &all_ok, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    any_wrong |= !all_ok;
    if (GA_Nodeid() != 0) return;
    vprintf(name_format, args);
    printf("\t%.6g\t%s\n", value, all_ok ? "ok" : "WRONG");
    fflush(stdout);
}

void bench_report(double seconds, bool ok, const char *name_format, ...) {
    va_list args;
    va_start(args, name_format);
    print_row(seconds * 1e6, ok, name_format, args);
    va_end(args);
}

void bench_report_value(double value, bool ok, const char *name_format, ...) {
    va_list args;
    va_start(args, name_format);
    print_row(value, ok, name_format, args);
    va_end(args);
}
