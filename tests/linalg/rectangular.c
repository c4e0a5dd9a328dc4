/* QR, the SVD and least squares, on tall, flat and square matrices of any rank. */
#include "tests/linalg/trials.h"

typedef struct {
    int m, n, k, rank;
    double *values, condition;
    model a;
} problem;

static problem pick_problem(int order) {
    int other = pick(0, 3) ? pick(1, order) : order;
    problem p = {.m = order, .n = other, .k = other, .condition = pick(0, 1) ? 1 : 100};
    if (pick(0, 1)) p.m = other, p.n = order;
    p.rank = pick(0, 2) ? p.k : pick(0, p.k);
    p.values = falling_values(p.k, p.condition);
    for (int i = p.rank; i < p.k; i++) p.values[i] = 0;
    p.a = with_singular_values(p.m, p.n, p.values);
    return p;
}

void qr_trial(int order) {
    problem p = pick_problem(order);
    int inner = pick(0, 1) ? p.m : p.k;
    int g_a = array_of(p.a), g_r = array_for(inner, p.n), g_r_alone = array_for(inner, p.n);
    CHECK_OK(GAX_Qr(g_a, GAX_NO_ARRAY, g_r_alone));
    int g_q = inner == p.n && pick(0, 1) ? g_a : array_for(p.m, inner);
    CHECK_OK(GAX_Qr(g_a, g_q, g_r));
    model q = read_array(g_q), r = read_array(g_r), alone = read_array(g_r_alone);
    for (int i = 0; i < inner; i++)
        for (int j = 0; j < i && j < p.n; j++) CHECK(AT(r, i, j) == 0 && AT(alone, i, j) == 0);
    CHECK_ORTHONORMAL(q);
    CHECK_CLOSE(times(q, r), p.a, norm(p.a));
    CHECK_CLOSE(times(applied('C', alone), alone), times(applied('C', p.a), p.a), p.m * norm(p.a));
}

TEST(qr) { sweep(qr_trial); }

static void check_svd(const problem *p, int g_a, int g_u, int g_vh) {
    void *found = trial_memory(p->k * sizeof(double));
    CHECK_OK(GAX_Svd(g_a, g_u, found, g_vh));
    const double *values = doubles_from(found, p->k);
    for (int i = 0; i < p->k; i++)
        CHECK_NEAR(values[i], p->values[i], 30 * (p->m + p->n) * trial_epsilon());
    model us = {0}, vs = {0}, vh = {0};
    if (g_u) {
        model u = read_array(g_u);
        CHECK_ORTHONORMAL(u);
        us = scaled_columns(part_of(u, 0, p->m, 0, p->k), values);
        CHECK_CLOSE(times(us, applied('C', us)), times(p->a, applied('C', p->a)), p->n);
    }
    if (g_vh) {
        vh = read_array(g_vh);
        model v = applied('C', vh);
        CHECK_ORTHONORMAL(v);
        vs = scaled_columns(part_of(v, 0, p->n, 0, p->k), values);
        CHECK_CLOSE(times(vs, applied('C', vs)), times(applied('C', p->a), p->a), p->m);
    }
    if (g_u && g_vh) CHECK_CLOSE(times(us, part_of(vh, 0, p->k, 0, p->n)), p->a, 1);
}

void svd_trial(int order) {
    problem p = pick_problem(order);
    bool complete = pick(0, 1);
    int g_a = array_of(p.a), g_u = array_for(p.m, complete ? p.m : p.k);
    int g_vh = array_for(complete ? p.n : p.k, p.n), some = pick(0, 2);
    check_svd(&p, g_a, some == 1 ? g_u : GAX_NO_ARRAY, some == 2 ? g_vh : GAX_NO_ARRAY);
    check_svd(&p, g_a, g_u, g_vh);
    CHECK_SAME(read_array(g_a), p.a);
}

TEST(svd) { sweep(svd_trial); }

void least_squares_trial(int order) {
    problem p = pick_problem(order);
    /* The shortest solution lies in the range of A', and the residual is orthogonal to A's. */
    int columns = pick(1, 7);
    model u = random_unitary(p.m), v = random_unitary(p.n);
    model range = part_of(u, 0, p.m, 0, p.rank), row_space = part_of(v, 0, p.n, 0, p.rank);
    model a = rounded(times(scaled_columns(range, p.values), applied('C', row_space)));
    model x = times(row_space, random_model(p.rank, columns));
    model residual =
        times(part_of(u, 0, p.m, p.rank, p.m - p.rank), random_model(p.m - p.rank, columns));
    model b = rounded(combined(1, times(a, x), 1 / p.condition, residual));
    int g_a = array_of(a), g_b = columns == 1 ? vector_of(b) : array_of(b),
        g_x = array_for(p.n, columns);
    int64_t rank = -1;
    CHECK_OK(GAX_Least_squares(g_a, g_b, g_x, order > 5 ? -1 : 1e-4, &rank));
    CHECK_EQ(rank, p.rank);
    CHECK_CLOSE(read_array(g_x), x, p.condition * (norm(x) + norm(residual)));
    CHECK_SAME(read_array(g_b), b);
}

TEST(least_squares) { sweep(least_squares_trial); }

/* This matrix is nearly singular, though no element on the diagonal of its R is small. */
TEST(least_squares_finds_a_hidden_loss_of_rank) {
    enum { ORDER = 60 };
    for (int always = 0; always < 2; always++) {
        use_scalapack(always);
        trial_start(0);
        model a = identity(ORDER);
        for (int i = 0; i < ORDER; i++)
            for (int j = i + 1; j < ORDER; j++) AT(a, i, j) = -1;
        int g_a = array_of(a), g_b = vector_of(random_model(ORDER, 1));
        int64_t rank = -1;
        CHECK_OK(GAX_Least_squares(g_a, g_b, g_b, -1, &rank));
        CHECK_EQ(rank, ORDER - 1);
        CHECK(norm(read_array(g_b)) < 100);
    }
}

/* The right-hand sides reach ranks that hold nothing of A. */
TEST(least_squares_of_tiny_matrices) {
    use_scalapack(true);
    for (int shape = 0; shape < 9; shape++) {
        trial_start(shape);
        int m = 1 + shape / 3, n = 1 + shape % 3;
        test_context("%d x %d", m, n);
        model a = with_singular_values(m, n, falling_values(3, 2));
        model x = times(applied('C', a), random_model(m, 17));
        int g_a = array_of(a), g_b = array_of(times(a, x)), g_x = array_for(n, 17);
        CHECK_OK(GAX_Least_squares(g_a, g_b, g_x, -1, NULL));
        CHECK_CLOSE(read_array(g_x), x, 1);
    }
}
