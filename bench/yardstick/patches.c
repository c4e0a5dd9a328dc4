/* Get, put and accumulate of a patch on the last rank. */
#include <string.h>

#include "yardstick.h"

typedef struct {
    int matrix, lo[2], hi[2], rows, columns;
    long count;
    double *buffer, *private_matrix;
} patch;

static void get(void *context) {
    patch *p = context;
    NGA_Get(p->matrix, p->lo, p->hi, p->buffer, &p->columns);
}

static void put(void *context) {
    patch *p = context;
    NGA_Put(p->matrix, p->lo, p->hi, p->buffer, &p->columns);
}

static void accumulate(void *context) {
    patch *p = context;
    double one = 1;
    NGA_Acc(p->matrix, p->lo, p->hi, p->buffer, &p->columns, &one);
}

static void copy_privately(void *context) {
    patch *p = context;
    for (long i = 0; i < p->rows; i++)
        memcpy(p->buffer + i * p->columns, p->private_matrix + i * N,
               sizeof(double) * (size_t)p->columns);
    bench_keep(p->buffer);
}

static bool buffer_holds(const patch *p, double value) {
    return bench_all_equal(p->buffer, p->count, value);
}

static bool matrix_holds(patch *p, double value) {
    bench_set_all(p->buffer, p->count, 0);
    get(p);
    return buffer_holds(p, value);
}

static void time_get(patch *p) {
    bench_fill(p->matrix, 1);
    double seconds = bench_measure(get, p, BENCH_ROOT).seconds;
    bench_report(seconds, GA_Nodeid() != 0 || buffer_holds(p, 1), "get.%dx%d", p->rows, p->columns);
}

static void time_put(patch *p) {
    bench_set_all(p->buffer, p->count, 2);
    double seconds = bench_measure(put, p, BENCH_ROOT).seconds;
    bench_report(seconds, matrix_holds(p, 2), "put.%dx%d", p->rows, p->columns);
}

static void time_accumulate(patch *p, const char *kind, bench_who who) {
    GA_Zero(p->matrix);
    bench_set_all(p->buffer, p->count, 1);
    bench_result timed = bench_measure(accumulate, p, who);
    bench_report(timed.seconds, matrix_holds(p, bench_total_calls(timed, who)), "%s.%dx%d", kind,
                 p->rows, p->columns);
}

static bool wanted(const patch *p, const char *kind) {
    return bench_wanted("%s.%dx%d", kind, p->rows, p->columns);
}

/* The same bytes moved in private memory: one measurement serves get, put and accumulate. */
static void time_plain_copy(patch *p) {
    static const char *const kinds[] = {"get", "put", "acc"};
    if (!wanted(p, "get") && !wanted(p, "put") && !wanted(p, "acc")) return;
    p->private_matrix = bench_doubles((long)p->rows * N, 3);
    double seconds = bench_measure(copy_privately, p, BENCH_ROOT).seconds;
    bool ok = GA_Nodeid() != 0 || buffer_holds(p, 3);
    for (int k = 0; k < 3; k++)
        if (wanted(p, kinds[k]))
            bench_report(seconds, ok, "%s.%dx%d@plain", kinds[k], p->rows, p->columns);
    free(p->private_matrix);
}

static void time_shape(int rows, int columns) {
    int first_row = (GA_Nnodes() - 1) * N;
    patch p = {.matrix = bench_banded(N, N),
               .lo = {first_row, 0},
               .hi = {first_row + rows - 1, columns - 1},
               .rows = rows,
               .columns = columns,
               .count = (long)rows * columns};
    p.buffer = bench_doubles(p.count, 0);
    if (wanted(&p, "get")) time_get(&p);
    if (wanted(&p, "put")) time_put(&p);
    if (wanted(&p, "acc")) time_accumulate(&p, "acc", BENCH_ROOT);
    if (wanted(&p, "acc_contended")) time_accumulate(&p, "acc_contended", BENCH_ALL);
    time_plain_copy(&p);
    free(p.buffer);
    GA_Destroy(p.matrix);
}

void time_patches(void) {
    time_shape(1, 1);
    time_shape(16, 16);
    time_shape(1024, 1);
    time_shape(512, 512);
}
