/* Carries records from rank to rank, in batches and in order: through a ring on a node, and as MPI
 * messages between nodes, on every route. The caller holds the lock. */
#ifndef ARMCI_ASYNC_MAIL_H
#define ARMCI_ASYNC_MAIL_H

#include "armci/async/progress.h"
#include "armci/async/ring.h"

enum { LARGEST_RECORD = ARMCIX_MAX_BYTES + 16, LANES = 256, MOST_WAITING = 2 };

typedef struct batch {
    struct batch *next;
    int rank, bytes;
    int room; /* at which it is full */
    MPI_Request request;
    alignas(8) char text[];
} batch;

/* Targets share a fixed number of lanes, so that nothing here grows with the job. */
typedef struct lane {
    batch *open;          /* being filled */
    batch *first, *last;  /* closed, and waiting for room at the target */
    batch *sending;       /* in MPI's hands */
    int waiting, awaited; /* how many of those two kinds */
    int unconfirmed_rank; /* got `unconfirmed_bytes` that it isn't known to have taken */
    int unconfirmed_bytes;
    bool busy;
    struct lane *next_busy;
} lane;

extern lane mail_lanes[LANES];
extern bool mail_held; /* no batch leaves meanwhile */

/* Collective over the world. The mail has all been taken before it is closed. */
int mail_open(void);
void mail_close(void);

char *mail_start_batch(int rank, int bytes, bool on_credit);

/* Room for a record, of a multiple of 8 bytes. With `on_credit` it is NULL while too much is
 * waiting to leave. */
GRT_INLINE char *mail_append(int rank, int bytes, bool on_credit) {
    const lane *l = &mail_lanes[(unsigned)rank % LANES];
    batch *open = l->open;
    if (GRT_UNLIKELY(!open || open->rank != rank || open->bytes + bytes > open->room ||
                     (on_credit && l->waiting >= MOST_WAITING)))
        return mail_start_batch(rank, bytes, on_credit);
    open->bytes += bytes;
    return open->text + open->bytes - bytes;
}

/* Closes the open batches, and sends all that the targets have room for. */
void mail_flush(void);

/* Gives `read` the next letter from this node, and the next from another. True if there was any.
 * One thread at a time. */
bool mail_receive(void read(letter l));

#endif
