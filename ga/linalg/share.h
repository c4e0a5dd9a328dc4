/* One rank's share of a product: a tile of C, summed over a range of the inner index. It is worked
 * off in steps. A step reads its panels of A and B in place if they are on this node; the others
 * are fetched while the step before it is computed. */
#ifndef GA_LINALG_SHARE_H
#define GA_LINALG_SHARE_H

#include "ga/linalg/matrix.h"
#include "ga/tensor/multiply.h"

/* The most that a rank buffers of C. With two panels each of A and B, it holds 12 MiB at most. */
enum { RESULT_BYTES = 4 << 20, PANEL_BYTES = 2 << 20 };

/* C = alpha A B + beta C, where the columns of C lie along its faster axis. */
typedef struct {
    grt_type type;
    const void *alpha, *beta;
    matrix a, b, c;
    int64_t inner; /* the columns of A; 0 if alpha is */
} product;

typedef struct {
    /* Set by the caller. */
    tile tile;
    int64_t inner_lo, inner_hi;
    bool partial; /* add to `result`, and leave C alone */

    /* Set by share_prepare. */
    panel result; /* room for all of C if partial, or else for a tile that isn't on this node */
    int64_t inner_first, most_rows, most_columns, most_inner;
    char *memory, *a_panels[2], *b_panels[2];
} share;

/* Sizes the steps, and allocates their buffers, which share_release frees. Local. */
GRT_STATUS share_prepare(share *s, const product *p);
void share_release(share *s);

/* Collective over `pace`, unless that is NULL: no rank then starts to compute a step while another
 * waits for a panel, which on some networks it would have to do until the step is over. */
GRT_STATUS share_compute(const share *s, const product *p, grt_group *pace);

#endif
