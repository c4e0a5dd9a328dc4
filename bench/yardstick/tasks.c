/* Communication beside computation. */
#include "yardstick.h"

enum { TILE = 32, TILES = 16, ORDER = TILE * TILES };

typedef struct {
    int input, output, tickets;
    double mean_seconds;
} work;

/* A loop in the shape of a Fock build: take a ticket, get, compute, accumulate. */
static void run_tasks(void *context) {
    work *w = context;
    double tile[TILE * TILE], one = 1;
    int zero = 0, ld = TILE;
    GA_Zero(w->tickets);
    for (int ticket; (ticket = (int)NGA_Read_inc(w->tickets, &zero, 1)) < TILES * TILES;) {
        int at = ticket * 77 % (TILES * TILES), lo[2] = {at / TILES * TILE, at % TILES * TILE};
        int hi[2] = {lo[0] + TILE - 1, lo[1] + TILE - 1};
        NGA_Get(w->input, lo, hi, tile, &ld);
        bench_compute_for(w->mean_seconds * (1 + ticket % 3) / 2);
        NGA_Acc(w->output, lo, hi, tile, &ld, &one);
    }
}

static void time_task_loop(int mean_microseconds) {
    if (!bench_wanted("tasks.%dus", mean_microseconds)) return;
    int single = 1;
    work w = {.mean_seconds = 1e-6 * mean_microseconds};
    w.input = bench_square(ORDER);
    w.output = bench_square(ORDER);
    w.tickets = NGA_Create(C_LONG, 1, &single, "tickets", NULL);
    bench_fill(w.input, 1);
    GA_Zero(w.output);
    bench_result timed = bench_measure(run_tasks, &w, BENCH_ALL);
    double calls = (double)timed.calls;
    bool ok = GA_Ddot(w.input, w.output) == calls * ORDER * ORDER &&
              bench_element(w.output, ORDER - 1, 0) == calls;
    bench_report(timed.seconds, ok, "tasks.%dus", mean_microseconds);
    GA_Destroy(w.input);
    GA_Destroy(w.output);
    GA_Destroy(w.tickets);
}

/* One get from a rank that computes for 100 ms and makes no library call. */
static void time_busy_target(void) {
    enum { TRIES = 5, BAND = 4 };
    if (!bench_wanted("busy_get")) return;
    int last = GA_Nnodes() - 1, matrix = bench_banded(BAND, BAND);
    double seconds[TRIES] = {0};
    bool ok = true;
    bench_fill(matrix, 1);
    for (int i = 0; i < TRIES; i++) {
        GA_Sync();
        if (GA_Nodeid() == last) bench_compute_for(0.1);
        if (GA_Nodeid() != 0) continue;
        bench_compute_for(0.005);
        double start = bench_now();
        ok &= bench_element(matrix, last * BAND + BAND - 1, 0) == 1;
        seconds[i] = bench_now() - start;
    }
    bench_report(bench_median(seconds, TRIES), ok, "busy_get");
    GA_Destroy(matrix);
}

void time_tasks(void) {
    time_task_loop(2);
    time_task_loop(500);
    time_busy_target();
}
