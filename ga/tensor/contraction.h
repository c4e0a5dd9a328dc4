/* Contraction of distributed tensors: C = alpha A B + beta C, summed over the indices that C lacks.
 * gax-tensors.h says what it computes. The matrix product is the case of three indices.
 *
 *     formula.c     reads a formula
 *     contraction.c the collective call, and how partial sums meet
 *     operands.c    where the operands' blocks cut the indices
 *     shares.c      which rank computes what; cells.c does that for block-sparse arrays
 *     steps.c       works a share off in steps, and fetches what lies on other nodes
 *                   tile_pairs.c and permute_blocks.c take over where steps would be too small
 *     local.c       one step, in local memory */
#ifndef GA_TENSOR_CONTRACTION_H
#define GA_TENSOR_CONTRACTION_H

#include "ga/core/view.h"
#include "ga/tensor/nest.h"

enum { NO_INDEX = -1 };

typedef struct {
    view view;
    int index[MAX_AXES]; /* of each loop of the view; NO_INDEX for one of a single step */
} tensor;

typedef struct {
    tensor tensor[TENSORS]; /* C is a view of an array; the inputs may be of local memory */
    bool has_b;
    int indices;
    int64_t extent[MAX_LOOPS];
    const void *alpha, *beta; /* NULL is 1 for alpha, and 0 for beta */
    unsigned conjugates;      /* IN_A and IN_B */
    face face;                /* for messages */
} contraction;

/* Numbers the indices of a formula, and checks their extents. The views are set, and have `axes`
 * axes, which may be 0. If C's is negative, its view gets the shape that the formula gives it. */
GRT_STATUS formula_read(const char *formula, const int axes[TENSORS], contraction *c);

/* Collective, with a sync on entry and on return. `status` is the caller's verdict on its own
 * arguments. After a failure only the views' arrays need be set, and those may be NULL. */
GRT_STATUS tensor_contract(int status, const contraction *c);

/* Makes zeros for C, which has a shape but no array yet. Their tiles are those of the inputs, and
 * present only where present ones meet. Collective. */
GRT_STATUS tensor_create_result(int status, contraction *c, const char *name, array **made);

/* ---- for those two ---- */

GRT_STATUS contraction_check_types(const contraction *c);

/* Of all that decides who computes what. The arrays themselves are compared by the sync. */
int64_t contraction_digest(const contraction *c);

#endif
