/* What the two routes between nodes share: tickets, and how they are asked about. */
#ifndef ARMCI_TRANSPORT_TICKETS_H
#define ARMCI_TRANSPORT_TICKETS_H

#include "armci/job/wait.h"
#include "armci/transport/transfer.h"

/* A request for one new operation. */
grt_request ticket_draw(void);

/* The operations with some tickets, to one world rank or to GRT_ANY_RANK. */
typedef struct {
    grt_request tickets;
    int rank;
} selection;

GRT_INLINE bool selects(selection s, grt_request tickets, int world_rank) {
    return tickets.last && tickets.first <= s.tickets.last && s.tickets.first <= tickets.last &&
           (s.rank == GRT_ANY_RANK || s.rank == world_rank);
}

GRT_INLINE int world_rank_of(grt_place place) {
    return place.segment->group->world_rank[place.rank];
}

/* A place's offset in its owner's part of the slab. */
GRT_INLINE int64_t slab_offset_of(grt_place place) { return place.segment->start + place.offset; }

#endif
