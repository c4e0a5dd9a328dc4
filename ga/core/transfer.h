/* Moving patches and lists of elements between an array and local memory. One-sided. Patches and
 * indices have been checked by the caller. */
#ifndef GA_CORE_TRANSFER_H
#define GA_CORE_TRANSFER_H

#include "armci/transport/transfer.h"
#include "ga/core/array.h"

/* Local memory for a patch. Strides are in bytes, by the array's axes, and may be any. */
typedef struct {
    char *data; /* the element at the patch's `lo` */
    int64_t stride[MAX_AXES];
} buffer;

static inline buffer packed_buffer(void *data, const box *patch, int64_t element_size) {
    buffer b = {.data = data};
    box_packed_strides(patch, element_size, b.stride);
    return b;
}

/* The memory of a piece on this node, as a buffer. */
buffer buffer_of_piece(const array *a, const piece *p);

/* The part of a buffer for `whole` that holds `part`. */
buffer buffer_within(const buffer *b, const box *whole, const box *part);

/* Copies the elements of a box with the extents of `patch`. */
void buffer_copy(const buffer *to, const buffer *from, const box *patch, int64_t element_size);

/* A put, get or accumulate. Fields left at zero ask for nothing special. */
typedef struct {
    grt_verb verb;
    unsigned flags;      /* GRT_BLOCKING if the caller waits before it computes again */
    const void *scale;   /* of an accumulate; NULL for 1 */
    const int64_t *skip; /* by axis: every skip-th element from `lo`; the buffer has no gaps */
    int64_t field_offset, field_size; /* a part of each element; the buffer holds the parts */
    bool periodic;                    /* indices outside the array wrap around */
} transfer;

/* Fails if the array can't take this kind of transfer. */
int transfer_check(const array *a, grt_verb verb);

/* Starts a transfer, and widens `request` to cover it. */
void transfer_start(const array *a, const transfer *t, const box *patch, const buffer *local,
                    grt_request *request);

/* Starts a plain put or get, and waits for it. */
void transfer_now(const array *a, grt_verb verb, const box *patch, const buffer *local);

/* Calls `move` for each part of a transfer that lies in one block. It may change the shape. */
typedef void part_mover(void *context, grt_place remote, char *local, grt_shape *shape);
void transfer_each_part(const array *a, const transfer *t, const box *patch, const buffer *local,
                        part_mover *move, void *context);

/* The mover that starts each part. Its context is a transfer_progress. */
typedef struct {
    grt_action action;
    grt_request *request;
    int64_t bytes, bytes_off_node;
} transfer_progress;
part_mover transfer_start_part;

/* The action that the runtime takes for a transfer. */
grt_action transfer_action(const array *a, const transfer *t);

int transfer_read_increment(const array *a, const int64_t index[], int64_t increment, int64_t *old);

#endif
