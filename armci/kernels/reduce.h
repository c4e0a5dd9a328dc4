/* The operators of global reductions. */
#ifndef ARMCI_KERNELS_REDUCE_H
#define ARMCI_KERNELS_REDUCE_H

#include "armci/kernels/types.h"

typedef enum {
    GRT_SUM,
    GRT_PRODUCT,
    GRT_MAX, /* these four give NaN if any value is NaN */
    GRT_MIN,
    GRT_ABS_MAX, /* the result is a magnitude */
    GRT_ABS_MIN,
    GRT_BIT_AND,
    GRT_BIT_OR,
    GRT_LOGICAL_AND,
    GRT_LOGICAL_OR,
    GRT_REDUCTION_COUNT
} grt_reduction;

/* into[i] = into[i] OP from[i]. It may be applied to a value and itself. */
typedef void grt_combiner(void *into, const void *from, int64_t count);

/* Reads an operator as programs spell it: "+", "absmax", "||". As in GA, its first characters
 * decide, and `name` needs no terminating zero after them. */
GRT_API GRT_STATUS grt_parse_reduction(const char *name, grt_reduction *op);

const char *reduction_name(grt_reduction op);

/* Fails if `op` isn't defined for `type`. */
GRT_STATUS reduction_check(grt_reduction op, grt_type type);

/* For a pair that passes that check. */
grt_combiner *reduction_combiner(grt_reduction op, grt_type type);

#endif
