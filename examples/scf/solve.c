/* GA_Diag_std returns eigenvectors as rows in C, so orbitals are rows throughout: the transposes
 * of the textbook's matrices. */
#include "solve.h"

#include <ga.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "diis.h"
#include "fock.h"
#include "integrals.h"
#include "matrix.h"

static const double ENERGY_TOLERANCE = 1e-8, ERROR_TOLERANCE = 1e-5, DENSITY_TOLERANCE = 1e-3;
static const double LEAST_OVERLAP_EIGENVALUE = 1e-7;

enum { OVERLAP, CORE, BASIS, DENSITY, FOCK, ERROR, ORBITALS, SCRATCH, MATRICES };
static char *const NAMES[MATRICES] = {"overlap", "core",  "basis",    "density",
                                      "Fock",    "error", "orbitals", "scratch"};

typedef struct {
    int n, occupied;
    int g[MATRICES];
    double *values; /* one for each row: eigenvalues, then factors */
    fock_builder *builder;
    diis history;
} calculation;

static double overlap_element(int i, int j, double old, const void *m) {
    (void)old;
    pair ij = integrals_pair(m, i, j);
    return integrals_overlap(&ij);
}

static double core_element(int i, int j, double old, const void *m) {
    (void)old;
    pair ij = integrals_pair(m, i, j);
    return integrals_core(&ij, m);
}

static double free_atoms_element(int i, int j, double old, const void *m) {
    (void)old;
    return i == j ? ((const molecule *)m)->atoms[i].charge : 0;
}

static void multiply(const calculation *c, char op_a, int a, char op_b, int b, int product) {
    GA_Dgemm(op_a, op_b, c->n, c->n, c->n, 1, c->g[a], c->g[b], 0, c->g[product]);
}

/* Rewrites a matrix M in the orthonormal basis X, as X M X'. */
static void to_orthonormal(const calculation *c, int matrix) {
    multiply(c, 'N', BASIS, 'N', matrix, SCRATCH);
    multiply(c, 'N', SCRATCH, 'T', BASIS, matrix);
}

/* The eigenvectors of the overlap S, scaled so that X S X' = 1. */
static bool find_basis(calculation *c) {
    GA_Diag_std(c->g[OVERLAP], c->g[BASIS], c->values);
    if (c->values[0] < LEAST_OVERLAP_EIGENVALUE) {
        if (GA_Nodeid() == 0)
            fprintf(stderr, "scf: the atoms are so close that their functions are dependent\n");
        return false;
    }
    for (int i = 0; i < c->n; i++) c->values[i] = 1 / sqrt(c->values[i]);
    matrix_scale_rows(c->g[BASIS], c->values);
    return true;
}

static void subtract(const calculation *c, int from, int matrix) {
    double one = 1, minus_one = -1;
    GA_Add(&one, c->g[from], &minus_one, c->g[matrix], c->g[from]);
}

static double norm(const calculation *c, int matrix) {
    return sqrt(GA_Ddot(c->g[matrix], c->g[matrix]));
}

/* Puts two electrons into each of the Fock matrix's lowest orbitals. Returns how far that moved the
 * density: the energy alone would miss one that flips between two mirror images. */
static double find_density(calculation *c) {
    to_orthonormal(c, FOCK);
    GA_Diag_std(c->g[FOCK], c->g[SCRATCH], c->values);
    multiply(c, 'N', SCRATCH, 'N', BASIS, ORBITALS);
    for (int i = 0; i < c->n; i++) c->values[i] = i < c->occupied ? M_SQRT2 : 0;
    matrix_scale_rows(c->g[ORBITALS], c->values);
    GA_Copy(c->g[DENSITY], c->g[SCRATCH]);
    multiply(c, 'T', ORBITALS, 'N', ORBITALS, DENSITY);
    subtract(c, SCRATCH, DENSITY);
    return norm(c, SCRATCH);
}

/* F D S - S D F, which vanishes at self-consistency. Returns its norm. */
static double find_error(const calculation *c) {
    multiply(c, 'N', FOCK, 'N', DENSITY, SCRATCH);
    multiply(c, 'N', SCRATCH, 'N', OVERLAP, ERROR);
    GA_Transpose(c->g[ERROR], c->g[SCRATCH]);
    subtract(c, ERROR, SCRATCH);
    to_orthonormal(c, ERROR);
    return norm(c, ERROR);
}

static bool iterate(calculation *c, double nuclear, int max_iterations, double *energy) {
    const int *g = c->g;
    double error = 0, moved = 0;
    *energy = 0;
    fock_build(c->builder, g[CORE], g[DENSITY], g[FOCK]);
    for (int iteration = 1; iteration <= max_iterations; iteration++) {
        double start = GA_Wtime(), previous = *energy;
        moved = find_density(c);
        fock_build(c->builder, g[CORE], g[DENSITY], g[FOCK]);
        *energy = nuclear + (GA_Ddot(g[DENSITY], g[CORE]) + GA_Ddot(g[DENSITY], g[FOCK])) / 2;
        error = find_error(c);
        if (GA_Nodeid() == 0)
            printf("iteration %3d  energy %16.9f  error %.1e  %6.3f s\n", iteration, *energy, error,
                   GA_Wtime() - start);
        fflush(stdout);
        bool settled = fabs(*energy - previous) < ENERGY_TOLERANCE && moved < DENSITY_TOLERANCE;
        if (settled && error < ERROR_TOLERANCE) return true;
        diis_extrapolate(&c->history, g[FOCK], g[ERROR]);
    }
    if (GA_Nodeid() == 0)
        fprintf(stderr,
                "scf: did not converge in %d iterations (error %.1e, density change %.1e)\n",
                max_iterations, error, moved);
    return false;
}

bool scf_solve(const molecule *m, int max_iterations, double *energy) {
    calculation c = {.n = m->count, .occupied = molecule_electrons(m) / 2};
    integrals_start();
    for (int i = 0; i < MATRICES; i++) c.g[i] = matrix_create(c.n, NAMES[i]);
    c.values = allocate((size_t)c.n, sizeof *c.values);
    c.builder = fock_create(m);
    c.history = diis_create(c.n);

    matrix_map(c.g[OVERLAP], overlap_element, m);
    matrix_map(c.g[CORE], core_element, m);
    matrix_map(c.g[DENSITY], free_atoms_element, m); /* the first guess */
    bool converged = find_basis(&c) && iterate(&c, molecule_repulsion(m), max_iterations, energy);

    diis_destroy(&c.history);
    fock_destroy(c.builder);
    free(c.values);
    for (int i = 0; i < MATRICES; i++) GA_Destroy(c.g[i]);
    return converged;
}
