/* Transfers of patches, and atomic updates of elements, with events. One-sided. */
#ifndef GA_CORE_ASYNC_H
#define GA_CORE_ASYNC_H

#include "armci/async/events.h"
#include "ga/core/points.h"

/* The patch has been checked. */
GRT_STATUS async_transfer(const array *a, const transfer *t, const box *patch, const buffer *local,
                          const ARMCIX_Events *events);

/* The arrays of `atomics` have an entry for each element of the list; the rest is filled in. */
GRT_STATUS async_atomics(const array *a, ARMCIX_Op op, grt_atomics atomics, const point_list *list,
                         const ARMCIX_Events *events);

/* The same for one element, which has been checked. */
GRT_STATUS async_atomic(const array *a, ARMCIX_Op op, grt_atomics atomic, const int64_t index[],
                        const ARMCIX_Events *events);

#endif
