/* The lowest tenth of a matrix's eigenpairs, beside all of them and beside ELPA. */
#include "gax.h"
#include "linalg.h"

#ifdef BENCH_ELPA
#include <elpa/elpa.h>
#endif

typedef struct {
    int order, count, status;
    int a, vectors;
    double *values;
} problem;

static void solve(void *context) {
    problem *p = context;
    p->status = GAX_Eigh('L', p->a, GAX_NO_ARRAY, p->count, p->values, p->vectors);
}

/* Checks one row of the last pair. */
static void time_ours(int order, int count, double values[], const char *label) {
    problem p = {order,
                 count,
                 0,
                 formula_array(order, order, scattered),
                 formula_array(order, count, scattered),
                 values};
    double seconds = bench_measure(solve, &p, BENCH_ALL).seconds, sum = 0, length = 0;
    for (int j = 0; j < order; j++) {
        double element = bench_element(p.vectors, j, count - 1);
        sum += scattered(3, j) * element;
        length += element * element;
    }
    sum -= values[count - 1] * bench_element(p.vectors, 3, count - 1);
    bench_report(seconds, !p.status && fabs(sum) < 1e-9 && fabs(length - 1) < 1e-9, "lowest.%d%s",
                 order, label);
    GA_Destroy(p.a);
    GA_Destroy(p.vectors);
}

#ifdef BENCH_ELPA
typedef struct {
    elpa_t handle;
    grid grid;
    spread a, vectors;
    double *values;
    int status;
} elpa_problem;

static void refill(void *context) {
    elpa_problem *p = context;
    spread_fill(&p->grid, &p->a, scattered);
}

static void solve_by_elpa(void *context) {
    elpa_problem *p = context;
    elpa_eigenvectors(p->handle, p->a.data, p->values, p->vectors.data, &p->status);
}

static double time_elpa_once(int order, int count, int solver, int block, double values[]) {
    elpa_problem p = {.grid = grid_open(1, block), .values = values};
    p.a = spread_new(&p.grid, order, order, scattered);
    p.vectors = spread_new(&p.grid, order, order, scattered);
    p.handle = elpa_allocate(&p.status);
    const char *names[] = {"na",          "nev",        "local_nrows",
                           "local_ncols", "nblk",       "mpi_comm_parent",
                           "process_row", "process_col"};
    int settings[] = {order,           count,          p.a.local[0],
                      p.a.local[1],    block,          MPI_Comm_c2f(MPI_COMM_WORLD),
                      p.grid.place[0], p.grid.place[1]};
    for (size_t i = 0; i < BENCH_COUNT(names); i++)
        elpa_set_integer(p.handle, names[i], settings[i], &p.status);
    p.status = elpa_setup(p.handle);
    elpa_set_integer(p.handle, "solver", solver, &p.status);
    double seconds = bench_measure_prepared(refill, solve_by_elpa, &p).seconds;
    elpa_deallocate(p.handle, &(int){0});
    Cblacs_gridexit(p.grid.context);
    free(p.a.data);
    free(p.vectors.data);
    return p.status == ELPA_OK ? seconds : INFINITY;
}

static void time_elpa(int order, int count, const double expected[]) {
    double *values = bench_alloc(order, sizeof *values), seconds = INFINITY;
    for (int block = 16; block <= 32; block *= 2) {
        seconds = fmin(seconds, time_elpa_once(order, count, ELPA_SOLVER_1STAGE, block, values));
        seconds = fmin(seconds, time_elpa_once(order, count, ELPA_SOLVER_2STAGE, block, values));
    }
    bench_report(seconds, isfinite(seconds) && fabs(values[count - 1] - expected[count - 1]) < 1e-9,
                 "lowest.%d@ELPA", order);
    free(values);
}
#endif

int main(int argc, char **argv) {
    static const int orders[] = {1000, 2500};
    bench_start(argc, argv);
#ifdef BENCH_ELPA
    if (elpa_init(ELPA_API_VERSION) != ELPA_OK) GA_Error("ELPA did not start", 1);
#endif
    for (size_t i = 0; i < BENCH_COUNT(orders); i++) {
        int order = orders[i];
        if (!bench_wanted("lowest.%d", order)) continue;
        double *values = bench_alloc(order, sizeof *values);
        time_ours(order, order / 10, values, "");
        time_ours(order, order, values, "@all");
#ifdef BENCH_ELPA
        time_elpa(order, order / 10, values);
#endif
        free(values);
    }
    return bench_finish();
}
