/* What an atomic operation does to one number. The routes make it atomic. */
#ifndef ARMCI_KERNELS_ATOMIC_H
#define ARMCI_KERNELS_ATOMIC_H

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

/* Updates the aligned number at `cell`. `old` may be NULL. */
typedef void atomic_kernel(grt_atomic_op op, void *cell, const void *operand, const void *expected,
                           void *old);

/* For GRT_INT32, GRT_INT64, GRT_FLOAT and GRT_DOUBLE. */
extern atomic_kernel *const atomic_kernels[GRT_TYPE_COUNT];

#endif
