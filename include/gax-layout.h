/* Moving live arrays to another layout. gax.h gives the conventions.
 *
 * These calls are collective over the arrays' group. Handles, names and values stay, and ghost
 * cells are up to date on return. Pointers from NGA_Access no longer hold. The old and the new
 * memory are both needed for a moment; after a failure the arrays are as they were. */
#ifndef GARRAY_GAX_LAYOUT_H
#define GARRAY_GAX_LAYOUT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Gives `g` the layout and ghost widths of `model`, which has its shape and group, and any type.
 * `model` is an array, or a handle that was described with the NGA_Set calls and not allocated. It
 * is left as it is. */
int GAX_Redistribute(int g, int model);

/* The rebalancing calls choose new cuts that make the greatest cost of a rank small, and move
 * `count` arrays of one shape and distribution to them. Each rank then has one block, which
 * NGA_Distribution gives. Ghost widths and a restriction to some ranks are kept. Arrays that would
 * gain less than 2% stay where they are. Costs are finite, not negative, and in any unit. */

/* From what this rank's part cost, taken as spread evenly over its elements. Where it isn't, a few
 * rounds of measuring and rebalancing close in on the best cuts. */
int GAX_Rebalance(int count, const int arrays[], double cost);

/* From a cost for each index of `axis`, the only axis that is cut. The ranks' `costs` are added up:
 * each may give them all, or those that it knows and zeros, or NULL. */
int GAX_Rebalance_rows(int count, const int arrays[], int axis, const double costs[]);

/* The same from a cost for each tile of extents tile[], in C order. No tile is cut. */
int GAX_Rebalance_tiles(int count, const int arrays[], const int64_t tile[], const double costs[]);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
