/* What happens while ranks compute, and make no call of the library or of MPI. */
#include <string.h>
#include <time.h>

#include "network.h"

/* ---- transfers to a rank that computes ---- */

static void get_by_window(void *context) {
    transfer *t = context;
    MPI_Get(t->local, t->count, MPI_DOUBLE, t->target, 0, t->count, MPI_DOUBLE, t->window);
    MPI_Win_flush(t->target, t->window);
}

static void put_by_window(void *context) {
    transfer *t = context;
    MPI_Put(t->local, t->count, MPI_DOUBLE, t->target, 0, t->count, MPI_DOUBLE, t->window);
    MPI_Win_flush(t->target, t->window);
}

/* The median time of a call. The origin computes between calls, and starts none in the last part
 * of the target's computation. */
static double time_with_busy_target(bench_op *op, transfer *t) {
    enum { MOST_SAMPLES = 200 };
    const double busy = 0.03, margin = 0.002, between_calls = 1e-4;
    double samples[MOST_SAMPLES] = {0};
    int taken = 0;
    GA_Sync();
    double until = bench_now() + busy - margin;
    bench_compute_for(is_origin() ? margin : busy);
    while (is_origin() && taken < MOST_SAMPLES && (taken == 0 || bench_now() < until)) {
        double start = bench_now();
        op(t);
        samples[taken++] = bench_now() - start;
        bench_compute_for(between_calls);
    }
    GA_Sync();
    return bench_median(samples, taken);
}

static void time_busy_target(transfer *t, direction way, int bytes) {
    const char *name = way == GET ? "busy_get" : "busy_put";
    if (!bench_wanted("%s.%d", name, bytes)) return;
    prepare(t, bytes);
    double seconds = time_with_busy_target(way == GET ? get : put_and_fence, t);
    bench_report(seconds, matrix_shows(t, way, 1), "%s.%d", name, bytes);
    prepare(t, bytes);
    if (t->window != MPI_WIN_NULL) {
        seconds = time_with_busy_target(way == GET ? get_by_window : put_by_window, t);
        bench_report(seconds, exposed_shows(t, way, 1), "%s.%d@window", name, bytes);
    } else {
        seconds = bench_measure(get_by_messages, t, BENCH_ALL).seconds;
        bench_report(seconds, exposed_shows(t, GET, 1), "%s.%d@round trip", name, bytes);
    }
}

/* ---- all ranks fetch tiles from one another and compute on them, as NWChem's TCE does ---- */

typedef struct {
    transfer *tile;
    bench_op *fetch;
    long mean_passes;
    unsigned random;
    bool ok;
} contraction;

/* A fixed amount of work, so that processor time taken by an agent shows. */
static void compute_on_tile(contraction *c, long passes) {
    for (long i = 0; i < passes; i++) {
        c->ok &= bench_all_equal(c->tile->local, c->tile->count, 2);
        bench_keep(c->tile->local);
    }
}

static void compute_one_pass(void *context) { compute_on_tile(context, 1); }

/* The steps vary in length, or else the ranks would fall into step and wait at the same times. */
static void fetch_and_compute(void *context) {
    contraction *c = context;
    c->tile->local[0] = 0;
    c->fetch(c->tile);
    c->random = c->random * 1664525U + 1013904223U;
    compute_on_tile(c, 1 + (long)(c->random >> 16) % (2 * c->mean_passes - 1));
}

static void copy_privately(void *context) {
    transfer *t = context;
    memcpy(t->local, t->exposed, sizeof(double) * (size_t)t->count);
}

static void time_contraction(transfer *t, int microseconds) {
    enum { TILE_BYTES = 19200 };
    if (!bench_wanted("tiles.%dus", microseconds)) return;
    prepare(t, TILE_BYTES);
    t->lo[0] = t->hi[0] = (GA_Nodeid() + 1) % GA_Nnodes();
    contraction c = {.tile = t, .fetch = get, .random = (unsigned)GA_Nodeid(), .ok = true};
    copy_privately(t);
    double pass = bench_measure_briefly(compute_one_pass, &c, BENCH_ALL).seconds;
    c.mean_passes = 1 + (long)(1e-6 * microseconds / pass);
    double seconds = bench_measure(fetch_and_compute, &c, BENCH_ALL).seconds;
    bench_report(seconds, c.ok, "tiles.%dus", microseconds);
    c.fetch = copy_privately;
    seconds = bench_measure(fetch_and_compute, &c, BENCH_ALL).seconds;
    bench_report(seconds, c.ok, "tiles.%dus@memcpy", microseconds);
}

/* ---- overlap ---- */

/* The time that the origin spends in the library, if both ranks compute between start and wait. */
static double time_in_library(transfer *t, direction way, double computing) {
    enum { SAMPLES = 7 };
    double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        ga_nbhdl_t request;
        GA_Sync();
        double start = bench_now();
        GA_Init_fence();
        if (is_origin() && way == GET)
            NGA_NbGet(t->matrix, t->lo, t->hi, t->local, &t->count, &request);
        if (is_origin() && way == PUT)
            NGA_NbPut(t->matrix, t->lo, t->hi, t->local, &t->count, &request);
        double starting = bench_now() - start;
        bench_compute_for(computing);
        start = bench_now();
        if (is_origin()) NGA_NbWait(&request);
        GA_Fence();
        samples[i] = starting + bench_now() - start;
    }
    double median = bench_median(samples, SAMPLES);
    GA_Brdcst(&median, sizeof median, 0);
    return median;
}

static void measure_overlap(transfer *t, direction way, int bytes) {
    const double shortest_computation = 2e-3;
    const char *verb = way == GET ? "get" : "put";
    if (!bench_wanted("overlap.%s.%d", verb, bytes)) return;
    prepare(t, bytes);
    double alone = time_in_library(t, way, 0);
    double left = time_in_library(t, way, shortest_computation + 4 * alone);
    bench_report_value(left < alone ? 100 * (1 - left / alone) : 0, matrix_shows(t, way, 1),
                       "overlap.%s.%d", verb, bytes);
}

/* ---- the idle agent ---- */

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
    GA_Sync();
    double before = used_by_other_threads();
    bench_compute_for(seconds);
    double percent = 100 * (used_by_other_threads() - before) / seconds;
    GA_Dgop(&percent, 1, "max");
    bench_report_value(percent > 0 ? percent : 0, true, "idle_agent");
}

void time_while_computing(transfer *t) {
    for (direction way = GET; way <= PUT; way++) {
        time_busy_target(t, way, 8);
        time_busy_target(t, way, 1024);
        time_busy_target(t, way, 19200);
        measure_overlap(t, way, 160000);
        measure_overlap(t, way, 8 * MOST_DOUBLES);
    }
    time_contraction(t, 25);
    time_contraction(t, 100);
    time_contraction(t, 400);
    if (bench_wanted("idle_agent")) measure_idle_agent();
}
