/* LU and Cholesky factors, and what they give. */
#include "tests/linalg/trials.h"

static model invertible(int order) {
    return with_singular_values(order, order, falling_values(order, pick_condition()));
}

void solve_trial(int order) {
    char op = pick_letter("NTC");
    model a = invertible(order), b = random_model(order, pick(1, 2 * order));
    int g_a = array_of(a), g_b = array_of(b), g_x = pick(0, 1) ? g_b : array_for(order, b.columns);
    CHECK_OK(GAX_Solve(op, g_a, g_b, g_x));
    model x = read_array(g_x);
    CHECK_SOLVES(applied(op, a), x, b);
    CHECK_SAME(read_array(g_a), a);

    b = random_model(order, 1);
    g_b = vector_of(b), g_x = vector_of(zeros(order, 1));
    CHECK_OK(GAX_Solve('N', g_a, g_b, g_x));
    x = read_array(g_x);
    CHECK_SOLVES(a, x, b);
    CHECK_SAME(read_array(g_b), b);
}

TEST(solve) { sweep(solve_trial); }

static void check_cholesky(char uplo, model a, int g_a, int g_factor) {
    CHECK_OK(GAX_Cholesky(uplo, g_a, g_factor));
    model factor = read_array(g_factor), lower = uplo == 'L' ? factor : applied('C', factor);
    for (int i = 0; i < a.rows; i++)
        for (int j = i + 1; j < a.rows; j++) CHECK(AT(lower, i, j) == 0);
    CHECK_CLOSE(times(lower, applied('C', lower)), a, norm(a));

    write_array(g_factor, triangle_only(uplo, factor));
    model b = random_model(a.rows, pick(1, 6));
    int g_b = array_of(b), g_x = pick(0, 1) ? g_b : array_for(a.rows, b.columns);
    CHECK_OK(GAX_Cholesky_solve(uplo, g_factor, g_b, g_x));
    model x = read_array(g_x);
    CHECK_SOLVES(a, x, b);
    CHECK_SAME(read_array(g_factor), triangle_only(uplo, factor));
}

void cholesky_trial(int order) {
    char uplo = pick_letter("LU");
    model a = positive_definite(order);
    int g_a = array_of(triangle_only(uplo, a));
    check_cholesky(uplo, a, g_a, pick(0, 1) ? g_a : array_for(order, order));
}

TEST(cholesky) { sweep(cholesky_trial); }

static void check_inverse(model a, int g_a, int g_inverse) {
    CHECK_OK(GAX_Inverse(g_a, g_inverse));
    model inverse = read_array(g_inverse);
    CHECK_SOLVES(a, inverse, identity(a.rows));
}

void inverse_trial(int order) {
    model a = invertible(order);
    int g_a = array_of(a);
    check_inverse(a, g_a, pick(0, 1) ? g_a : array_for(order, order));
}

TEST(inverse) { sweep(inverse_trial); }

TEST(arrays_laid_out_for_scalapack) {
    use_scalapack(true);
    for (int i = 0; i < 4; i++) {
        trial_start(i);
        int order = (int[]){15, 33, 48, 53}[i], rows = i == 0 ? test_size : test_size % 2 ? 1 : 2;
        model a = positive_definite(order), general = invertible(order);
        int g_a = array_in_blocks(a, 16, rows), result = array_in_blocks(a, 16, rows);
        check_cholesky("LU"[i % 2], a, g_a, result);
        CHECK_SAME(read_array(g_a), a);
        write_array(g_a, general);
        check_inverse(general, g_a, result);
    }
}

/* A triangular matrix with its rows reversed, mixed by adding the first row to the others. */
static void determinant_trial(int order) {
    model a = zeros(order, order), upper = small_integers(order, order);
    double complex expected = order / 2 % 2 ? -1 : 1;
    for (int i = 0; i < order; i++) {
        AT(upper, i, i) = (trial_is_complex() ? 1 + I : -1.5) * (i % 2 ? 0.5 : 2);
        expected *= AT(upper, i, i);
        for (int j = i; j < order; j++)
            AT(a, order - 1 - i, j) = AT(upper, i, j) / (j > i ? 8 * order : 1);
    }
    for (int i = 1; i < order; i++) AT(a, i, order - 1) += AT(a, 0, order - 1);
    int g_a = array_of(a);
    void *value = element_of(NAN), *sign = element_of(NAN);
    double logarithm = NAN, tolerance = 30 * order * trial_epsilon();
    CHECK_OK(GAX_Determinant(g_a, value));
    CHECK_OK(GAX_Log_determinant(g_a, sign, &logarithm));
    CHECK_NEAR(element_value(value), expected, tolerance * cabs(expected));
    CHECK_NEAR(element_value(sign), expected / cabs(expected), tolerance);
    CHECK_NEAR(logarithm, log(cabs(expected)), tolerance);
}

TEST(determinant) { sweep(determinant_trial); }

TEST(determinant_of_singular_and_huge_matrices) {
    trial_start(0);
    model a = identity(6);
    for (int i = 0; i < 6; i++) AT(a, i, i) = i < 3 ? 0x1p900 : 0x1p-900;
    double value = NAN, sign = NAN, logarithm = NAN;
    CHECK_OK(GAX_Determinant(array_of(a), &value));
    CHECK(value == 1);
    CHECK_OK(GAX_Log_determinant(array_of(combined(-1e300, identity(5), 0, identity(5))), &sign,
                                 &logarithm));
    CHECK(sign == -1);
    CHECK_NEAR(logarithm, 5 * log(1e300), 1e-11);
    AT(a, 4, 4) = 0;
    CHECK_OK(GAX_Determinant(array_of(a), &value));
    CHECK_OK(GAX_Log_determinant(array_of(a), &sign, &logarithm));
    CHECK(value == 0 && sign == 0 && logarithm == -INFINITY);
}

static void check_empty_matrices(void) {
    trial_start(0);
    int none = array_of(zeros(0, 0)), flat = array_of(zeros(0, 3)), tall = array_of(zeros(3, 0));
    int square = array_for(3, 3), unit = array_of(identity(3));
    double value = NAN;
    int64_t rank = -1;
    CHECK_OK(GAX_Solve('N', none, flat, flat));
    CHECK_OK(GAX_Solve('N', unit, tall, tall));
    CHECK_OK(GAX_Cholesky('L', none, none));
    CHECK_OK(GAX_Inverse(none, none));
    CHECK_OK(GAX_Eigh('L', none, none, 0, NULL, none));
    CHECK_OK(GAX_Eigh('L', unit, GAX_NO_ARRAY, 0, NULL, tall));
    CHECK_OK(GAX_Determinant(none, &value));
    CHECK(value == 1);
    CHECK_OK(GAX_Qr(tall, square, tall));
    CHECK_SAME(read_array(square), identity(3));
    CHECK_OK(GAX_Least_squares(flat, flat, square, -1, &rank));
    CHECK_SAME(read_array(square), zeros(3, 3));
    CHECK_EQ(rank, 0);
    CHECK_OK(GAX_Svd(flat, none, NULL, square));
    CHECK_SAME(read_array(square), identity(3));
}

TEST(empty_matrices) {
    for (int always = 0; always < 2; always++) {
        use_scalapack(always);
        check_empty_matrices();
    }
}
