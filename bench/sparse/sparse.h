/* What the parts of the suite share: the matrices, and the libraries that are compared. */
#ifndef BENCH_SPARSE_SPARSE_H
#define BENCH_SPARSE_SPARSE_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_UNKNOWNS = 12, CG_ITERATIONS = 40 };

/* What one rank adds to a matrix, in the form that a program of its kind has. */
typedef struct {
    enum { BY_ROWS, BY_ELEMENTS, BY_COORDINATES } form;
    int64_t order, first, own; /* the rank's rows */
    int64_t count;             /* of rows, elements or entries */
    int64_t *rows;             /* offsets; or each element's unknowns; or each entry's row */
    int64_t *columns;
    double *values; /* of an element, the factor of `stiffness` */
    int unknowns;
    double stiffness[MOST_UNKNOWNS * MOST_UNKNOWNS];
} matrix_input;

matrix_input stencil(int64_t side, bool corners, bool varies);
matrix_input tetrahedra(int64_t side, int unknowns_of_node);
matrix_input power_law_graph(int64_t vertices, int64_t edges);
void input_free(matrix_input *input);

static inline void element_matrix(const matrix_input *input, int64_t element, double values[]) {
    for (int k = 0; k < input->unknowns * input->unknowns; k++)
        values[k] = input->values[element] * input->stiffness[k];
}

/* The vector that is multiplied, and the right-hand side. */
static inline double x_at(int64_t i) { return 1 + (double)(i * 7919 % 101) / 101; }

/* A library works on one matrix A at a time, with vectors x and y. */
typedef struct {
    const char *label; /* behind the name of a case */
    void (*open)(const matrix_input *input);
    void (*discard)(void *); /* destroys A */
    void (*assemble)(void *by_entry);
    void (*multiply)(void *), (*solve)(void *); /* y = A x; some iterations for A y = x */
    void (*discard_square)(void *), (*square)(void *), (*multiply_by_square)(void *);
    void (*read_y)(double own[]);
    void (*close)(void);
} library;

extern const library garray, petsc;

/* Counts each own row's entries in the rank's own columns, and in the others'. */
void garray_count_entries(int inside[], int outside[]);

#endif
