/* Matrices and vectors with a serial copy on every rank. This suite covers what the sweep's small
 * arrays never reach: operands that overflow the driver's tiles, batches and chunks. */
#ifndef TESTS_OPERATIONS_MATRIX_H
#define TESTS_OPERATIONS_MATRIX_H

#include <ga.h>

#include "tests/support/harness.h"

typedef struct {
    int g;
    int ndim, dims[2]; /* a vector is one row */
    size_t size;       /* of an element */
    void *model;
} matrix;

/* A patch of a matrix. */
typedef struct {
    int lo[2], hi[2];
} window;

static inline int draw(int lowest, int highest) {
    return (int)test_random_int(&test_shared_rng, lowest, highest);
}

/* In a random layout, and with `rows` = 0 a vector. Doubles are small whole numbers, and any other
 * type holds random bytes. All ranks of the job draw alike; those of `group` make the call. */
matrix matrix_create(int group, int type, size_t size, int rows, int columns);
matrix doubles(int rows, int columns);

/* Stores the model in the array. */
void matrix_write(const matrix *m);

/* Compares the array with the model, then frees both. */
void matrix_finish(matrix *m);

window draw_window(const matrix *m, int rows, int columns);

/* The model's element number k of a window, which is read by columns if `transposed`. */
void *element(const matrix *m, const window *w, long k, bool transposed);

#define NUMBER(m, w, k) (*(double *)element(&(m), &(w), k, false))
#define PATCH(m, w) (m).g, (w).lo + 2 - (m).ndim, (w).hi + 2 - (m).ndim

#endif
