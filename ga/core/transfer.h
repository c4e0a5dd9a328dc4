/* Moving patches and lists of elements between an array and local memory. One-sided. Patches and
 * indices have been checked by the caller. */
#ifndef GA_CORE_TRANSFER_H
#define GA_CORE_TRANSFER_H

#include "armci/core/transfer.h"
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

/* Writes the core indices of entries first .. first + count - 1 of a list, `ndim` for each. */
typedef int index_reader(const void *list, int64_t first, int64_t count, int64_t indices[]);

/* Gather, scatter or scatter-accumulate, in bounded memory; blocking. `values` are packed. Checks
 * the indices: if one is outside the array, nothing is written to it. */
int transfer_points(const array *a, const transfer *t, face f, index_reader *read, const void *list,
                    int64_t count, void *values);

/* A reader for core indices that lie one after another. `list` is a flat_indices. */
typedef struct {
    int ndim;
    const int64_t *indices;
} flat_indices;
index_reader read_flat_indices;

int transfer_read_increment(const array *a, const int64_t index[], int64_t increment, int64_t *old);

#endif
