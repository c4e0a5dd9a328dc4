/* Evening out the ranks' loads by giving tiles other owners. Local, and the same on every rank. */
#ifndef GA_CORE_BALANCE_H
#define GA_CORE_BALANCE_H

#include "ga/core/layout.h"

/* Changes few of the owners of a layout's tiles, until the greatest load is near the mean or no
 * move lowers it. Tiles with NO_OWNER stay so. Costs are finite, and not negative. */
void balance_tiles(const layout *l, int ranks, const double costs[], int owners[]);

/* The greatest load over the mean; 1 if nothing costs anything. */
double balance_ratio(int64_t tiles, int ranks, const double costs[], const int owners[]);

#endif
