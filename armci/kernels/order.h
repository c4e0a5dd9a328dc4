/* The order of loads and stores in memory that other processes share. ThreadSanitizer sees one
 * process and doesn't model fences, so it is given none. */
#ifndef ARMCI_KERNELS_ORDER_H
#define ARMCI_KERNELS_ORDER_H

#include <stdatomic.h>

#include "armci/base/compiler.h"

GRT_INLINE void grt_memory_fence(memory_order order) {
#ifdef __SANITIZE_THREAD__
    (void)order;
#else
    atomic_thread_fence(order);
#endif
}

/* Ends a get that was made of plain loads. If it read a flag, later loads then see the data that
 * was written before the flag. No instruction on x86. */
GRT_INLINE void grt_order_after_get(void) { grt_memory_fence(memory_order_acquire); }

/* Begins a write that must not become visible before earlier ones. No instruction on x86. */
GRT_INLINE void grt_order_before_write(void) { grt_memory_fence(memory_order_release); }

#endif
