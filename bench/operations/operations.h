/* The cases of the operations suite, and what they work on. */
#ifndef BENCH_OPERATIONS_H
#define BENCH_OPERATIONS_H

#include "timing.h"

/* COMPLEX is regular, with the imaginary parts equal to the real ones. */
typedef enum { REGULAR, ROWS, COLUMNS, CYCLIC, SCALAPACK, VECTOR, COMPLEX } layout;

typedef struct {
    int n;
    int a, b, c;       /* n x n elements each; a and b hold entry(), and c start() */
    int mask;          /* beside vectors: set at the start of each row */
    int lo[2], hi[2];  /* all but the outermost rows and columns */
    double *x, *y, *z; /* private memory, n x n elements each */
    long share;        /* how many of them a baseline works on */
    double result;     /* of a reduction */
    long calls;
} workload;

typedef struct {
    const char *name;
    layout input, output;
    bench_who who;
    bench_op *run;
    bench_op *loop; /* NULL where memory is not the bound */
    /* Whether the outcome is right at row i and column j, both within the patch. */
    bool (*holds)(const workload *w, int i, int j);
} operation;

/* Ends with a NULL name. */
extern const operation operations[];

/* Small integers, so that every result is exact. */
static inline double entry(int i, int j) { return (3 * i + 7 * j) % 17 + 1; }
static inline double start(int i, int j) { return -entry(i, j); }

#endif
