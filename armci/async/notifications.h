/* Sets of counters that other ranks raise. */
#ifndef ARMCI_ASYNC_NOTIFICATIONS_H
#define ARMCI_ASYNC_NOTIFICATIONS_H

#include "armci/async/progress.h"

/* Fails unless the set exists and has that number. */
int notification_check(ARMCIX_Notifications set, int64_t number);

/* Starts to fetch a counter of this node, so that its cache miss overlaps those of the data. */
void notification_prepare(ARMCIX_Notifications set, int64_t number, int rank);

/* Raises a counter of a world rank, after this rank's earlier writes to it. Doesn't wait. `flags`
 * is 0 or GRT_ONE_WAY. */
void notification_raise(ARMCIX_Notifications set, int64_t number, int64_t amount, int rank,
                        unsigned flags);

#endif
