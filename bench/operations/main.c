/* Runs each case of cases.c at three sizes, beside its plain loop. */
#include <stdlib.h>

#include "ga.h"
#include "operations.h"

enum { BLOCK = 64, SMALL = 128, SAMPLES = 50 };

#ifdef BENCH_DEBIAN
enum { ON_DEBIAN = 1 };
#else
enum { ON_DEBIAN = 0 };
#endif

/* Debian's build would take minutes over the next size of a case that is this slow. */
static const double TOO_SLOW = 0.05;

static int create(layout kind, int n) {
    int g = GA_Create_handle();
    int dims[2] = {n, n}, length = n * n;
    int block[2] = {BLOCK, BLOCK}, grid[2] = {1, GA_Nnodes()};
    int rows[2] = {-1, n}, columns[2] = {n, -1};
    GA_Set_data(g, kind == VECTOR ? 1 : 2, kind == VECTOR ? &length : dims,
                kind == COMPLEX ? C_DCPL : C_DBL);
    if (kind == ROWS) GA_Set_chunk(g, rows);
    if (kind == COLUMNS) GA_Set_chunk(g, columns);
    if (kind == CYCLIC) GA_Set_block_cyclic(g, block);
    if (kind == SCALAPACK) GA_Set_block_cyclic_proc_grid(g, block, grid);
    if (!GA_Allocate(g)) GA_Error("no memory for the benchmark's arrays", n);
    return g;
}

static int create_from(layout kind, int n, double *values) {
    int g = create(kind, n);
    int lo[2] = {0, 0}, hi[2] = {kind == VECTOR ? n * n - 1 : n - 1, n - 1};
    double *pairs = kind == COMPLEX ? bench_alloc((size_t)n * (size_t)n, sizeof(double[2])) : NULL;
    for (long k = 0; pairs && k < 2L * n * n; k++) pairs[k] = values[k / 2];
    if (GA_Nodeid() == 0) NGA_Put(g, lo, hi, pairs ? pairs : values, &n);
    GA_Sync();
    free(pairs);
    return g;
}

static int create_mask(int n) {
    int length = n * n, one = 1, g = NGA_Create(C_INT, 1, &length, "mask", NULL);
    GA_Zero(g);
    for (int k = 0; k < length && GA_Nodeid() == 0; k += n) NGA_Put(g, &k, &k, &one, &n);
    GA_Sync();
    return g;
}

static double *table(int n, double (*value)(int, int)) {
    double *values = bench_alloc((size_t)n * (size_t)n, sizeof *values);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) values[(long)i * n + j] = value(i, j);
    return values;
}

static bool holds_at_samples(const operation *op, const workload *w) {
    bool ok = true;
    if (op->who == BENCH_ROOT && GA_Nodeid() != 0) return true;
    for (int k = 0; k < SAMPLES; k++)
        ok &= op->holds(w, 1 + k * 7919 % (w->n - 2), 1 + k * 104729 % (w->n - 2));
    return ok;
}

/* Returns the seconds that a call took. */
static double measure(const operation *op, int n) {
    workload w = {.n = n, .lo = {1, 1}, .hi = {n - 2, n - 2}};
    w.x = table(n, entry), w.y = table(n, entry), w.z = table(n, start);
    w.share = (long)(n - 2) * (n - 2) / GA_Nnodes();
    w.a = create_from(op->input, n, w.x);
    w.b = create_from(op->input, n, w.x);
    w.c = create_from(op->output, n, w.z);
    if (op->output == VECTOR) w.mask = create_mask(n);

    bench_result timed = bench_measure(op->run, &w, op->who);
    w.calls = timed.calls;
    bench_report(timed.seconds, holds_at_samples(op, &w), "%s.%d", op->name, n);
    if (!ON_DEBIAN && op->loop && n > SMALL)
        bench_report(bench_measure(op->loop, &w, op->who).seconds, true, "%s.%d@loop", op->name, n);
    GA_Destroy(w.a), GA_Destroy(w.b), GA_Destroy(w.c);
    if (op->output == VECTOR) GA_Destroy(w.mask);
    free(w.x), free(w.y), free(w.z);
    return timed.seconds;
}

int main(int argc, char **argv) {
    static const int sizes[] = {SMALL, 1000, 3162};
    bench_start(argc, argv);
    for (const operation *op = operations; op->name; op++)
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            if (!bench_wanted("%s.%d", op->name, sizes[i])) continue;
            if (measure(op, sizes[i]) > TOO_SLOW && ON_DEBIAN) break;
        }
    return bench_finish();
}
