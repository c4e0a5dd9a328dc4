/* MPI windows, open for access from their creation to their end. */
#ifndef ARMCI_TRANSPORT_RMA_WINDOW_H
#define ARMCI_TRANSPORT_RMA_WINDOW_H

#include "armci/job/group.h"

/* Over whole pages. Collective; fails on all members or on none. */
GRT_STATUS window_open(grt_group *group, void *base, int64_t bytes, MPI_Win *window);
void window_close(MPI_Win *window);

#endif
