/* The solvers beside LAPACK on one rank and direct ScaLAPACK. */
#include "gax.h"
#include "linalg.h"

/* Fortran routines, whose arguments are addresses and then the lengths of the strings. */
typedef void routine(const void *, ...);
routine dgesv_, dpotrf_, dsyevd_, dgeqrf_, dorgqr_, dgesdd_;
routine pdgesv_, pdpotrf_, pdsyevd_, pdgeqrf_, pdorgqr_, pdgesvd_;
#define LETTER ((size_t)1)

static int order;

/* Positive definite. */
static double entry(int i, int j) { return scattered(i, j) + (i == j) * sqrt(order); }

/* So that every unknown is 1. */
static double row_sum(int i, int j) {
    double sum = 0;
    for (j = 0; j < order; j++) sum += entry(i, j);
    return sum;
}

typedef struct {
    blas_int n, status;
    double *values;
    int a, b, x, u, v; /* arrays */

    grid grid; /* the same by hand */
    spread spread_a, spread_b, spread_u, spread_v;
    double *work;
    blas_int *integers, work_length, integer_length;
} problem;

#define LOCAL(m) (m).data, &p->n
#define WORK p->work, &p->work_length
#define INTEGERS p->integers, &p->integer_length

static void solve(problem *p) { p->status = GAX_Solve('N', p->a, p->b, p->x); }
static void solve_alone(problem *p) {
    dgesv_(&p->n, &ONE, LOCAL(p->spread_a), p->integers, LOCAL(p->spread_b), &p->status);
}
static void solve_spread(problem *p) {
    pdgesv_(&p->n, &ONE, SPREAD(p->spread_a), p->integers, SPREAD(p->spread_b), &p->status);
}
static bool solve_holds(const problem *p) {
    return fabs(bench_element(p->x, order / 2, 0) - 1) < 1e-10;
}

static void cholesky(problem *p) { p->status = GAX_Cholesky('L', p->a, p->u); }
static void cholesky_alone(problem *p) {
    dpotrf_("L", &p->n, LOCAL(p->spread_a), &p->status, LETTER);
}
static void cholesky_spread(problem *p) {
    pdpotrf_("L", &p->n, SPREAD(p->spread_a), &p->status, LETTER);
}

static void eigen(problem *p) {
    p->status = GAX_Eigh('L', p->a, GAX_NO_ARRAY, order, p->values, p->u);
}
static void eigen_alone(problem *p) {
    dsyevd_("V", "L", &p->n, LOCAL(p->spread_a), p->values, WORK, INTEGERS, &p->status, LETTER,
            LETTER);
}
static void eigen_spread(problem *p) {
    pdsyevd_("V", "L", &p->n, SPREAD(p->spread_a), p->values, SPREAD(p->spread_u), WORK, INTEGERS,
             &p->status, LETTER, LETTER);
}

static void qr(problem *p) { p->status = GAX_Qr(p->a, p->u, p->v); }
static void qr_alone(problem *p) {
    dgeqrf_(&p->n, &p->n, LOCAL(p->spread_a), p->values, WORK, &p->status);
    dorgqr_(&p->n, &p->n, &p->n, LOCAL(p->spread_a), p->values, WORK, &p->status);
}
static void qr_spread(problem *p) {
    pdgeqrf_(&p->n, &p->n, SPREAD(p->spread_a), p->values, WORK, &p->status);
    pdorgqr_(&p->n, &p->n, &p->n, SPREAD(p->spread_a), p->values, WORK, &p->status);
}

static void svd(problem *p) { p->status = GAX_Svd(p->a, p->u, p->values, p->v); }
static void svd_alone(problem *p) {
    dgesdd_("S", &p->n, &p->n, LOCAL(p->spread_a), p->values, LOCAL(p->spread_u),
            LOCAL(p->spread_v), WORK, p->integers, &p->status, LETTER);
}
static void svd_spread(problem *p) {
    pdgesvd_("V", "V", &p->n, &p->n, SPREAD(p->spread_a), p->values, SPREAD(p->spread_u),
             SPREAD(p->spread_v), WORK, &p->status, LETTER, LETTER);
}

/* Whether U diag(weights) V, or with `v` = `u` that of U and its transpose, gives an element of A.
 */
static bool factors_hold(int u, const double *weights, int v) {
    int i = order - 1, j = order - 3;
    double sum = 0;
    for (int l = 0; l < order; l++)
        sum += bench_element(u, i, l) * (weights ? weights[l] : 1) *
               (u == v ? bench_element(u, j, l) : bench_element(v, l, j));
    return fabs(sum - entry(i, j)) < 1e-9;
}
static bool cholesky_holds(const problem *p) { return factors_hold(p->u, NULL, p->u); }
static bool eigen_holds(const problem *p) { return factors_hold(p->u, p->values, p->u); }
static bool qr_holds(const problem *p) { return factors_hold(p->u, NULL, p->v); }
static bool svd_holds(const problem *p) { return factors_hold(p->u, p->values, p->v); }

typedef void solver(problem *);

static const struct method {
    const char *name;
    solver *ours, *alone, *spread;
    bool (*holds)(const problem *);
    int usual_order, spread_order; /* the largest that runs unasked; the largest for ScaLAPACK */
} methods[] = {
    {"solve", solve, solve_alone, solve_spread, solve_holds, 3000, 3000},
    {"cholesky", cholesky, cholesky_alone, cholesky_spread, cholesky_holds, 3000, 3000},
    {"eigen", eigen, eigen_alone, eigen_spread, eigen_holds, 2000, 3000},
    {"qr", qr, qr_alone, qr_spread, qr_holds, 2000, 3000},
    {"svd", svd, svd_alone, svd_spread, svd_holds, 1000, 1000},
};

static solver *timed_solver;
static bool on_this_rank;

static void run(void *context) {
    if (on_this_rank) timed_solver(context);
}

static void refill(void *context) {
    problem *p = context;
    spread_fill(&p->grid, &p->spread_a, entry);
    spread_fill(&p->grid, &p->spread_b, row_sum);
}

static double time_solver(solver *which, bool here, problem *p) {
    timed_solver = which;
    on_this_rank = here;
    double seconds = time_once(refill, run, p);
    return seconds > 0.5 ? seconds : bench_measure_prepared(refill, run, p).seconds;
}

static void time_ours(const struct method *method, double *values) {
    problem p = {.values = values,
                 .a = formula_array(order, order, entry),
                 .b = formula_array(order, 1, row_sum)};
    int *arrays[] = {&p.a, &p.b, &p.x, &p.u, &p.v};
    p.x = formula_array(order, 1, entry);
    p.u = formula_array(order, order, entry);
    p.v = formula_array(order, order, entry);
    double seconds = time_solver(method->ours, true, &p);
    bench_report(seconds, !p.status && method->holds(&p), "%s.%d", method->name, order);
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) GA_Destroy(*arrays[i]);
}

/* Gives a negative time if the routine failed. */
static double time_by_hand(solver *which, grid g, bool here, double *values) {
    int n = here ? order : 0;
    problem p = {.n = n, .values = values, .grid = g};
    spread *all[] = {&p.spread_a, &p.spread_u, &p.spread_v, &p.spread_b};
    for (int i = 0; i < 4; i++) *all[i] = spread_new(&g, n, i < 3 ? n : 1, entry);
    p.work_length = 4 * p.spread_a.local[0] * p.spread_a.local[1] + 400 * n + 100000;
    p.integer_length = 10 * n + 100;
    p.work = bench_doubles(p.work_length, 1);
    p.integers = bench_alloc(p.integer_length, sizeof *p.integers);
    double seconds = time_solver(which, here, &p);
    for (int i = 0; i < 4; i++) free(all[i]->data);
    free(p.work);
    free(p.integers);
    return p.status ? -1 : seconds;
}

static void time_method(const struct method *method) {
    double *values = bench_doubles(order, 0);
    time_ours(method, values);
    grid alone = {.block = 1, .shape = {1, 1}};
    double seconds = time_by_hand(method->alone, alone, GA_Nodeid() == 0, values);
    bench_report(seconds, seconds > 0, "%s.%d@lapack", method->name, order);
    if (order <= method->spread_order) {
        seconds = INFINITY;
        for (int smaller = order < 1000 ? 16 : 32, block = smaller; block <= 2 * smaller;
             block *= 2) {
            grid g = grid_open(1, block);
            seconds = fmin(seconds, time_by_hand(method->spread, g, true, values));
            Cblacs_gridexit(g.context);
        }
        bench_report(seconds, seconds > 0, "%s.%d@scalapack", method->name, order);
    }
    free(values);
}

int main(int argc, char **argv) {
    static const int orders[] = {100, 250, 600, 1000, 2000, 3000};
    bench_start(argc, argv);
    for (size_t m = 0; m < sizeof methods / sizeof *methods; m++)
        for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
            const char *name = methods[m].name;
            order = orders[i];
            bool named = !bench_wanted("%s.", name);
            if (bench_wanted("%s.%d", name, order) && (named || order <= methods[m].usual_order))
                time_method(&methods[m]);
        }
    return bench_finish();
}
