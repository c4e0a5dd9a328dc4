/* Gather and scatter of elements that lie all over a matrix. */
#include <stdint.h>

#include "yardstick.h"

enum { POINTS = 100000 };

typedef struct {
    int matrix, indices[POINTS][2], *subscripts[POINTS];
    double values[POINTS];
} points;

static void gather(void *context) {
    points *p = context;
    NGA_Gather(p->matrix, p->values, p->subscripts, POINTS);
}

static void scatter_accumulate(void *context) {
    points *p = context;
    double one = 1;
    NGA_Scatter_acc(p->matrix, p->values, p->subscripts, POINTS, &one);
}

void time_points(void) {
    points *p = bench_alloc(1, sizeof *p);
    p->matrix = bench_square(N);
    for (uint32_t i = 0; i < POINTS; i++) {
        uint32_t at = i * 2654435761U % (N * N); /* an odd multiplier: no element twice */
        p->indices[i][0] = (int)(at / N);
        p->indices[i][1] = (int)(at % N);
        p->subscripts[i] = p->indices[i];
    }
    if (bench_wanted("gather.100k")) {
        bench_fill(p->matrix, 1);
        double seconds = bench_measure(gather, p, BENCH_ROOT).seconds;
        bool ok = GA_Nodeid() != 0 || bench_all_equal(p->values, POINTS, 1);
        bench_report(seconds, ok, "gather.100k");
    }
    if (bench_wanted("scatter_acc.100k")) {
        GA_Zero(p->matrix);
        bench_set_all(p->values, POINTS, 1);
        bench_result timed = bench_measure(scatter_accumulate, p, BENCH_ALL);
        gather(p);
        bool ok = bench_all_equal(p->values, POINTS, bench_total_calls(timed, BENCH_ALL));
        bench_report(timed.seconds, ok, "scatter_acc.100k");
    }
    GA_Destroy(p->matrix);
    free(p);
}
