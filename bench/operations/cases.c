/* Each case is a call, a check of its outcome, and a plain loop over the same bytes. */
#include <string.h>

#include "ga.h"
#include "operations.h"

static double one = 1, minus_one = -1, three = 3;

static double output(const workload *w, int i, int j) {
    int at[2] = {GA_Ndim(w->c) == 1 ? i * w->n + j : i, j}, ld = 1;
    double x[2] = {0}; /* room for a complex number */
    NGA_Get(w->c, at, at, x, &ld);
    return x[0];
}

/* Defines a timed function, in which `w` is the workload. */
#define TIMED(name, ...)                                                                           \
    static void name(void *context) {                                                              \
        workload *w = context;                                                                     \
        __VA_ARGS__;                                                                               \
        bench_keep(w);                                                                             \
    }

/* Defines a check that c[i][j] has this value. */
#define YIELDS(name, value)                                                                        \
    static bool name(const workload *w, int i, int j) { return output(w, i, j) == (value); }

#define PATCH(array) w->array, w->lo, w->hi
#define EACH(k) for (long k = 0; k < w->share; k++) /* NOLINT(bugprone-macro-parentheses) */

/* ---- Arithmetic on patches ---- */

TIMED(fill, NGA_Fill_patch(PATCH(c), &three))
TIMED(fill_loop, EACH(k) w->z[k] = 3)
YIELDS(filled, 3)

TIMED(scale, NGA_Scale_patch(PATCH(c), &minus_one))
TIMED(scale_loop, EACH(k) w->z[k] = -w->z[k])
YIELDS(scaled, w->calls % 2 ? -start(i, j) : start(i, j))

TIMED(add, NGA_Add_patch(&one, PATCH(a), &three, PATCH(b), PATCH(c)))
TIMED(add_loop, EACH(k) w->z[k] = w->x[k] + 3 * w->y[k])
YIELDS(added, 4 * entry(i, j))

TIMED(multiply, GA_Elem_multiply_patch(PATCH(a), PATCH(b), PATCH(c)))
YIELDS(multiplied, entry(i, j) * entry(i, j))

TIMED(symmetrize, GA_Symmetrize(w->c))
YIELDS(symmetrized, (start(i, j) + start(j, i)) / 2)

/* ---- Reductions ---- */

TIMED(dot, w->result = NGA_Ddot_patch(w->a, 'n', w->lo, w->hi, w->b, 'n', w->lo, w->hi))
TIMED(dot_loop, double sum = 0; EACH(k) sum += w->x[k] * w->y[k]; w->result = sum)

static bool dot_holds(const workload *w, int i, int j) {
    if (i != 1 || j != 1) return true; /* once is enough */
    double sum = 0;
    for (int row = 1; row < w->n - 1; row++)
        for (int column = 1; column < w->n - 1; column++)
            sum += entry(row, column) * entry(row, column);
    return w->result == sum;
}

TIMED(largest, int at[2]; NGA_Select_elem(w->a, "max", &w->result, at))
TIMED(norm, GA_Norm_infinity(w->a, &w->result))
TIMED(largest_loop, double top = 0; EACH(k) top = w->x[k] > top ? w->x[k] : top; w->result = top)

static bool is_largest(const workload *w, int i, int j) {
    return w->result == 17 && w->result >= entry(i, j);
}

/* ---- Complex numbers, compared by their moduli ---- */

TIMED(largest_complex, int at[2]; double z[2]; NGA_Select_elem(w->a, "max", z, at);
      w->result = z[0])

TIMED(maximum, GA_Elem_maximum(w->a, w->b, w->c))

/* ---- Scans, with a segment for each row ---- */

TIMED(scan_add, GA_Scan_add(w->a, w->c, w->mask, 0, w->n * w->n - 1, 0))
static bool summed(const workload *w, int i, int j) {
    double sum = 0;
    for (int column = 0; column <= j; column++) sum += entry(i, column);
    return output(w, i, j) == sum;
}

TIMED(scan_copy, GA_Scan_copy(w->a, w->c, w->mask, 0, w->n * w->n - 1))
YIELDS(repeated, entry(i, 0))

/* ---- Copies ---- */

TIMED(copy_loop, memcpy(w->z, w->x, (size_t)w->share * sizeof *w->z))

static void copy_shifted(void *context) {
    workload *w = context;
    int lo[2] = {0, 0}, hi[2] = {w->n - 3, w->n - 3};
    NGA_Copy_patch('n', w->a, lo, hi, PATCH(c));
}
YIELDS(shifted, entry(i - 1, j - 1))

TIMED(copy_transposed, NGA_Copy_patch('t', PATCH(a), PATCH(c)))
YIELDS(transposed, entry(j, i))

static void copy_reshaped(void *context) {
    workload *w = context;
    int first = 0, last = (w->n - 2) * (w->n - 2) - 1;
    NGA_Copy_patch('n', w->a, &first, &last, PATCH(c));
}

static bool reshaped(const workload *w, int i, int j) {
    int k = (i - 1) * (w->n - 2) + j - 1;
    return output(w, i, j) == entry(k / w->n, k % w->n);
}

TIMED(copy, GA_Copy(w->a, w->c))
YIELDS(copied, entry(i, j))

/* ---- Transfers by one rank ---- */

/* Every second row and column. */
static int skip[2] = {2, 2};
static int half(const workload *w) { return (w->n - 1) / 2; }
static bool is_taken(int i, int j) { return i % 2 && j % 2; }
static double packed(const workload *w, int i, int j) { return w->z[i / 2 * half(w) + j / 2]; }

#define EACH_TAKEN(statement)                                                                      \
    for (long i = 0, m = half(w); i < m; i++) {                                                    \
        double *wide = w->x + 2 * i * w->n, *narrow = w->z + i * m;                                \
        for (long j = 0; j < m; j++) (statement);                                                  \
    }

TIMED(strided_get, NGA_Strided_get(PATCH(a), skip, w->z, (int[]){half(w)}))
TIMED(strided_get_loop, EACH_TAKEN(narrow[j] = wide[2 * j]))
static bool strided_got(const workload *w, int i, int j) {
    return !is_taken(i, j) || packed(w, i, j) == entry(i, j);
}

TIMED(strided_put, NGA_Strided_put(PATCH(c), skip, w->z, (int[]){half(w)}))
TIMED(strided_put_loop, EACH_TAKEN(wide[2 * j] = narrow[j]))
YIELDS(strided_stored, is_taken(i, j) ? packed(w, i, j) : start(i, j))

TIMED(strided_acc, NGA_Strided_acc(PATCH(c), skip, w->z, (int[]){half(w)}, &one))
TIMED(strided_acc_loop, EACH_TAKEN(wide[2 * j] += narrow[j]))
YIELDS(strided_added, start(i, j) + (is_taken(i, j) ? (double)w->calls * packed(w, i, j) : 0))

/* The whole array, from its middle on. */
#define WRAPPED(array)                                                                             \
    w->array, (int[]){w->n / 2, w->n / 2}, (int[]){w->n / 2 * 3 - 1, w->n / 2 * 3 - 1}, w->z, &w->n
static double wrapped(const workload *w, int i, int j) {
    return w->z[(i + w->n / 2) % w->n * w->n + (j + w->n / 2) % w->n];
}

TIMED(periodic_get, NGA_Periodic_get(WRAPPED(a)))
TIMED(periodic_loop, memcpy(w->z, w->x, (size_t)w->n *(size_t)w->n * sizeof *w->z))
static bool periodic_got(const workload *w, int i, int j) {
    return wrapped(w, i, j) == entry(i, j);
}

TIMED(periodic_put, NGA_Periodic_put(WRAPPED(c)))
YIELDS(periodic_stored, wrapped(w, i, j))

TIMED(periodic_acc, NGA_Periodic_acc(WRAPPED(c), &one))
TIMED(periodic_acc_loop, for (long k = 0, n = w->n; k < n * n; k++) w->x[k] += w->z[k])
YIELDS(periodic_added, start(i, j) + (double)w->calls * wrapped(w, i, j))

const operation operations[] = {
    {"fill_patch", REGULAR, REGULAR, BENCH_ALL, fill, fill_loop, filled},
    {"scale_patch", REGULAR, REGULAR, BENCH_ALL, scale, scale_loop, scaled},
    {"add_patch", REGULAR, REGULAR, BENCH_ALL, add, add_loop, added},
    {"add_patch_mixed", ROWS, COLUMNS, BENCH_ALL, add, add_loop, added},
    {"multiply_patch", REGULAR, REGULAR, BENCH_ALL, multiply, add_loop, multiplied},
    {"symmetrize", REGULAR, REGULAR, BENCH_ALL, symmetrize, NULL, symmetrized},
    {"dot_patch", REGULAR, REGULAR, BENCH_ALL, dot, dot_loop, dot_holds},
    {"select", REGULAR, REGULAR, BENCH_ALL, largest, largest_loop, is_largest},
    {"norm", REGULAR, REGULAR, BENCH_ALL, norm, largest_loop, is_largest},
    {"select_complex", COMPLEX, REGULAR, BENCH_ALL, largest_complex, NULL, is_largest},
    {"maximum_complex", COMPLEX, COMPLEX, BENCH_ALL, maximum, NULL, copied},
    {"scan_add", VECTOR, VECTOR, BENCH_ALL, scan_add, NULL, summed},
    {"scan_copy", VECTOR, VECTOR, BENCH_ALL, scan_copy, NULL, repeated},
    {"copy_shifted", REGULAR, REGULAR, BENCH_ALL, copy_shifted, copy_loop, shifted},
    {"copy_transposed", REGULAR, REGULAR, BENCH_ALL, copy_transposed, copy_loop, transposed},
    {"copy_reshaped", VECTOR, REGULAR, BENCH_ALL, copy_reshaped, copy_loop, reshaped},
    {"copy_rows_to_columns", ROWS, COLUMNS, BENCH_ALL, copy, copy_loop, copied},
    {"copy_to_cyclic", REGULAR, CYCLIC, BENCH_ALL, copy, copy_loop, copied},
    {"copy_from_cyclic", CYCLIC, REGULAR, BENCH_ALL, copy, copy_loop, copied},
    {"copy_to_scalapack", REGULAR, SCALAPACK, BENCH_ALL, copy, copy_loop, copied},
    {"copy_from_scalapack", SCALAPACK, REGULAR, BENCH_ALL, copy, copy_loop, copied},
    {"strided_get", REGULAR, REGULAR, BENCH_ROOT, strided_get, strided_get_loop, strided_got},
    {"strided_put", REGULAR, REGULAR, BENCH_ROOT, strided_put, strided_put_loop, strided_stored},
    {"strided_acc", REGULAR, REGULAR, BENCH_ROOT, strided_acc, strided_acc_loop, strided_added},
    {"periodic_get", REGULAR, REGULAR, BENCH_ROOT, periodic_get, periodic_loop, periodic_got},
    {"periodic_put", REGULAR, REGULAR, BENCH_ROOT, periodic_put, periodic_loop, periodic_stored},
    {"periodic_acc", REGULAR, REGULAR, BENCH_ROOT, periodic_acc, periodic_acc_loop, periodic_added},
    {NULL, REGULAR, REGULAR, BENCH_ALL, NULL, NULL, NULL},
};
