/* Whole-array operations and linear algebra. */
#include <math.h>

#include "product.h"
#include "yardstick.h"

typedef struct {
    int n, a, b, c;
    double *values;
} operands;

typedef double entry_rule(int i, int j);

static double entry(int i, int j) { return sin(0.37 * i + 0.011 * j * j) + (i == j ? 2 : 0); }

static void fill_with(int matrix, entry_rule *rule) {
    int lo[2], hi[2], ld;
    double *row;
    NGA_Distribution(matrix, GA_Nodeid(), lo, hi);
    if (lo[0] <= hi[0]) {
        NGA_Access(matrix, lo, hi, &row, &ld);
        for (int i = lo[0]; i <= hi[0]; i++, row += ld)
            for (int j = lo[1]; j <= hi[1]; j++) row[j - lo[1]] = rule(i, j);
        NGA_Release_update(matrix, lo, hi);
    }
    GA_Sync();
}

static void add(void *context) {
    operands *o = context;
    double one = 1;
    GA_Add(&one, o->a, &one, o->b, o->c);
}

static bool add_holds(const operands *o) {
    return bench_element(o->c, o->n - 1, 3) == 2 * entry(o->n - 1, 3);
}

static void dot(void *context) {
    operands *o = context;
    o->values[0] = GA_Ddot(o->a, o->b);
}

static double sum_of_squares(int n, entry_rule *rule) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) sum += pow(rule(i, j), 2);
    return sum;
}

static bool dot_holds(const operands *o) {
    return fabs(o->values[0] / sum_of_squares(o->n, entry) - 1) < 1e-9;
}

static void transpose(void *context) {
    operands *o = context;
    GA_Transpose(o->a, o->c);
}

static bool transpose_holds(const operands *o) {
    return bench_element(o->c, o->n - 1, 3) == entry(3, o->n - 1);
}

static void multiply(void *context) {
    operands *o = context;
    GA_Dgemm('N', 'N', o->n, o->n, o->n, 1, o->a, o->b, 0, o->c);
}

static bool multiply_holds(const operands *o) {
    double sum = 0;
    for (int k = 0; k < o->n; k++) sum += entry(o->n - 1, k) * entry(k, 3);
    return fabs(bench_element(o->c, o->n - 1, 3) - sum) < 1e-9 * o->n;
}

static void time_operation(const char *name, int n, entry_rule *rule, bench_op *op,
                           bool (*holds)(const operands *)) {
    if (!bench_wanted("%s.%d", name, n)) return;
    operands o = {.n = n, .values = bench_doubles(n, 0)};
    o.a = bench_square(n);
    o.b = bench_square(n);
    o.c = bench_square(n);
    fill_with(o.a, rule);
    fill_with(o.b, rule);
    GA_Zero(o.c);
    double seconds = bench_measure(op, &o, BENCH_ALL).seconds;
    bench_report(seconds, holds(&o), "%s.%d", name, n);
    GA_Destroy(o.a);
    GA_Destroy(o.b);
    GA_Destroy(o.c);
    free(o.values);
}

/* This rank's share of the product, with no communication. */
static void multiply_privately(void *context) {
    operands *o = context;
    int n = o->n;
    double *a = o->values, *b = a + (long)n * n, *c = b + (long)n * n;
    bench_blas_product(n, n / GA_Nnodes(), n, a, b, c);
}

static void time_product(int n) {
    if (!bench_wanted("dgemm.%d", n)) return;
    time_operation("dgemm", n, entry, multiply, multiply_holds);
    operands o = {.n = n, .values = bench_doubles(3L * n * n, 1)};
    double seconds = bench_measure(multiply_privately, &o, BENCH_ALL).seconds;
    bench_report(seconds, o.values[2L * n * n] == n, "dgemm.%d@plain", n);
    free(o.values);
}

static double symmetric(int i, int j) { return entry(i, j) + entry(j, i); }

static void diagonalize(void *context) {
    operands *o = context;
    GA_Diag_std(o->a, o->c, o->values);
}

/* The eigenvalues keep the trace and the Frobenius norm. */
static bool diagonalize_holds(const operands *o) {
    double trace = 0, squares = sum_of_squares(o->n, symmetric);
    for (int i = 0; i < o->n; i++) {
        trace += symmetric(i, i) - o->values[i];
        squares -= o->values[i] * o->values[i];
    }
    return fabs(trace) < 1e-7 * o->n && fabs(squares) < 1e-7 * o->n * o->n;
}

void time_algebra(void) {
    time_operation("add", N, entry, add, add_holds);
    time_operation("dot", N, entry, dot, dot_holds);
    time_operation("transpose", N, entry, transpose, transpose_holds);
    time_product(128);
    time_product(N);
    if (!BENCH_ON_DEBIAN) /* its C eigensolvers abort */
        time_operation("diag", 1000, symmetric, diagonalize, diagonalize_holds);
}
