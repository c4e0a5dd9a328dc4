/* A program with its own BLAS and LAPACK, whose integers have 8 bytes, as OpenMolcas has. */
#include "ga.h"
#include "tests/support/harness.h"

typedef const int64_t *wide;
static int products;

void dgemm_(const char *ta, const char *tb, wide m, wide n, wide k, const double *alpha,
            const double *a, wide lda, const double *b, wide ldb, const double *beta, double *c,
            wide ldc) {
    products++;
    for (int64_t j = 0; j < *n; j++)
        for (int64_t i = 0; i < *m; i++) {
            double sum = 0, *result = &c[i + j * *ldc];
            for (int64_t l = 0; l < *k; l++)
                sum += a[*ta == 'N' ? i + l * *lda : l + i * *lda] *
                       b[*tb == 'N' ? l + j * *ldb : j + l * *ldb];
            *result = *alpha * sum + (*beta == 0 ? 0 : *beta * *result);
        }
}

void ilaver_(int64_t *major, int64_t *minor, int64_t *patch) { *major = *minor = *patch = 3; }

void suite_set_up(void) { GA_Initialize(); }

TEST(products_are_right_and_solvers_are_refused) {
    enum { N = 150 };
    int a = NGA_Create(C_DBL, 2, (int[]){N, N}, "a", NULL), c = GA_Duplicate(a, "c");
    GA_Fill(a, &(double){2});
    GA_Dgemm('n', 't', N, N, N, 1, a, a, 0, c);
    CHECK_NEAR(GA_Ddot(a, c), 8.0 * N * N * N, 0);
    CHECK(products > 0);
    EXPECT_FATAL(GA_Spd_invert(a), "the program's LAPACK has 8-byte integers");
}
