/* The memory that the library takes on a rank beyond its arrays, at its peak in each kind of work.
 * Shared pages count once, so the figure is the ranks' mean growth in proportional set size since
 * MPI started, less the arrays, plus the most that a rank took and gave back during the work. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#include "arrays.h"
#include "product.h"

enum { N = 3072, POINTS = 2000000, SMALL_ARRAYS = 1000, SMALL_ORDER = 16 };
static const double MIB = 1 << 20;

typedef struct {
    int a, b, c, *indices;
    double *buffer;
    double own_mib, array_mib; /* the program's own memory on this rank; arrays on all ranks */
} workspace;

static double proc_mib(const char *path, const char *field) {
    char line[256];
    double kib = -1;
    FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, field, strlen(field)) == 0) kib = strtod(line + strlen(field), NULL);
    if (file) fclose(file);
    if (kib < 0) {
        fprintf(stderr, "memory: found no %s in %s\n", field, path);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    return kib / 1024;
}

/* Leaves out files, whose shares change as other programs come and go. */
static double held_mib(void) {
    const char *path = "/proc/self/smaps_rollup";
    return proc_mib(path, "Pss_Anon:") + proc_mib(path, "Pss_Shmem:");
}

static double given_back_mib(void) {
    return proc_mib("/proc/self/status", "VmHWM:") - proc_mib("/proc/self/status", "VmRSS:");
}

static void forget_peak(void) {
    FILE *file = fopen("/proc/self/clear_refs", "w");
    if (!file) return; /* an older peak can only raise the figure */
    fputs("5", file);
    fclose(file);
}

/* The first run maps the other ranks' pages, which would hide the second run's peak. */
static void measure(const char *name, bool (*work)(workspace *), workspace *w) {
    if (!bench_wanted("%s", name)) return;
    bool ok = work(w);
    GA_Sync();
    forget_peak();
    ok &= work(w);
    GA_Sync();
    double passing = given_back_mib(), held = held_mib() - w->own_mib;
    GA_Dgop(&passing, 1, "max");
    GA_Dgop(&held, 1, "+");
    bench_report_value((held - w->array_mib) / GA_Nnodes() + passing, ok, "%s", name);
}

static bool idle(workspace *w) { return w->array_mib == 0; }

static bool transfer(workspace *w) {
    int lo[2] = {0, 0}, hi[2] = {N - 1, N - 1}, ld = N;
    double one = 1;
    NGA_Get(w->a, lo, hi, w->buffer, &ld);
    if (GA_Nodeid() == 0) NGA_Put(w->c, lo, hi, w->buffer, &ld);
    GA_Sync();
    NGA_Acc(w->c, lo, hi, w->buffer, &ld, &one);
    GA_Sync();
    return bench_element(w->c, N - 1, N - 1) == 1 + GA_Nnodes();
}

static bool gather_and_scatter(workspace *w) {
    double one = 1;
    bench_fill(w->c, 0);
    NGA_Gather_flat(w->b, w->buffer, w->indices, POINTS);
    NGA_Scatter_acc_flat(w->c, w->buffer, w->indices, POINTS, &one);
    GA_Sync();
    return bench_element(w->c, 0, 0) == 2 * GA_Nnodes();
}

static bool operate(workspace *w) {
    double one = 1;
    GA_Transpose(w->a, w->c);
    GA_Add(&one, w->b, &one, w->c, w->c);
    return GA_Ddot(w->a, w->c) == 3.0 * N * N;
}

static bool multiply(workspace *w) {
    GA_Dgemm('N', 'N', N, N, N, 1, w->a, w->b, 0, w->c);
    return bench_element(w->c, N - 1, 0) == 2 * N;
}

static int filled_square(workspace *w, int n, double value) {
    int matrix = bench_square(n);
    bench_fill(matrix, value);
    w->array_mib += (double)n * n * sizeof(double) / MIB;
    return matrix;
}

static bool keep_small_arrays(workspace *w) {
    int newest = 0;
    for (int i = 0; i < SMALL_ARRAYS / 2; i++) newest = filled_square(w, SMALL_ORDER, 4);
    return bench_element(newest, 0, 0) == 4;
}

/* BLAS takes its own buffers at its first large product. They are not the library's. */
static void warm_blas(double *buffer) {
    double *c = bench_doubles((long)N * N, 0);
    bench_blas_product(N, N, N / 4, buffer, buffer, c);
    free(c);
}

int main(int argc, char **argv) {
    bench_start_mpi();
    workspace w = {.buffer = bench_doubles((long)N * N, 1),
                   .indices = bench_alloc(POINTS, sizeof(int[2]))};
    for (long i = 0; i < POINTS; i++) {
        long at = i * 1000003 % ((long)N * N); /* a prime: no element twice */
        w.indices[2 * i] = (int)(at / N);
        w.indices[2 * i + 1] = (int)(at % N);
    }
    warm_blas(w.buffer);
    MPI_Barrier(MPI_COMM_WORLD);
    w.own_mib = held_mib();

    bench_start(argc, argv);
    measure("started", idle, &w);
    w.a = filled_square(&w, N, 1);
    w.b = filled_square(&w, N, 2);
    w.c = filled_square(&w, N, 0);
    measure("get_put_acc", transfer, &w);
    measure("gather_scatter", gather_and_scatter, &w);
    measure("transpose_add_dot", operate, &w);
    measure("dgemm", multiply, &w);
    measure("1000_more_arrays", keep_small_arrays, &w);
    free(w.buffer);
    free(w.indices);
    return bench_finish();
}
