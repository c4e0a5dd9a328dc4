/* One random problem of each kind, checked against the model. */
#ifndef TESTS_LINALG_TRIALS_H
#define TESTS_LINALG_TRIALS_H

#include "tests/linalg/model.h"

void product_trial(int order);
void solve_trial(int order);
void cholesky_trial(int order);
void inverse_trial(int order);
void eigen_trial(int order);
void generalized_trial(int order);
void qr_trial(int order);
void svd_trial(int order);
void least_squares_trial(int order);
void scaled_trial(int order); /* any solver, near an end of the range */

/* Whether X solves A X = B as well as rounding allows. */
#define CHECK_SOLVES(a, x, b) CHECK_CLOSE(times(a, x), b, norm(a) * norm(x))

static inline model positive_definite(int order) {
    return with_eigenvalues(order, falling_values(order, pick_condition()));
}

#endif
