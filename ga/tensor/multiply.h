/* Products of matrices of the four floating types in local memory, by BLAS. */
#ifndef GA_TENSOR_MULTIPLY_H
#define GA_TENSOR_MULTIPLY_H

#include "ga/tensor/fortran.h"

/* Columns that lie `ld` elements apart, to be read as they are, transposed, or adjoint. */
typedef struct {
    char *data;
    int64_t ld;
    char op; /* 'N', 'T' or 'C' */
} panel;

/* C = alpha A B + beta C, where A is m by k, and B is k by n. C's `op` is 'N'. With k = 0, A and B
 * may be NULL. */
void multiply_local(grt_type type, int64_t m, int64_t n, int64_t k, const void *alpha,
                    const panel *a, const panel *b, const void *beta, const panel *c);

#endif
