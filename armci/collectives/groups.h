/* Making groups. armci/sync/sync.h destroys them. */
#ifndef ARMCI_COLLECTIVES_GROUPS_H
#define ARMCI_COLLECTIVES_GROUPS_H

#include "armci/job/group.h"

/* Makes a group of `count` distinct ranks of `parent`, numbered as listed. Collective over the
 * listed ranks alone. A caller that isn't listed returns at once, with *group = NULL. */
GRT_API GRT_STATUS grt_group_create(const grt_group *parent, const int *ranks, int count,
                                    grt_group **group);

/* Makes the groups of the world and of the node. After a failure, those that exist must be freed.
 */
GRT_STATUS groups_start(void);

/* Frees a group whose heap is closed. Collective. */
void group_release(grt_group *group);

#endif
