/* Permutations in which the blocks of one array would chop the other's runs, and are too unequal
 * for region_span_blocks. Tiles ignore the cuts: each is gathered into a buffer from the blocks of
 * A, and goes from there to the blocks of C. */
#ifndef GA_TENSOR_PERMUTE_BLOCKS_H
#define GA_TENSOR_PERMUTE_BLOCKS_H

#include "ga/tensor/steps.h"

/* Does the one region of `work`, if it is of that kind and lies on this node; or gives false. */
bool permute_across_blocks(const problem *p, const step_work *work, bool large_result);

#endif
