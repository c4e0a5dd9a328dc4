/* The one kind of notification: a counter in its owner's memory, which other ranks raise behind
 * their writes. It has two words, one for the processor's atomics and one for the transport's,
 * since those may not exclude each other. Both only rise, and its total is their sum. */
#ifndef ARMCI_SYNC_NOTIFICATION_H
#define ARMCI_SYNC_NOTIFICATION_H

#include <stdatomic.h>

#include "armci/transport/transfer.h"

typedef struct {
    _Atomic uint64_t from_this_node, from_other_nodes;
} notification;

/* Raises the notification at a place, after this rank's earlier writes to its owner. Doesn't wait.
 * `flags` is 0 or GRT_ONE_WAY. */
void notification_raise(grt_place place, int64_t amount, unsigned flags);

/* For the owner. The writes that came before what is counted are visible afterwards. */
GRT_INLINE uint64_t notification_total(const notification *n) {
    return atomic_load_explicit(&n->from_this_node, memory_order_acquire) +
           atomic_load_explicit(&n->from_other_nodes, memory_order_acquire);
}

/* Takes `amount` if that much has come beyond *taken, or with 0 all that has. Gives what it took.
 * Several threads may take at once. */
GRT_INLINE int64_t notification_take(const notification *n, _Atomic uint64_t *taken,
                                     int64_t amount) {
    uint64_t before = atomic_load_explicit(taken, memory_order_acquire);
    for (;;) {
        int64_t held = (int64_t)(notification_total(n) - before);
        if (held < amount || held <= 0) return 0;
        if (amount) held = amount;
        if (atomic_compare_exchange_weak(taken, &before, before + held)) return held;
    }
}

#endif
