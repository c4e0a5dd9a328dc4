/* Matrices for the linear algebra suites: as arrays, and laid out for ScaLAPACK by hand. */
#ifndef BENCH_LINALG_H
#define BENCH_LINALG_H

#include <math.h>
#include <mpi.h>

#include "arrays.h"
#include "product.h"

typedef bench_blas_int blas_int;
typedef double entry_formula(int i, int j);

/* Symmetric, and scattered over [-0.5, 0.5). */
static inline double scattered(int i, int j) {
    uint32_t bits = (uint32_t)(i < j ? i : j) * 2654435761U + (uint32_t)(i < j ? j : i) * 40503U;
    bits = (bits ^ bits >> 13) * 0x9e3779b1U;
    return (double)(bits >> 22) / 1024 - 0.5;
}

/* In the default distribution. */
static inline int formula_array(int rows, int columns, entry_formula *entry) {
    int dims[2] = {rows, columns}, lo[2], hi[2], ld = 0;
    int matrix = NGA_Create(C_DBL, 2, dims, "matrix", NULL);
    NGA_Distribution(matrix, GA_Nodeid(), lo, hi);
    if (hi[0] >= lo[0]) {
        double *block = NULL;
        NGA_Access(matrix, lo, hi, &block, &ld);
        for (int i = lo[0]; i <= hi[0]; i++)
            for (int j = lo[1]; j <= hi[1]; j++)
                block[(long)(i - lo[0]) * ld + j - lo[1]] = entry(i, j);
        NGA_Release_update(matrix, lo, hi);
    }
    GA_Sync();
    return matrix;
}

/* One call's time, as the slowest rank saw it. `prepare` may be NULL. */
static inline double time_once(bench_op *prepare, bench_op *op, void *context) {
    if (prepare) prepare(context);
    GA_Sync();
    double start = bench_now();
    op(context);
    GA_Sync();
    double seconds = bench_now() - start;
    GA_Dgop(&seconds, 1, "max");
    return seconds;
}

void Cblacs_get(blas_int context, blas_int what, blas_int *value);
void Cblacs_gridinit(blas_int *context, const char *order, blas_int rows, blas_int columns);
void Cblacs_gridinfo(blas_int context, blas_int *rows, blas_int *columns, blas_int *row,
                     blas_int *column);
void Cblacs_gridexit(blas_int context);

/* Square blocks on a grid of all ranks. */
typedef struct {
    blas_int context, block, shape[2], place[2];
} grid;

static inline grid grid_open(int rows, int block) {
    grid g = {.block = block};
    Cblacs_get(0, 0, &g.context);
    Cblacs_gridinit(&g.context, "C", rows, GA_Nnodes() / rows);
    Cblacs_gridinfo(g.context, &g.shape[0], &g.shape[1], &g.place[0], &g.place[1]);
    return g;
}

typedef struct {
    double *data;
    blas_int local[2], descriptor[9];
} spread;

static const blas_int ONE = 1;
#define SPREAD(m) (m).data, &ONE, &ONE, (m).descriptor

static inline int global_index(const grid *g, int side, long local) {
    return (int)((local / g->block * g->shape[side] + g->place[side]) * g->block +
                 local % g->block);
}

static inline void spread_fill(const grid *g, spread *m, entry_formula *entry) {
    for (long j = 0; j < m->local[1]; j++)
        for (long i = 0; i < m->local[0]; i++)
            m->data[i + j * m->local[0]] = entry(global_index(g, 0, i), global_index(g, 1, j));
}

static inline spread spread_new(const grid *g, int rows, int columns, entry_formula *entry) {
    spread m = {.descriptor = {1, g->context, rows, columns, g->block, g->block}};
    while (global_index(g, 0, m.local[0]) < rows) m.local[0]++;
    while (global_index(g, 1, m.local[1]) < columns) m.local[1]++;
    m.descriptor[8] = m.local[0] ? m.local[0] : 1;
    m.data = bench_alloc((size_t)m.local[0] * m.local[1], sizeof *m.data);
    spread_fill(g, &m, entry);
    return m;
}

#endif
