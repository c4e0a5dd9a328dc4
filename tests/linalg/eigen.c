/* Symmetric and Hermitian eigenproblems. */
#include "tests/linalg/trials.h"

/* Ascending: spread out, or repeated many times, or all zero, or of very different sizes. */
static double *pick_spectrum(int order) {
    double *values = falling_values(order, 1 / trial_epsilon());
    int kind = pick(0, 6);
    for (int i = 0; i < order; i++)
        values[i] = kind < 2   ? i - 3
                    : kind < 4 ? floor(3.0 * i / order) - 1
                    : kind < 5 ? 0
                               : -values[i];
    return values;
}

static int pick_count(int order) {
    return pick(0, 1) ? order : pick(1, pick(0, 1) ? order : 1 + order / 8);
}

static void check_values(const void *found, const double expected[], int count, double tolerance) {
    const double *values = doubles_from(found, count);
    for (int i = 0; i < count; i++) CHECK_NEAR(values[i], expected[i], tolerance);
}

void eigen_trial(int order) {
    char uplo = pick_letter("LU");
    const double *spectrum = pick_spectrum(order);
    model a = with_eigenvalues(order, spectrum);
    int count = pick_count(order), g_a = array_of(triangle_only(uplo, a));
    void *values = trial_memory(count * sizeof(double));
    double tolerance = 30 * order * trial_epsilon() * norm(a);
    CHECK_OK(GAX_Eigh(uplo, g_a, GAX_NO_ARRAY, count, values, GAX_NO_ARRAY));
    check_values(values, spectrum, count, tolerance);
    CHECK_SAME(read_array(g_a), triangle_only(uplo, a));

    int g_v = count == order && pick(0, 1) ? g_a : array_for(order, count);
    values = trial_memory(count * sizeof(double));
    CHECK_OK(GAX_Eigh(uplo, g_a, GAX_NO_ARRAY, count, values, g_v));
    check_values(values, spectrum, count, tolerance);
    model v = read_array(g_v);
    CHECK_ORTHONORMAL(v);
    CHECK_CLOSE(times(a, v), scaled_columns(v, spectrum), norm(a));
}

TEST(eigenproblem) { sweep(eigen_trial); }

/* So many that several ranks each find a share, which may cut through a cluster. */
TEST(lowest_pairs_in_shares) {
    enum { ORDER = 100, COUNT = 33 };
    if (test_size == 1) SKIP("needs ScaLAPACK");
    use_scalapack(true);
    for (int trial = 0; trial < 8; trial++) {
        trial_start(trial);
        const double *spectrum = pick_spectrum(ORDER);
        model a = with_eigenvalues(ORDER, spectrum);
        int g_v = array_for(ORDER, COUNT);
        char uplo = "LU"[trial / 4];
        void *values = trial_memory(COUNT * sizeof(double));
        CHECK_OK(
            GAX_Eigh(uplo, array_of(triangle_only(uplo, a)), GAX_NO_ARRAY, COUNT, values, g_v));
        check_values(values, spectrum, COUNT, 30 * ORDER * trial_epsilon() * norm(a));
        model v = read_array(g_v);
        CHECK_ORTHONORMAL(v);
        CHECK_CLOSE(times(a, v), scaled_columns(v, spectrum), norm(a));
    }
}

/* For any invertible M, the pair M A M' and M M' has the eigenvalues of A. */
void generalized_trial(int order) {
    char uplo = pick_letter("LU");
    const double *spectrum = pick_spectrum(order);
    model m = with_singular_values(order, order, falling_values(order, 3));
    model a = rounded(times(times(m, with_eigenvalues(order, spectrum)), applied('C', m)));
    model b = rounded(times(m, applied('C', m)));
    int count = pick_count(order), g_v = pick(0, 3) ? array_for(order, count) : GAX_NO_ARRAY;
    int g_a = array_of(triangle_only(uplo, a)), g_b = array_of(triangle_only(uplo, b));
    void *values = trial_memory(count * sizeof(double));
    CHECK_OK(GAX_Eigh(uplo, g_a, g_b, count, values, g_v));
    check_values(values, spectrum, count, 30 * order * trial_epsilon() * 9 * norm(a));
    CHECK_SAME(read_array(g_b), triangle_only(uplo, b));
    if (!g_v) return;
    model v = read_array(g_v), bv = times(b, v);
    CHECK_CLOSE(times(applied('C', v), bv), identity(count), 9.0 * order / count);
    CHECK_CLOSE(times(a, v), scaled_columns(bv, doubles_from(values, count)), 9 * norm(a));
}

TEST(generalized_eigenproblem) { sweep(generalized_trial); }

/* Divide and conquer takes other paths where the matrix falls apart into blocks. */
static void sparse_trial(int order) {
    model a = zeros(order, order);
    for (int i = 0, couplings = pick(0, 2); i < order; i++) {
        AT(a, i, i) = pick(0, 2);
        if (i && pick(1, 2) <= couplings) AT(a, i, i - 1) = AT(a, i - 1, i) = 1;
    }
    int g_a = array_of(a);
    void *values = trial_memory(order * sizeof(double));
    CHECK_OK(GAX_Eigh(pick_letter("LU"), g_a, GAX_NO_ARRAY, order, values, g_a));
    model v = read_array(g_a);
    CHECK_ORTHONORMAL(v);
    CHECK_CLOSE(times(a, v), scaled_columns(v, doubles_from(values, order)), norm(a));
}

TEST(diagonal_and_tridiagonal_eigenproblems) { sweep(sparse_trial); }
