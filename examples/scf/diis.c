#include "diis.h"

#include <ga.h>
#include <string.h>

#include "matrix.h"

static const double LEAST_PIVOT = 1e-12;

diis diis_create(int n) {
    diis history = {0};
    for (int i = 0; i < DIIS_DEPTH; i++) {
        history.focks[i] = matrix_create(n, "earlier Fock matrix");
        history.errors[i] = matrix_create(n, "earlier error");
    }
    return history;
}

void diis_destroy(diis *history) {
    for (int i = 0; i < DIIS_DEPTH; i++) {
        GA_Destroy(history->focks[i]);
        GA_Destroy(history->errors[i]);
    }
}

/* Copies `matrix` over the oldest of the arrays, which moves to the front. */
static void push(int arrays[DIIS_DEPTH], int matrix) {
    int oldest = arrays[DIIS_DEPTH - 1];
    memmove(arrays + 1, arrays, sizeof *arrays * (DIIS_DEPTH - 1));
    arrays[0] = oldest;
    GA_Copy(matrix, oldest);
}

static void remember(diis *history, int fock, int error) {
    push(history->focks, fock);
    push(history->errors, error);
    if (history->count < DIIS_DEPTH) history->count++;
    for (int i = history->count - 1; i > 0; i--)
        memcpy(&history->products[i][1], history->products[i - 1], sizeof(double[DIIS_DEPTH - 1]));
    for (int i = 0; i < history->count; i++)
        history->products[0][i] = history->products[i][0] = GA_Ddot(error, history->errors[i]);
}

/* With the newest error e0, minimizes |e0 + sum of w[i] (ei - e0)| by its normal equations, and
 * gives e0 the rest of the weight. An error that adds no new direction gets none. */
static void find_weights(const diis *history, double w[DIIS_DEPTH]) {
    const double(*p)[DIIS_DEPTH] = history->products;
    double a[DIIS_DEPTH][DIIS_DEPTH] = {{0}};
    int count = history->count;
    for (int i = 1; i < count; i++) {
        w[i] = p[0][0] - p[i][0];
        for (int j = 1; j < count; j++) a[i][j] = p[i][j] - p[0][j] + w[i];
    }
    for (int k = 1; k < count; k++) {
        if (a[k][k] <= LEAST_PIVOT * (p[k][k] + p[0][0])) a[k][k] = 0;
        for (int i = k + 1; i < count && a[k][k] > 0; i++) {
            double factor = a[i][k] / a[k][k];
            for (int j = k; j < count; j++) a[i][j] -= factor * a[k][j];
            w[i] -= factor * w[k];
        }
    }
    w[0] = 1;
    for (int k = count - 1; k > 0; k--) {
        for (int j = k + 1; j < count; j++) w[k] -= a[k][j] * w[j];
        w[k] = a[k][k] > 0 ? w[k] / a[k][k] : 0;
        w[0] -= w[k];
    }
}

void diis_extrapolate(diis *history, int fock, int error) {
    double weights[DIIS_DEPTH] = {0}, one = 1;
    remember(history, fock, error);
    find_weights(history, weights);
    GA_Scale(fock, &weights[0]);
    for (int i = 1; i < history->count; i++)
        GA_Add(&one, fock, &weights[i], history->focks[i], fock);
}
