/* Assembly, products and CG, on Garray and on PETSc. Garray's product is checked against the input,
 * and every other result of one library against that of the other. */
#include <ga.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sparse.h"
#include "timing.h"

#ifdef BENCH_PETSC
static const library *const libraries[] = {&garray, &petsc};
#else
static const library *const libraries[] = {&garray};
#endif
enum { LIBRARIES = sizeof libraries / sizeof(void *) };

typedef enum { ASSEMBLE, BY_ENTRY, MULTIPLY, CG, SQUARE, WORKS } work;
static const char *const work_names[] = {"assemble", "by_entry", "multiply", "cg", "square"};

/* This rank's part of A x, by the definition. */
static void multiply_input(const matrix_input *m, double own[]) {
    double *y = bench_alloc(m->order, sizeof *y), values[MOST_UNKNOWNS * MOST_UNKNOWNS] = {0};
    for (int64_t k = 0, n = m->unknowns; k < m->count; k++) {
        if (m->form == BY_COORDINATES) y[m->rows[k]] += m->values[k] * x_at(m->columns[k]);
        if (m->form == BY_ROWS)
            for (int64_t at = m->rows[k]; at < m->rows[k + 1]; at++)
                y[m->first + k] += m->values[at] * x_at(m->columns[at]);
        if (m->form != BY_ELEMENTS) continue;
        element_matrix(m, k, values);
        for (int64_t j = 0; j < n; j++) {
            double x = x_at(m->rows[k * n + j]);
            for (int64_t i = 0; i < n; i++) y[m->rows[k * n + i]] += values[i * n + j] * x;
        }
    }
    GA_Dgop(y, (int)m->order, "+");
    memcpy(own, y + m->first, m->own * sizeof *own);
    free(y);
}

static bool agree(const double found[], const double expected[], int64_t count) {
    double error = 0, size = 0;
    for (int64_t i = 0; i < count; i++) {
        error += fabs(found[i] - expected[i]);
        size += fabs(expected[i]);
    }
    return size > 0 && error <= 1e-6 * size;
}

/* Leaves a result in y. */
static double measure(const library *l, work w) {
    double seconds;
    switch (w) {
    case MULTIPLY: return bench_measure(l->multiply, NULL, BENCH_ALL).seconds;
    case CG: return bench_measure(l->solve, NULL, BENCH_ALL).seconds / CG_ITERATIONS;
    case SQUARE:
        seconds = bench_measure_prepared(l->discard_square, l->square, NULL).seconds;
        l->multiply_by_square(NULL);
        l->discard_square(NULL);
        return seconds;
    default:
        return bench_measure_prepared(l->discard, l->assemble, w == BY_ENTRY ? &w : NULL).seconds;
    }
}

static void compare(const char *name, const matrix_input *m, unsigned works) {
    double *product = bench_alloc(m->own, sizeof *product), *results[LIBRARIES], seconds[LIBRARIES];
    multiply_input(m, product);
    for (int i = 0; i < LIBRARIES; i++) {
        results[i] = bench_alloc(m->own, sizeof **results);
        libraries[i]->open(m);
        if (i == 0 || !(works & 1U << ASSEMBLE)) libraries[i]->assemble(NULL);
    }
    for (work w = 0; w < WORKS; w++) {
        if (!(works & 1U << w)) continue;
        for (int i = 0; i < LIBRARIES; i++) {
            seconds[i] = measure(libraries[i], w);
            libraries[i]->read_y(results[i]);
        }
        for (int i = 0; i < LIBRARIES; i++)
            bench_report(
                seconds[i],
                agree(results[i], w <= MULTIPLY ? product : results[LIBRARIES - 1 - i], m->own),
                "%s.%s%s", work_names[w], name, libraries[i]->label);
    }
    for (int i = 0; i < LIBRARIES; i++) {
        libraries[i]->close();
        free(results[i]);
    }
    free(product);
}

static unsigned wanted(const char *name, unsigned works) {
    for (work w = 0; w < WORKS; w++)
        if (!bench_wanted("%s.%s", work_names[w], name)) works &= ~(1U << w);
    return works;
}

/* Makes the matrix only if one of its cases is asked for. */
#define COMPARE(name, matrix, works)                                                               \
    do {                                                                                           \
        if (!wanted(name, works)) break;                                                           \
        matrix_input m = matrix;                                                                   \
        compare(name, &m, wanted(name, works));                                                    \
        input_free(&m);                                                                            \
    } while (0)

int main(int argc, char **argv) {
    const unsigned usual = 1U << ASSEMBLE | 1U << MULTIPLY | 1U << CG, squares = 1U << SQUARE;
    bench_start(argc, argv);
    COMPARE("laplace", stencil(128, false, false), usual | squares | 1U << BY_ENTRY);
    COMPARE("diffusion", stencil(128, false, true), usual);
    COMPARE("box", stencil(80, true, true), usual);
    COMPARE("tetrahedra", tetrahedra(88, 1), usual | squares);
    COMPARE("elasticity", tetrahedra(48, 3), usual | squares);
    COMPARE("graph", power_law_graph(1000000, 8000000), usual);
    COMPARE("graph", power_law_graph(40000, 160000), squares);
    return bench_finish();
}
