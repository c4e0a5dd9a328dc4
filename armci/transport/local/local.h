/* The local transport: loads and stores in shared memory. The agent applies its messages through it
 * too. Accumulates and atomics hold the locks of locks.h, and their numbers may lie at any address,
 * except in a list of atomics. */
#ifndef ARMCI_TRANSPORT_LOCAL_LOCAL_H
#define ARMCI_TRANSPORT_LOCAL_LOCAL_H

#include "armci/transport/transport.h"

extern const transport local_transport;

/* A byte in a part of a slab on this node. */
typedef struct {
    char *part;
    int64_t offset;
} local_place;

GRT_INLINE local_place local_place_of(const grt_segment *segment, int64_t offset, char *address) {
    return (local_place){address - offset - segment->start, offset + segment->start};
}

void local_strided(const grt_action *action, local_place remote, char *local,
                   const grt_shape *shape);
void local_list(const grt_action *action, local_place remote, char *local, const grt_list *list);
void local_atomics(const grt_atomics *atomics, local_place remote, const int64_t *offsets,
                   int64_t count);

#endif
