/* Square global arrays of doubles. Every call but `allocate` is collective. */
#ifndef SCF_MATRIX_H
#define SCF_MATRIX_H

#include <stddef.h>

/* An n x n matrix of zeros. Matrices of one size have one distribution. */
int matrix_create(int n, char *name);

/* Sets each element to f(i, j, its old value, context). Owners do their own elements, in place. */
void matrix_map(int matrix, double (*f)(int, int, double, const void *), const void *context);

/* Multiplies row i by factors[i]. */
void matrix_scale_rows(int matrix, const double *factors);

/* Private memory, zeroed. Like matrix_create, it ends the job if there is none. */
void *allocate(size_t count, size_t size);

#endif
