/* A matrix product in private memory, by BLAS alone. */
#ifndef BENCH_PRODUCT_H
#define BENCH_PRODUCT_H

#include <stddef.h>
#include <stdint.h>

#ifndef BENCH_DEBIAN
#include "ga-build.h"
#endif

#if GARRAY_BLAS_INTEGER_BYTES == 8
typedef int64_t bench_blas_int;
#else
typedef int32_t bench_blas_int;
#endif

void dgemm_(const char *, const char *, const bench_blas_int *, const bench_blas_int *,
            const bench_blas_int *, const double *, const double *, const bench_blas_int *,
            const double *, const bench_blas_int *, const double *, double *,
            const bench_blas_int *, size_t, size_t);

/* c = a b, for dense column-major a of m x k and b of k x n. */
static inline void bench_blas_product(bench_blas_int m, bench_blas_int n, bench_blas_int k,
                                      const double *a, const double *b, double *c) {
    double one = 1, zero = 0;
    dgemm_("N", "N", &m, &n, &k, &one, a, &m, b, &k, &zero, c, &m, 1, 1);
}

#endif
