/* Large copies between an array and local memory, within a collective call. */
#ifndef GA_OPS_BULK_H
#define GA_OPS_BULK_H

#include "ga/core/transfer.h"

/* As transfer_now, but what is on this node is transposed in tiles, and goes past the caches if it
 * is part of a `total_bytes` that wouldn't stay in them. A patch that is all on this node needs no
 * MPI, so any thread may move it. */
void bulk_transfer(const array *a, grt_verb verb, const box *patch, const buffer *local,
                   int64_t total_bytes);

#endif
