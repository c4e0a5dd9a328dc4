/* Which route a job uses between nodes. */
#ifndef ARMCI_TRANSPORT_ROUTE_H
#define ARMCI_TRANSPORT_ROUTE_H

#include "armci/memory/slab.h"

/* Chooses the route, and starts it. Collective over the world. */
int transport_start(void);

/* Ends the library's own threads, so that only the caller is in MPI from now on. Local. */
void transport_end_threads(void);

/* All ranks have synced. Slabs are withdrawn before or after. */
void transport_stop(void);

extern grt_route route_in_use;

GRT_INLINE bool grt_has_agent(void) {
    return route_in_use == GRT_ROUTE_AGENT || route_in_use == GRT_ROUTE_MIXED;
}

GRT_INLINE bool grt_has_windows(void) {
    return route_in_use == GRT_ROUTE_RMA || route_in_use == GRT_ROUTE_MIXED;
}

#endif
