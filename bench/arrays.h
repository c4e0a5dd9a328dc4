/* Arrays of doubles that several suites time, and checks of their contents. */
#ifndef BENCH_ARRAYS_H
#define BENCH_ARRAYS_H

#include <stdbool.h>
#include <stdlib.h>

#include "ga.h"
#include "timing.h"

/* An n x n matrix in the default distribution. */
static inline int bench_square(int n) {
    int dims[2] = {n, n};
    return NGA_Create(C_DBL, 2, dims, "square", NULL);
}

/* A matrix of which each rank holds one band of `band_rows` rows. */
static inline int bench_banded(int band_rows, int columns) {
    int ranks = GA_Nnodes(), dims[2] = {band_rows * ranks, columns}, blocks[2] = {ranks, 1};
    int *map = bench_alloc((size_t)ranks + 1, sizeof *map);
    for (int rank = 0; rank < ranks; rank++) map[rank] = rank * band_rows;
    int matrix = NGA_Create_irreg(C_DBL, 2, dims, "banded", blocks, map);
    free(map);
    return matrix;
}

static inline void bench_fill(int array, double value) { GA_Fill(array, &value); }

static inline double bench_element(int matrix, int i, int j) {
    int at[2] = {i, j}, ld = 1;
    double value;
    NGA_Get(matrix, at, at, &value, &ld);
    return value;
}

static inline void bench_set_all(double *values, long count, double value) {
    for (long i = 0; i < count; i++) values[i] = value;
}

static inline bool bench_all_equal(const double *values, long count, double value) {
    for (long i = 0; i < count; i++)
        if (values[i] != value) return false;
    return true;
}

/* Private memory that holds `count` copies of `value`, for free() to release. */
static inline double *bench_doubles(long count, double value) {
    double *values = bench_alloc((size_t)count, sizeof *values);
    bench_set_all(values, count, value);
    return values;
}

/* How many calls all ranks made together. */
static inline double bench_total_calls(bench_result timed, bench_who who) {
    return (double)timed.calls * (who == BENCH_ALL ? GA_Nnodes() : 1);
}

#endif
