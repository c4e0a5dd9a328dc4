/* The arithmetic of the reductions and scans of gax-reductions.h, for every type of number. */
#ifndef GA_OPS_FOLDS_H
#define GA_OPS_FOLDS_H

#include "ga/ops/planes.h"

/* A partial result is a state. The operands of the kernels are:
 *     fold    states, with a stride of 0 where they are reduced; elements; for squares, centers
 *     merge   states; other states
 *     scan    outputs; elements; states. The context points to whether the outputs are states. */
typedef struct {
    int64_t size; /* of a state */
    char kind;    /* NumPy's letter for it; 'V' for a position, followed by the element there */
    const void *identity;
    plane_kernel *fold, *merge, *scan;
} fold_kernels;

/* The kernels for GAX_SUM or another operation, if it can take `from` to `to`. */
GRT_STATUS fold_kernels_find(int op, const element_type *from, const element_type *to,
                             const fold_kernels **kernels);

/* Turns `count` packed states into packed results, in place. Each covers `reduced` elements. */
void fold_finish(int op, const fold_kernels *kernels, const element_type *to, char *states,
                 int64_t count, int64_t reduced);

#endif
