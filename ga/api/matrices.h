/* Arguments of linear algebra. Each of these leaves its first failure in `status`, and goes on, so
 * that the ranks which are to hear of it can be told from the arrays that were found. */
#ifndef GA_API_MATRICES_H
#define GA_API_MATRICES_H

#include "ga/api/linalg.h"

/* An array of one or two axes, as Fortran sees it. */
matrix given_columns(face f, int64_t handle, int *status);

/* The same as the face writes it. One axis makes a column in either case. */
matrix given_matrix(face f, int64_t handle, int *status);

matrix_op given_op(char letter, int *status);
triangle given_triangle(char letter, int *status);

/* Finds any array, or gives NULL. */
const array *given_array(int64_t handle, int *status);

/* Runs a check unless one has failed already. */
#define CHECK_NEXT(status, check) (void)(*(status) || (*(status) = (check)))

#endif
