/* The classic calls of linear algebra. gax-linalg.h has more, in the textbook convention.
 *
 * The arrays of a call have one element type: C_FLOAT, C_DBL, C_SCPL or C_DCPL. They may have any
 * layouts, and lie on different groups. Every call is collective over the smallest of those groups,
 * and acts as a sync on entry and on return. An output may be the same array as an input. */
#ifndef GARRAY_GA_LINALG_H
#define GARRAY_GA_LINALG_H

#include <stdint.h>

#include "gacommon.h"
#include "typesf2c.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Matrix products ----
 *
 * Matrices are row-major, as written. op(X) is X for 'N', its transpose for 'T', and its conjugate
 * transpose for 'C'. With beta = 0, what C held is ignored. */

/* C = alpha op(A) op(B) + beta C, on the first m by k elements of op(A), the first k by n of
 * op(B), and the first m by n of C. */
void GA_Sgemm(char ta, char tb, int m, int n, int k, float alpha, int g_a, int g_b, float beta,
              int g_c);
void GA_Sgemm64(char ta, char tb, int64_t m, int64_t n, int64_t k, float alpha, int g_a, int g_b,
                float beta, int g_c);
void GA_Dgemm(char ta, char tb, int m, int n, int k, double alpha, int g_a, int g_b, double beta,
              int g_c);
void GA_Dgemm64(char ta, char tb, int64_t m, int64_t n, int64_t k, double alpha, int g_a, int g_b,
                double beta, int g_c);
void GA_Cgemm(char ta, char tb, int m, int n, int k, SingleComplex alpha, int g_a, int g_b,
              SingleComplex beta, int g_c);
void GA_Cgemm64(char ta, char tb, int64_t m, int64_t n, int64_t k, SingleComplex alpha, int g_a,
                int g_b, SingleComplex beta, int g_c);
void GA_Zgemm(char ta, char tb, int m, int n, int k, DoubleComplex alpha, int g_a, int g_b,
              DoubleComplex beta, int g_c);
void GA_Zgemm64(char ta, char tb, int64_t m, int64_t n, int64_t k, DoubleComplex alpha, int g_a,
                int g_b, DoubleComplex beta, int g_c);

/* The same on patches, whose bounds are those in op(A) and op(B): with 'T', the patch [1:2, 3:5] is
 * the transpose of A[3:5, 1:2]. alpha and beta point to elements of the arrays' type.
 *
 * As in Global Arrays, these two see their arrays as Fortran does: i is the LAST index and j the
 * first, both from 0. In terms of C's rows they compute C = alpha op(B) op(A) + beta C. */
void GA_Matmul_patch(char ta, char tb, const void *alpha, const void *beta, int g_a, int ailo,
                     int aihi, int ajlo, int ajhi, int g_b, int bilo, int bihi, int bjlo, int bjhi,
                     int g_c, int cilo, int cihi, int cjlo, int cjhi);
void GA_Matmul_patch64(char ta, char tb, const void *alpha, const void *beta, int g_a, int64_t ailo,
                       int64_t aihi, int64_t ajlo, int64_t ajhi, int g_b, int64_t bilo,
                       int64_t bihi, int64_t bjlo, int64_t bjhi, int g_c, int64_t cilo,
                       int64_t cihi, int64_t cjlo, int64_t cjhi);

/* These two are row-major, as written. An array may have any number of dimensions, and its patch is
 * one element thick along all but two. */
void NGA_Matmul_patch(char ta, char tb, const void *alpha, const void *beta, int g_a,
                      const int alo[], const int ahi[], int g_b, const int blo[], const int bhi[],
                      int g_c, const int clo[], const int chi[]);
void NGA_Matmul_patch64(char ta, char tb, const void *alpha, const void *beta, int g_a,
                        const int64_t alo[], const int64_t ahi[], int g_b, const int64_t blo[],
                        const int64_t bhi[], int g_c, const int64_t clo[], const int64_t chi[]);

/* ---- Linear systems ----
 *
 * These see their arrays as Fortran does, that is, transposed: the right-hand sides are the rows of
 * B, and the solutions replace them. A 1-D B is one right-hand side. A is kept.
 *
 * Those that return a value print the cause of a failure and change nothing. They then return the
 * order of the first leading minor that isn't positive definite; or -1 for a singular matrix, NaN,
 * infinity or a lack of memory. */

/* By LU factors. With 'N' it solves X A = B, and with 'T' it solves X A' = B. A singular A
 * ends the job. */
void GA_Lu_solve(char trans, int g_a, int g_b);

/* Solves X A = B by Cholesky factors, and returns 0. Reads A[i][j] for j >= i alone. */
int GA_Llt_solve(int g_a, int g_b);

/* Solves X A = B by Cholesky factors, or by LU factors where A is unsymmetric or indefinite. Both 0
 * and a positive value mean success: they are what GA_Llt_solve would return. */
int GA_Solve(int g_a, int g_b);

/* Replaces a symmetric positive definite matrix by its inverse, and returns 0. Reads A[i][j] for
 * j >= i alone, and writes all of A. */
int GA_Spd_invert(int g_a);

/* ---- Symmetric eigenproblems ----
 *
 * The eigenvalues come back on every rank in ascending order, as doubles, or as floats for arrays
 * of single precision. The eigenvectors are the rows of g_v; for a complex A, those of its
 * transpose. Only the elements [i][j] with j >= i of the inputs are read, and they are kept. NaN,
 * infinity or an indefinite S ends the job. The _seq forms are the same calls. */

/* A v = lambda v. */
void GA_Diag_std(int g_a, int g_v, void *eigenvalues);
void GA_Diag_std_seq(int g_a, int g_v, void *eigenvalues);

/* A v = lambda S v, for a positive definite S. `reuse` is 0 on the first call with this S, and
 * positive on later ones. With a negative one, the call does nothing. */
void GA_Diag(int g_a, int g_s, int g_v, void *eigenvalues);
void GA_Diag_seq(int g_a, int g_s, int g_v, void *eigenvalues);
void GA_Diag_reuse(int reuse, int g_a, int g_s, int g_v, void *eigenvalues);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
