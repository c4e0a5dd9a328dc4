/* Large copies between an array and local memory, within a collective call. They are as
 * transfer_now, but what is on this node is transposed in tiles, and goes past the caches if it is
 * part of a `total_bytes` that wouldn't stay in them. A patch that is all on this node needs no
 * MPI, so any thread may move it. */
#ifndef GA_CORE_BULK_H
#define GA_CORE_BULK_H

#include "ga/core/transfer.h"

enum { BULK_STRIPS = 128 };

/* The short rows of one block. */
typedef struct {
    char *to;
    const char *from;
    int64_t bytes, to_stride, from_stride;
} bulk_strip;

typedef struct {
    const array *array;
    grt_verb verb;
    bool streams;
    grt_request request;

    /* Blocks that lie side by side wait here, and are copied one row of them all at a time. */
    int64_t first_row, rows;
    int count;
    bulk_strip strips[BULK_STRIPS];
} bulk;

/* What is added is complete after bulk_finish, and more may follow that. */
void bulk_begin(bulk *b, const array *a, grt_verb verb, int64_t total_bytes);
void bulk_add(bulk *b, const box *patch, const buffer *local);
void bulk_finish(bulk *b);

#endif
