/* The C entry points of linear algebra. */
#include "ga/api/linalg.h"
#include "ga-linalg.h"
#include "gax-linalg.h"

/* ---- products ---- */

void GA_Sgemm(char ta, char tb, int m, int n, int k, float alpha, int g_a, int g_b, float beta,
              int g_c) {
    CLASSIC(api_gemm(C_FACE, GRT_FLOAT, ta, tb, m, n, k, &alpha, g_a, g_b, &beta, g_c));
}

void GA_Sgemm64(char ta, char tb, int64_t m, int64_t n, int64_t k, float alpha, int g_a, int g_b,
                float beta, int g_c) {
    CLASSIC(api_gemm(C64_FACE, GRT_FLOAT, ta, tb, m, n, k, &alpha, g_a, g_b, &beta, g_c));
}

void GA_Dgemm(char ta, char tb, int m, int n, int k, double alpha, int g_a, int g_b, double beta,
              int g_c) {
    CLASSIC(api_gemm(C_FACE, GRT_DOUBLE, ta, tb, m, n, k, &alpha, g_a, g_b, &beta, g_c));
}

void GA_Dgemm64(char ta, char tb, int64_t m, int64_t n, int64_t k, double alpha, int g_a, int g_b,
                double beta, int g_c) {
    CLASSIC(api_gemm(C64_FACE, GRT_DOUBLE, ta, tb, m, n, k, &alpha, g_a, g_b, &beta, g_c));
}

void GA_Cgemm(char ta, char tb, int m, int n, int k, SingleComplex alpha, int g_a, int g_b,
              SingleComplex beta, int g_c) {
    CLASSIC(api_gemm(C_FACE, GRT_COMPLEX_FLOAT, ta, tb, m, n, k, &alpha, g_a, g_b, &beta, g_c));
}

void GA_Cgemm64(char ta, char tb, int64_t m, int64_t n, int64_t k, SingleComplex alpha, int g_a,
                int g_b, SingleComplex beta, int g_c) {
    CLASSIC(api_gemm(C64_FACE, GRT_COMPLEX_FLOAT, ta, tb, m, n, k, &alpha, g_a, g_b, &beta, g_c));
}

void GA_Zgemm(char ta, char tb, int m, int n, int k, DoubleComplex alpha, int g_a, int g_b,
              DoubleComplex beta, int g_c) {
    CLASSIC(api_gemm(C_FACE, GRT_COMPLEX_DOUBLE, ta, tb, m, n, k, &alpha, g_a, g_b, &beta, g_c));
}

void GA_Zgemm64(char ta, char tb, int64_t m, int64_t n, int64_t k, DoubleComplex alpha, int g_a,
                int g_b, DoubleComplex beta, int g_c) {
    CLASSIC(api_gemm(C64_FACE, GRT_COMPLEX_DOUBLE, ta, tb, m, n, k, &alpha, g_a, g_b, &beta, g_c));
}

void GA_Matmul_patch(char ta, char tb, const void *alpha, const void *beta, int g_a, int ailo,
                     int aihi, int ajlo, int ajhi, int g_b, int bilo, int bihi, int bjlo, int bjhi,
                     int g_c, int cilo, int cihi, int cjlo, int cjhi) {
    CLASSIC(api_matmul_2d(C_FACE, ta, tb, alpha, beta, (matrix_bounds){g_a, ailo, aihi, ajlo, ajhi},
                          (matrix_bounds){g_b, bilo, bihi, bjlo, bjhi},
                          (matrix_bounds){g_c, cilo, cihi, cjlo, cjhi}));
}

void GA_Matmul_patch64(char ta, char tb, const void *alpha, const void *beta, int g_a, int64_t ailo,
                       int64_t aihi, int64_t ajlo, int64_t ajhi, int g_b, int64_t bilo,
                       int64_t bihi, int64_t bjlo, int64_t bjhi, int g_c, int64_t cilo,
                       int64_t cihi, int64_t cjlo, int64_t cjhi) {
    CLASSIC(api_matmul_2d(C64_FACE, ta, tb, alpha, beta,
                          (matrix_bounds){g_a, ailo, aihi, ajlo, ajhi},
                          (matrix_bounds){g_b, bilo, bihi, bjlo, bjhi},
                          (matrix_bounds){g_c, cilo, cihi, cjlo, cjhi}));
}

void NGA_Matmul_patch(char ta, char tb, const void *alpha, const void *beta, int g_a,
                      const int alo[], const int ahi[], int g_b, const int blo[], const int bhi[],
                      int g_c, const int clo[], const int chi[]) {
    CLASSIC(
        api_matmul_patch(C_FACE, ta, tb, alpha, beta, g_a, alo, ahi, g_b, blo, bhi, g_c, clo, chi));
}

void NGA_Matmul_patch64(char ta, char tb, const void *alpha, const void *beta, int g_a,
                        const int64_t alo[], const int64_t ahi[], int g_b, const int64_t blo[],
                        const int64_t bhi[], int g_c, const int64_t clo[], const int64_t chi[]) {
    CLASSIC(api_matmul_patch(C64_FACE, ta, tb, alpha, beta, g_a, alo, ahi, g_b, blo, bhi, g_c, clo,
                             chi));
}

/* ---- classic solvers ---- */

void GA_Lu_solve(char trans, int g_a, int g_b) { CLASSIC(api_lu_solve(C_FACE, trans, g_a, g_b)); }

int GA_Llt_solve(int g_a, int g_b) {
    int64_t minor = 0;
    return MINOR_RESULT(api_llt_solve(C_FACE, g_a, g_b, &minor), minor);
}

int GA_Solve(int g_a, int g_b) {
    int64_t minor = 0;
    return MINOR_RESULT(api_solve(C_FACE, g_a, g_b, &minor), minor);
}

int GA_Spd_invert(int g_a) {
    int64_t minor = 0;
    return MINOR_RESULT(api_spd_invert(C_FACE, g_a, &minor), minor);
}

void GA_Diag_std(int g_a, int g_v, void *eigenvalues) {
    CLASSIC(api_diag(C_FACE, g_a, NULL, g_v, eigenvalues, 0));
}
ALIAS(GA_Diag_std_seq, GA_Diag_std);

void GA_Diag(int g_a, int g_s, int g_v, void *eigenvalues) {
    CLASSIC(api_diag(C_FACE, g_a, &(int64_t){g_s}, g_v, eigenvalues, 0));
}
ALIAS(GA_Diag_seq, GA_Diag);

/* Factoring S is a few percent of the work, so nothing is kept between calls. */
void GA_Diag_reuse(int reuse, int g_a, int g_s, int g_v, void *eigenvalues) {
    if (reuse >= 0) CLASSIC(api_diag(C_FACE, g_a, &(int64_t){g_s}, g_v, eigenvalues, 0));
}

/* ---- the textbook convention ---- */

int GAX_Matmul(char op_a, char op_b, const void *alpha, int g_a, int g_b, const void *beta,
               int g_c) {
    return OBSERVED(api_matmul(C64_FACE, op_a, op_b, alpha, g_a, g_b, beta, g_c));
}

int GAX_Solve(char op, int g_a, int g_b, int g_x) {
    return OBSERVED(api_solve_into(C64_FACE, op, g_a, g_b, g_x));
}

int GAX_Cholesky(char uplo, int g_a, int g_factor) {
    return OBSERVED(api_cholesky(C64_FACE, uplo, g_a, g_factor));
}

int GAX_Cholesky_solve(char uplo, int g_factor, int g_b, int g_x) {
    return OBSERVED(api_cholesky_solve(C64_FACE, uplo, g_factor, g_b, g_x));
}

int GAX_Inverse(int g_a, int g_inverse) { return OBSERVED(api_inverse(C64_FACE, g_a, g_inverse)); }

int GAX_Determinant(int g_a, void *determinant) {
    return OBSERVED(api_determinant(C64_FACE, g_a, determinant));
}

int GAX_Log_determinant(int g_a, void *sign, double *logarithm) {
    return OBSERVED(api_log_determinant(C64_FACE, g_a, sign, logarithm));
}

int GAX_Eigh(char uplo, int g_a, int g_b, int64_t count, void *values, int g_vectors) {
    return OBSERVED(api_eigh(C64_FACE, uplo, g_a, g_b, count, values, g_vectors));
}

int GAX_Qr(int g_a, int g_q, int g_r) { return OBSERVED(api_qr(C64_FACE, g_a, g_q, g_r)); }

int GAX_Least_squares(int g_a, int g_b, int g_x, double cutoff, int64_t *rank) {
    return OBSERVED(api_least_squares(C64_FACE, g_a, g_b, g_x, cutoff, rank));
}

int GAX_Svd(int g_a, int g_u, void *values, int g_vh) {
    return OBSERVED(api_svd(C64_FACE, g_a, g_u, values, g_vh));
}
