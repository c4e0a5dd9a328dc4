/* Integrals in the STO-3G basis, where atom i carries function i: an s function made of three
 * Gaussians. Nothing here communicates. */
#ifndef SCF_INTEGRALS_H
#define SCF_INTEGRALS_H

#include "molecule.h"

enum { PRIMITIVES = 3 };

/* The product of two Gaussians is a Gaussian: a cloud that holds some charge. */
typedef struct {
    double charge, width; /* width is 1 / exponent */
    double center[3];
    double kinetic; /* the kinetic energy integral, for each unit of charge */
} cloud;

/* The product of functions i and j, without the clouds that are too faint to matter. */
typedef struct {
    int i, j, count;
    cloud clouds[PRIMITIVES * PRIMITIVES];
} pair;

/* Call once, before the others. */
void integrals_start(void);

pair integrals_pair(const molecule *m, int i, int j);
double integrals_overlap(const pair *ij);

/* Kinetic energy, and attraction to all nuclei. */
double integrals_core(const pair *ij, const molecule *m);

/* The electron repulsion integral (ij|kl). */
double integrals_repulsion(const pair *ij, const pair *kl);

#endif
