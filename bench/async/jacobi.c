/* The example's step, and the same step with messages. Two ranks have one edge in common, a row. */
#include <string.h>

#include "cases.h"
#include "jacobi_notify/block.h"

enum { CHECKED_STEPS = 50 };

static void step_by_notifications(void *context) { block_step(context); }

static void step_by_messages(void *context) {
    block *b = context;
    int side = b->neighbour[NORTH] >= 0 ? NORTH : SOUTH;
    double *next = b->own + block_grid(b, 1);
    MPI_Request requests[2];
    MPI_Irecv(next + block_line(b, side, 0), b->n, MPI_DOUBLE, b->neighbour[side], 0,
              MPI_COMM_WORLD, &requests[0]);
    block_relax_edges(b);
    MPI_Isend(next + block_line(b, side, 1), b->n, MPI_DOUBLE, b->neighbour[side], 0,
              MPI_COMM_WORLD, &requests[1]);
    block_relax_interior(b);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    b->steps++;
}

void time_jacobi(int n) {
    block ours, theirs;
    block_create(&ours, n);
    block_create(&theirs, n);
    /* Before they converge, and so would agree anyway. */
    while (ours.steps < CHECKED_STEPS) block_step(&ours);
    while (theirs.steps < CHECKED_STEPS) step_by_messages(&theirs);
    bool same = !memcmp(ours.own + block_grid(&ours, 0), theirs.own + block_grid(&theirs, 0),
                        sizeof(double) * (n + 2) * ours.width);
    bench_report(bench_measure(step_by_notifications, &ours, BENCH_ALL).seconds, same, "jacobi.%d",
                 n);
    bench_report(bench_measure(step_by_messages, &theirs, BENCH_ALL).seconds, same,
                 "jacobi.%d@isend", n);
    block_destroy(&theirs);
    block_destroy(&ours);
}
