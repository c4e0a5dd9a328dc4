/* The steps of a Cholesky solve that a generalized eigenproblem takes too. */
#ifndef GA_LINALG_SYSTEMS_H
#define GA_LINALG_SYSTEMS_H

#include "ga/linalg/dense.h"
#include "ga/linalg/linalg.h"

/* Transposes a matrix whose rows lie along the faster axis, and then gives true: it has become its
 * own conjugate. */
bool hermitian_as_stored(hermitian *a);

/* Factors `d`, which was loaded from `a`, or checks it if that was a factor already. Collective. */
void factor_cholesky(bridge *b, const dense *d, const hermitian *a);

#endif
