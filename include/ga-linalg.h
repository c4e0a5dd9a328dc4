/* Linear algebra on 2-D arrays. ga.h gives the conventions. */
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
 * Collective. Matrices are row-major, as written. op(X) is X for 'N', and its transpose for 'T'. */

/* C = alpha op(A) op(B) + beta C, where op(A) is m by k and op(B) is k by n. */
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

/* The same on patches. */
void GA_Matmul_patch(char ta, char tb, const void *alpha, const void *beta, int g_a, int ailo,
                     int aihi, int ajlo, int ajhi, int g_b, int bilo, int bihi, int bjlo, int bjhi,
                     int g_c, int cilo, int cihi, int cjlo, int cjhi);
void GA_Matmul_patch64(char ta, char tb, const void *alpha, const void *beta, int g_a, int64_t ailo,
                       int64_t aihi, int64_t ajlo, int64_t ajhi, int g_b, int64_t bilo,
                       int64_t bihi, int64_t bjlo, int64_t bjhi, int g_c, int64_t cilo,
                       int64_t cihi, int64_t cjlo, int64_t cjhi);
void NGA_Matmul_patch(char ta, char tb, const void *alpha, const void *beta, int g_a,
                      const int alo[], const int ahi[], int g_b, const int blo[], const int bhi[],
                      int g_c, const int clo[], const int chi[]);
void NGA_Matmul_patch64(char ta, char tb, const void *alpha, const void *beta, int g_a,
                        const int64_t alo[], const int64_t ahi[], int g_b, const int64_t blo[],
                        const int64_t bhi[], int g_c, const int64_t clo[], const int64_t chi[]);

/* ---- Linear systems ----
 *
 * Collective. These see their arrays as Fortran does, that is, transposed: the right-hand sides are
 * the rows of B, and the solutions replace them. */

/* By LU factors. With 'N' it solves X A = B, and with 'T' it solves X A' = B. A is kept. */
void GA_Lu_solve(char trans, int g_a, int g_b);

/* By Cholesky factors. Returns 0, or the order of the first minor that isn't positive definite. */
int GA_Llt_solve(int g_a, int g_b);

/* By Cholesky factors, and then returns 0; or by LU factors if A isn't positive definite. */
int GA_Solve(int g_a, int g_b);

/* Replaces a symmetric positive definite matrix by its inverse. Returns 0 on success. */
int GA_Spd_invert(int g_a);

/* ---- Symmetric eigenproblems ----
 *
 * Collective. The eigenvalues come back on every rank in ascending order, and the eigenvectors are
 * the rows of g_v. The inputs are kept. The _seq forms give the same results. */

/* A v = lambda v. */
void GA_Diag_std(int g_a, int g_v, void *eigenvalues);
void GA_Diag_std_seq(int g_a, int g_v, void *eigenvalues);

/* A v = lambda S v, for a positive definite S. `reuse` is 0 on the first call with this S, positive
 * on later ones, and negative to say that there will be no more. */
void GA_Diag(int g_a, int g_s, int g_v, void *eigenvalues);
void GA_Diag_seq(int g_a, int g_s, int g_v, void *eigenvalues);
void GA_Diag_reuse(int reuse, int g_a, int g_s, int g_v, void *eigenvalues);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
