/* The default distribution: one block for each rank, as near to a cube as can be. */
#ifndef GA_CORE_GRID_H
#define GA_CORE_GRID_H

#include "ga/core/layout.h"

/* Sets the cuts of a regular layout for at most `ranks` blocks, none of them empty. */
void grid_cut_regular(layout *l, int ranks);

int largest_prime_factor(int number);

#endif
