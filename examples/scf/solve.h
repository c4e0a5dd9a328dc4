/* The self-consistent field iteration of restricted Hartree-Fock. */
#ifndef SCF_SOLVE_H
#define SCF_SOLVE_H

#include <stdbool.h>

#include "molecule.h"

/* Collective. Rank 0 prints a line for each iteration, and on failure the cause. */
bool scf_solve(const molecule *m, int max_iterations, double *energy);

#endif
