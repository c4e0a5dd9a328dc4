#include "tests/linalg/model.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static struct {
    void **blocks;
    size_t count, room;
} held;

void *trial_memory(size_t bytes) {
    if (held.count == held.room) {
        held.room = 2 * held.room + 64;
        void **grown = realloc(held.blocks, held.room * sizeof *grown);
        CHECK(grown);
        held.blocks = grown;
    }
    void *block = held.blocks[held.count++] = calloc(bytes + 1, 1);
    CHECK(block);
    return block;
}

void free_trial_memory(void) {
    while (held.count) free(held.blocks[--held.count]);
}

bool trial_is_complex(void) { return trial_type == C_SCPL || trial_type == C_DCPL; }

double trial_epsilon(void) {
    return trial_type == C_FLOAT || trial_type == C_SCPL ? FLT_EPSILON : DBL_EPSILON;
}

char pick_letter(const char *letters) { return letters[pick(0, (int)strlen(letters) - 1)]; }

#define EACH_ELEMENT(m)                                                                            \
    for (int i = 0; i < (m).rows; i++)                                                             \
        for (int j = 0; j < (m).columns; j++)

model zeros(int rows, int columns) {
    return (model){rows, columns, trial_memory(sizeof(double complex) * rows * columns)};
}

model identity(int order) {
    model m = zeros(order, order);
    for (int i = 0; i < order; i++) AT(m, i, i) = 1;
    return m;
}

model rounded(model m) {
    if (trial_epsilon() == FLT_EPSILON) EACH_ELEMENT(m) AT(m, i, j) = (float complex)AT(m, i, j);
    return m;
}

model random_model(int rows, int columns) {
    model m = zeros(rows, columns);
    EACH_ELEMENT(m) {
        AT(m, i, j) = 2 * test_random_real(&test_shared_rng) - 1;
        if (trial_is_complex()) AT(m, i, j) += I * (2 * test_random_real(&test_shared_rng) - 1);
    }
    return rounded(m);
}

model small_integers(int rows, int columns) {
    model m = zeros(rows, columns);
    EACH_ELEMENT(m) {
        AT(m, i, j) = pick(-4, 4);
        if (trial_is_complex()) AT(m, i, j) += I * pick(-4, 4);
    }
    return m;
}

/* A product of three reflections. */
model random_unitary(int order) {
    model q = identity(order);
    for (int turn = 0; order && turn < 3; turn++) {
        model v = random_model(order, 1);
        q = combined(1, q, -2 / pow(norm(v), 2), times(times(q, v), applied('C', v)));
    }
    return q;
}

model with_singular_values(int rows, int columns, const double values[]) {
    int k = rows < columns ? rows : columns;
    model u = scaled_columns(part_of(random_unitary(rows), 0, rows, 0, k), values);
    return rounded(times(u, part_of(random_unitary(columns), 0, k, 0, columns)));
}

model with_eigenvalues(int order, const double values[]) {
    model u = random_unitary(order), a = times(scaled_columns(u, values), applied('C', u));
    return rounded(combined(0.5, a, 0.5, applied('C', a)));
}

double *falling_values(int count, double condition) {
    double *values = trial_memory(count * sizeof *values);
    for (int i = 0; i < count; i++) values[i] = pow(condition, -i / fmax(count - 1, 1));
    return values;
}

double pick_condition(void) { return pick(0, 1) ? 10 : 1 / cbrt(trial_epsilon()); }

model applied(char op, model m) {
    if (op == 'N' || op == 'n') return m;
    model turned = zeros(m.columns, m.rows);
    EACH_ELEMENT(m) AT(turned, j, i) = op == 'C' || op == 'c' ? conj(AT(m, i, j)) : AT(m, i, j);
    return turned;
}

model times(model a, model b) {
    CHECK_EQ(a.columns, b.rows);
    model c = zeros(a.rows, b.columns);
    EACH_ELEMENT(a) {
        double complex x = AT(a, i, j);
        const double complex *y = &AT(b, j, 0);
        for (int l = 0; l < b.columns; l++) /* by parts, which is several times faster */
            AT(c, i, l) += __builtin_complex(creal(x) * creal(y[l]) - cimag(x) * cimag(y[l]),
                                             creal(x) * cimag(y[l]) + cimag(x) * creal(y[l]));
    }
    return c;
}

model combined(double complex alpha, model a, double complex beta, model b) {
    CHECK(a.rows == b.rows && a.columns == b.columns);
    model c = zeros(a.rows, a.columns);
    EACH_ELEMENT(c) AT(c, i, j) = alpha * AT(a, i, j) + (beta == 0 ? 0 : beta * AT(b, i, j));
    return c;
}

model part_of(model m, int row, int rows, int column, int columns) {
    model part = zeros(rows, columns);
    EACH_ELEMENT(part) AT(part, i, j) = AT(m, row + i, column + j);
    return part;
}

model scaled_columns(model m, const double factors[]) {
    model scaled = zeros(m.rows, m.columns);
    EACH_ELEMENT(m) AT(scaled, i, j) = AT(m, i, j) * factors[j];
    return scaled;
}

model triangle_only(char uplo, model m) {
    model kept = zeros(m.rows, m.columns);
    EACH_ELEMENT(m) AT(kept, i, j) = (uplo == 'L' ? i >= j : i <= j) ? AT(m, i, j) : NAN;
    return kept;
}

double norm(model m) {
    double squares = 0;
    EACH_ELEMENT(m)
    squares += creal(AT(m, i, j)) * creal(AT(m, i, j)) + cimag(AT(m, i, j)) * cimag(AT(m, i, j));
    return sqrt(squares);
}

void check_close(const char *file, int line, model a, model b, double scale) {
    if (a.rows != b.rows || a.columns != b.columns)
        test_fail(file, line, "%d x %d is not %d x %d", a.rows, a.columns, b.rows, b.columns);
    double bound = 30 * fmax(a.rows, a.columns) * trial_epsilon() * scale;
    EACH_ELEMENT(a) {
        double complex x = AT(a, i, j), y = AT(b, i, j);
        if (x == y || (scale == 0 && isnan(creal(x) + cimag(x)) && isnan(creal(y) + cimag(y))) ||
            cabs(x - y) <= bound)
            continue;
        test_fail(file, line, "[%d][%d] is %g%+gi, not %g%+gi to within %g", i, j, creal(x),
                  cimag(x), creal(y), cimag(y), bound);
    }
}
