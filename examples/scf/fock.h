/* The Fock matrix, built in parallel from integrals that are never stored. */
#ifndef SCF_FOCK_H
#define SCF_FOCK_H

#include "molecule.h"

typedef struct fock_builder fock_builder;

/* All three are collective. */
fock_builder *fock_create(const molecule *m);
void fock_destroy(fock_builder *builder);

/* fock = core + the Coulomb and exchange matrices of `density`. */
void fock_build(const fock_builder *builder, int core, int density, int fock);

#endif
