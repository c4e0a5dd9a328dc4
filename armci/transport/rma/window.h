/* MPI windows, open for access from their creation to their end. */
#ifndef ARMCI_TRANSPORT_RMA_WINDOW_H
#define ARMCI_TRANSPORT_RMA_WINDOW_H

#include "armci/job/group.h"

/* Over whole pages. Collective; fails on all members or on none. */
int window_open(grt_group *group, void *base, int64_t bytes, MPI_Win *window);
void window_close(MPI_Win *window);

/* Tries a window over the world. `unaided`, unless NULL, says whether a get from another node
 * finishes while its target makes no MPI call, as on RDMA networks. Collective. */
int window_try(bool *unaided);

#endif
