/* The classic solvers, whose right-hand sides and eigenvectors are rows. */
#include "tests/linalg/trials.h"

#define CHECK_SOLVES_ROWS(x, a, b) CHECK_CLOSE(times(x, a), b, norm(a) * norm(x))

static void lu_trial(int order) {
    char op = pick_letter("NnTt");
    model a = with_singular_values(order, order, falling_values(order, 10));
    model b = random_model(pick(1, 5), order);
    int g_a = array_of(a), g_b = array_of(b);
    GA_Lu_solve(op, g_a, g_b);
    model x = read_array(g_b);
    CHECK_SOLVES_ROWS(x, applied(op, a), b);
    CHECK_SAME(read_array(g_a), a);
}

TEST(classic_lu_solve) { sweep(lu_trial); }

static void positive_trial(int order) {
    model a = positive_definite(order), b = random_model(pick(1, 5), order);
    int g_a = array_of(triangle_only('U', a)), g_b = array_of(b);
    CHECK_EQ(GA_Llt_solve(g_a, g_b), 0);
    model x = read_array(g_b);
    CHECK_SOLVES_ROWS(x, a, b);
    CHECK_SAME(read_array(g_a), triangle_only('U', a));
    CHECK_EQ(GA_Spd_invert(g_a), 0);
    model inverse = read_array(g_a);
    CHECK_SOLVES(a, inverse, identity(order));
    CHECK_SAME(inverse, applied('C', inverse));
}

TEST(classic_llt_solve_and_spd_invert) { sweep(positive_trial); }

static void either_way_trial(int order) {
    model a = with_eigenvalues(order, falling_values(order, 10)), b = random_model(2, order);
    int g_a = array_for(order, order), g_b = array_for(2, order), minor = pick(1, order);
    for (int kind = 0; kind < 3; kind++) {
        /* An unsymmetric matrix, though the triangle that Cholesky reads is fit; an indefinite one.
         */
        if (kind == 1) AT(a, order - 1, pick(0, order - 1)) += 0.03125;
        if (kind == 2) AT(a, minor - 1, minor - 1) = -5;
        write_array(g_a, a = rounded(a));
        write_array(g_b, b);
        CHECK_EQ(GA_Solve(g_a, g_b), kind == 2 ? minor : 0);
        model x = read_array(g_b);
        CHECK_SOLVES_ROWS(x, a, b);
    }
}

TEST(classic_solve) { sweep(either_way_trial); }

static void diag_trial(int order) {
    model a = random_model(order, order);
    a = rounded(combined(1, a, 1, applied('C', a)));
    int form = pick(0, 4);
    model s = form < 2 ? identity(order) : with_eigenvalues(order, falling_values(order, 4));
    int g_a = array_of(triangle_only('U', a)), g_s = array_of(s), g_v = array_for(order, order);
    void *found = trial_memory(order * sizeof(double));
    switch (form) {
    case 0: GA_Diag_std(g_a, g_v, found); break;
    case 1: GA_Diag_std_seq(g_a, g_v, found); break;
    case 2: GA_Diag(g_a, g_s, g_v, found); break;
    case 3: GA_Diag_seq(g_a, g_s, g_v, found); break;
    default:
        GA_Diag_reuse(0, g_s, g_s, g_v, found);
        GA_Diag_reuse(1, g_a, g_s, g_v, found);
        GA_Diag_reuse(-1, g_s, g_s, g_v, found);
    }
    const double *values = doubles_from(found, order);
    for (int i = 1; i < order; i++) CHECK(values[i - 1] <= values[i]);
    model v = applied('T', read_array(g_v)), sv = times(applied('T', s), v);
    CHECK_CLOSE(times(applied('C', v), sv), identity(order), 4);
    CHECK_CLOSE(times(applied('T', a), v), scaled_columns(sv, values), 4 * norm(a));
}

TEST(classic_diag) { sweep(diag_trial); }
