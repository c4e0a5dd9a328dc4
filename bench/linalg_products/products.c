/* GA_Dgemm beside plain BLAS and pdgemm. */
#include "linalg.h"

typedef struct {
    const char *shape;
    int size, m, n, k;
} problem;

static bool is_element_of_product(double value, int i, int j, int k) {
    for (int l = 0; l < k; l++) value -= scattered(i, l) * scattered(l, j);
    return fabs(value) < 1e-9;
}

typedef struct {
    const problem *p;
    int a, b, c;
} on_arrays;

static void multiply_arrays(void *context) {
    const on_arrays *w = context;
    GA_Dgemm('N', 'N', w->p->m, w->p->n, w->p->k, 1, w->a, w->b, 0, w->c);
}

static void time_arrays(const problem *p) {
    on_arrays w = {p, formula_array(p->m, p->k, scattered), formula_array(p->k, p->n, scattered),
                   formula_array(p->m, p->n, scattered)};
    double seconds = bench_measure(multiply_arrays, &w, BENCH_ALL).seconds;
    bool ok = is_element_of_product(bench_element(w.c, p->m - 1, 3), p->m - 1, 3, p->k) &&
              is_element_of_product(bench_element(w.c, 2, p->n - 1), 2, p->n - 1, p->k);
    bench_report(seconds, ok, "%s.%d", p->shape, p->size);
    GA_Destroy(w.a);
    GA_Destroy(w.b);
    GA_Destroy(w.c);
}

#ifndef BENCH_DEBIAN
typedef struct {
    blas_int m, n, k;
    spread a, b, c;
} by_hand;

static by_hand by_hand_new(const grid *g, int m, int n, int k) {
    return (by_hand){m,
                     n,
                     k,
                     spread_new(g, m, k, scattered),
                     spread_new(g, k, n, scattered),
                     spread_new(g, m, n, scattered)};
}

/* Frees the matrices, and tells whether this rank's first element of C was right. */
static bool by_hand_finish(const grid *g, by_hand *w) {
    bool ok = !w->c.local[0] || !w->c.local[1] ||
              is_element_of_product(w->c.data[0], global_index(g, 0, 0), global_index(g, 1, 0),
                                    (int)w->k);
    free(w->a.data);
    free(w->b.data);
    free(w->c.data);
    return ok;
}

static void multiply_share(void *context) {
    const by_hand *w = context;
    bench_blas_product(w->m, w->n, w->k, w->a.data, w->b.data, w->c.data);
}

static void time_blas(const problem *p) {
    grid alone = {.block = 1, .shape = {1, 1}};
    by_hand w = by_hand_new(&alone, p->m, p->n / GA_Nnodes(), p->k);
    double seconds = bench_measure(multiply_share, &w, BENCH_ALL).seconds;
    bench_report(seconds, by_hand_finish(&alone, &w), "%s.%d@blas", p->shape, p->size);
}

void pdgemm_(const char *, const char *, const blas_int *, const blas_int *, const blas_int *,
             const double *, ...);

static void multiply_spread(void *context) {
    const by_hand *w = context;
    double one = 1, zero = 0;
    pdgemm_("N", "N", &w->m, &w->n, &w->k, &one, SPREAD(w->a), SPREAD(w->b), &zero, SPREAD(w->c));
}

static void time_pdgemm(const problem *p) {
    double best = INFINITY;
    bool ok = true;
    for (int choice = 0; choice < 4; choice++) {
        grid g = grid_open(choice % 2 ? GA_Nnodes() : 1, choice < 2 ? 64 : 256);
        by_hand w = by_hand_new(&g, p->m, p->n, p->k);
        double seconds = time_once(NULL, multiply_spread, &w);
        if (seconds < 0.1) seconds = bench_measure(multiply_spread, &w, BENCH_ALL).seconds;
        best = fmin(best, seconds);
        ok &= by_hand_finish(&g, &w);
        Cblacs_gridexit(g.context);
    }
    bench_report(best, ok, "%s.%d@pdgemm", p->shape, p->size);
}
#endif

static void time_problem(problem p) {
    if (!bench_wanted("%s.%d", p.shape, p.size)) return;
    time_arrays(&p);
#ifndef BENCH_DEBIAN
    if (p.m == p.n && p.n == p.k) time_blas(&p);
    time_pdgemm(&p);
#endif
}

int main(int argc, char **argv) {
    enum { THIN = 64 };
    bench_start(argc, argv);
    for (int n = 64; n <= 4096; n *= 2) time_problem((problem){"square", n, n, n, n});
    for (int n = 256; n <= 4096; n *= 4) {
        time_problem((problem){"tall", n, n, THIN, THIN});
        time_problem((problem){"flat", n, n, n, THIN});
        time_problem((problem){"inner", n, THIN, THIN, n});
    }
    return bench_finish();
}
