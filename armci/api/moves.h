/* What the contiguous, strided and vector transfers share. */
#ifndef ARMCI_API_MOVES_H
#define ARMCI_API_MOVES_H

#include <string.h>

#include "armci/api/directory.h"
#include "armci/transport/transfer.h"

/* What a call does, to whom, and how it completes. */
typedef struct {
    grt_action action;
    int type_code; /* of an accumulate, as the caller gave it */
    int proc;
    bool blocking;
    bool wide;           /* its counts and strides are int64_t, and not int */
    armci_hdl_t *handle; /* of a nonblocking call; may be NULL */
    grt_request request;
} move;

#define PUT .action.verb = GRT_PUT
#define GET .action.verb = GRT_GET
#define ACCUMULATE(code, factor)                                                                   \
    .action.verb = GRT_ACCUMULATE, .action.scale = (factor), .type_code = (code)

#define BLOCKING(rank, ...) (&(move){__VA_ARGS__, .proc = (rank), .blocking = true})
#define NONBLOCKING(rank, on, ...) (&(move){__VA_ARGS__, .proc = (rank), .handle = (on)})

/* A handle's mode. Programs pass handles that they never cleared, so it isn't just 1. */
#define MODE_AGGREGATE UINT64_C(0x6167677265676174)

/* By the code that programs pass. */
enum { ACCUMULATE_TYPES = ARMCI_ACC_DCP + 1 };
extern const grt_type accumulate_types[ACCUMULATE_TYPES];

/* Checks the rank, the type and the scale, and fills in the rest of the action. */
int move_begin(move *m);

int check_alignment(grt_type type, uintptr_t address_or_stride);

/* Checks that an accumulate's sizes and remote addresses are in whole elements. */
int move_check_size(const move *m, int64_t bytes);
int move_check_alignment(const move *m, uintptr_t address_or_stride);

/* One side of a strided transfer, as the caller describes it. */
typedef struct {
    const void *address;
    const void *stride;
} side;

typedef struct {
    grt_place remote;
    void *local; /* NULL if the shape is empty */
    grt_shape shape;
} move_part;

/* Checks the arguments of a strided transfer, and finds its place. */
int move_read_part(const move *m, side source, side destination, const void *count, int levels,
                   move_part *part);

/* Starts one shape, which isn't empty. */
void move_start(move *m, grt_place remote, void *local, grt_shape *shape);

/* Makes a handle, unless it is NULL, stand for all that has been started. */
GRT_INLINE int move_note(armci_hdl_t *handle) {
    if (handle) handle->ticket = grt_started().last;
    return 0;
}

/* Waits for all that was started, or puts it on the handle. */
int move_end(move *m);

/* The transfers that a handle stands for; with NULL, all so far. */
grt_request handle_request(const armci_hdl_t *handle);

/* The fast path's test: whether `bytes` of `proc` lie in a block that is plain memory to this rank.
 * Whatever fails it, a wrong argument too, takes the long way. */
GRT_INLINE bool move_is_direct(const void *remote, int64_t bytes, int proc, grt_place *place) {
    return (unsigned)proc < (unsigned)grt_job.size && bytes > 0 &&
           bytes <= directory_find(remote, proc, place) && grt_direct(*place);
}

/* Keeps a blocking operation on this node behind the caller's earlier ones. Only a load has to wait
 * for earlier stores to drain. ThreadSanitizer, which sees one process, has no use for fences. */
GRT_INLINE void move_keep_order(grt_verb verb) {
#ifdef __SANITIZE_THREAD__
    (void)verb;
#else
    atomic_thread_fence(verb == GRT_GET ? memory_order_seq_cst : memory_order_release);
#endif
}

/* The C library is quickest at a few bytes, and our kernel avoids its stalls on longer rows. */
GRT_INLINE void move_bytes(void *to, const void *from, int64_t bytes) {
    enum { SHORT = 1024 };
    if (bytes <= SHORT)
        memmove(to, from, bytes);
    else
        grt_copy_rows(to, from, &(grt_rows){bytes, 1, 0, 0});
}

#endif
