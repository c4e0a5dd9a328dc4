#include "matrix.h"

#include <ga.h>
#include <stdlib.h>

int matrix_create(int n, char *name) {
    int dims[2] = {n, n};
    int matrix = NGA_Create(C_DBL, 2, dims, name, NULL);
    if (!matrix) GA_Error("no memory for a matrix of this order", n);
    return matrix;
}

void matrix_map(int matrix, double (*f)(int, int, double, const void *), const void *context) {
    int lo[2], hi[2], ld;
    double *row;
    GA_Sync();
    NGA_Distribution(matrix, GA_Nodeid(), lo, hi);
    if (lo[0] <= hi[0]) { /* a rank may own nothing */
        NGA_Access(matrix, lo, hi, &row, &ld);
        for (int i = lo[0]; i <= hi[0]; i++, row += ld)
            for (int j = lo[1]; j <= hi[1]; j++) row[j - lo[1]] = f(i, j, row[j - lo[1]], context);
        NGA_Release_update(matrix, lo, hi);
    }
    GA_Sync();
}

static double scaled_by_row(int i, int j, double value, const void *factors) {
    (void)j;
    return value * ((const double *)factors)[i];
}

void matrix_scale_rows(int matrix, const double *factors) {
    matrix_map(matrix, scaled_by_row, factors);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) GA_Error("out of memory", 1);
    return memory;
}
