/* The baseline. PETSc ends the job on a failure. */
#include "sparse.h"
#include "timing.h"

#ifdef BENCH_PETSC
#include <petscksp.h>

static const matrix_input *input;
static Mat a, squared;
static Vec x, y;
static KSP solver;
static PetscInt *rows, *columns, *inside, *outside;

static PetscInt *narrowed(const int64_t indices[], int64_t count) {
    PetscInt *copy = bench_alloc(count, sizeof *copy);
    for (int64_t i = 0; i < count; i++) copy[i] = (PetscInt)indices[i];
    return copy;
}

/* Garray's matrix exists, and gives the lengths of the rows. */
static void open_vectors(const matrix_input *m) {
    input = m;
    PetscInitializeNoArguments();
    PetscPushErrorHandler(PetscMPIAbortErrorHandler, NULL);
    rows = narrowed(m->rows, m->form == BY_ELEMENTS ? m->count * m->unknowns
                                                    : m->count + (m->form == BY_ROWS));
    columns = narrowed(m->columns, m->form == BY_ROWS       ? m->rows[m->count]
                                   : m->form == BY_ELEMENTS ? 0
                                                            : m->count);
    inside = bench_alloc(m->own, sizeof *inside);
    outside = bench_alloc(m->own, sizeof *outside);
    garray_count_entries(inside, outside);
    VecCreateMPI(PETSC_COMM_WORLD, (PetscInt)m->own, (PetscInt)m->order, &x);
    VecDuplicate(x, &y);
    PetscScalar *own;
    VecGetArray(x, &own);
    for (int64_t i = 0; i < m->own; i++) own[i] = x_at(m->first + i);
    VecRestoreArray(x, &own);
}

static void discard(void *unused) { (void)unused, MatDestroy(&a); }
static void discard_square(void *unused) { (void)unused, MatDestroy(&squared); }
static void multiply(void *unused) { (void)unused, MatMult(a, x, y); }
static void square(void *unused) {
    (void)unused, MatMatMult(a, a, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &squared);
}
static void multiply_by_square(void *unused) { (void)unused, MatMult(squared, x, y); }

static void set_coordinates(const matrix_input *m) {
    PetscInt *i = narrowed(m->rows, m->count),
             *j = narrowed(m->columns, m->count); /* it sorts them */
    MatSetPreallocationCOO(a, m->count, i, j);
    MatSetValuesCOO(a, m->values, ADD_VALUES);
    free(i);
    free(j);
}

static void set_values(const matrix_input *m, bool by_entry) {
    MatMPIAIJSetPreallocation(a, 0, inside, 0, outside);
    for (PetscInt k = 0; k < m->count; k++) {
        PetscInt row = (PetscInt)m->first + k;
        if (by_entry) {
            for (PetscInt at = rows[k]; at < rows[k + 1]; at++)
                MatSetValues(a, 1, &row, 1, columns + at, m->values + at, ADD_VALUES);
        } else if (m->form == BY_ROWS) {
            MatSetValues(a, 1, &row, rows[k + 1] - rows[k], columns + rows[k], m->values + rows[k],
                         INSERT_VALUES);
        } else {
            double values[MOST_UNKNOWNS * MOST_UNKNOWNS];
            const PetscInt *unknowns = rows + (int64_t)k * m->unknowns;
            element_matrix(m, k, values);
            MatSetValues(a, m->unknowns, unknowns, m->unknowns, unknowns, values, ADD_VALUES);
        }
    }
    MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY);
    MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
}

static void assemble(void *by_entry) {
    PetscInt own = (PetscInt)input->own, order = (PetscInt)input->order;
    MatCreate(PETSC_COMM_WORLD, &a);
    MatSetSizes(a, own, own, order, order);
    MatSetType(a, MATMPIAIJ);
    if (input->form == BY_COORDINATES)
        set_coordinates(input);
    else
        set_values(input, by_entry);
    multiply(NULL);
}

/* Unlike Garray, it keeps its vectors and the preconditioner from one call to the next. */
static void solve(void *unused) {
    (void)unused;
    if (!solver) {
        PC preconditioner;
        KSPCreate(PETSC_COMM_WORLD, &solver);
        KSPSetOperators(solver, a, a);
        KSPSetType(solver, KSPCG);
        KSPGetPC(solver, &preconditioner);
        PCSetType(preconditioner, PCJACOBI);
        KSPSetTolerances(solver, 0, 0, 1e100, CG_ITERATIONS);
    }
    KSPSolve(solver, x, y);
}

static void read_y(double own[]) {
    const PetscScalar *values;
    VecGetArrayRead(y, &values);
    memcpy(own, values, input->own * sizeof *own);
    VecRestoreArrayRead(y, &values);
}

static void close_all(void) {
    KSPDestroy(&solver);
    MatDestroy(&a);
    MatDestroy(&squared);
    VecDestroy(&x);
    VecDestroy(&y);
    free(rows);
    free(columns);
    free(inside);
    free(outside);
}

const library petsc = {"@PETSc",           open_vectors, discard,        assemble,
                       multiply,           solve,        discard_square, square,
                       multiply_by_square, read_y,       close_all};
#endif
