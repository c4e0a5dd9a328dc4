/* Atomic operations, as the transports and the kernels take them. */
#ifndef ARMCI_KERNELS_ATOMIC_H
#define ARMCI_KERNELS_ATOMIC_H

#include <string.h>

#include "armci/kernels/types.h"

typedef enum {
    GRT_ATOMIC_LOAD,
    GRT_ATOMIC_SWAP,         /* without a result, a store */
    GRT_ATOMIC_COMPARE_SWAP, /* compares bits */
    GRT_ATOMIC_ADD,
    GRT_ATOMIC_MIN,
    GRT_ATOMIC_MAX,
    GRT_ATOMIC_AND, /* from here on, for integers alone */
    GRT_ATOMIC_OR,
    GRT_ATOMIC_XOR,
    GRT_ATOMIC_UNSIGNED_MIN,
    GRT_ATOMIC_UNSIGNED_MAX
} grt_atomic_op;

/* Updates of 32- or 64-bit numbers. The arrays have an entry for each offset. */
typedef struct grt_atomics {
    grt_atomic_op op;
    unsigned flags; /* for the transports */
    grt_type type;
    const void *operands; /* not read by a load */
    const void *expected; /* read by a compare-and-swap alone */
    void *results;        /* the old values, or NULL */
} grt_atomics;

/* The same updates, from entry `first` on. */
GRT_INLINE grt_atomics grt_atomics_from(const grt_atomics *all, int64_t first) {
    int64_t skip = first * grt_types[all->type].size;
    grt_atomics rest = *all;
    if (all->operands) rest.operands = (const char *)all->operands + skip;
    if (all->expected) rest.expected = (const char *)all->expected + skip;
    if (all->results) rest.results = (char *)all->results + skip;
    return rest;
}

/* One update of a number at any address. The caller makes it atomic. */
static inline void atomic_update_unaligned(const grt_atomics *one, char *number) {
    const grt_type_facts *type = &grt_types[one->type];
    _Alignas(int64_t) char aligned[sizeof(int64_t)];
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a slab is never at address 0 */
    memcpy(aligned, number, type->size);
    type->update(one, aligned, &(int64_t){0}, 1);
    memcpy(number, aligned, type->size);
}

#endif
