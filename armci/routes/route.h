/* Which route a job uses between nodes, and what the heap tells the routes. */
#ifndef ARMCI_ROUTES_ROUTE_H
#define ARMCI_ROUTES_ROUTE_H

#include "armci/core/slab.h"

/* Chooses the route, and starts it. Collective over the world. */
int route_start(void);
void route_stop(void);

static inline bool route_needs_window(const grt_group *group) {
    return group->nodes > 1 && grt_has_windows();
}

/* Lets other nodes reach the first `bytes` of this rank's part of a slab. Collective. */
int route_expose(slab *s, int64_t bytes);
void route_withdraw(slab *s);

#endif
