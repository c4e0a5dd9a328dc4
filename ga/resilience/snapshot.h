/* Snapshots: copies of arrays' blocks in private memory, outside the heap, so that they outlast the
 * library's dismantling. Each block is kept by its owner, and by that rank's keeper.
 *
 * A rank has room for two. It fills its draft, and makes that its kept one after a sync. So if any
 * rank keeps a snapshot, every rank has all of its share, kept or in the draft. */
#ifndef GA_RESILIENCE_SNAPSHOT_H
#define GA_RESILIENCE_SNAPSHOT_H

#include "ga/resilience/catalog.h"

/* One rank's blocks of all the arrays, as they were stored, end to end. */
typedef struct {
    int owner; /* in the world of that time */
    char *blocks;
} snapshot_copy;

typedef struct {
    int64_t generation; /* rises from 1; 0 unless this rank has its whole share */
    bool from_disk;     /* it is what a recovery read from a checkpoint */
    catalog catalog;
    snapshot_copy *copies; /* this rank's own comes first */
    int copy_count;
    char *memory; /* of them all */
    int64_t memory_bytes;
} snapshot;

extern snapshot kept_snapshot;

/* From a block of `bytes` in a copy to the next. */
GRT_INLINE int64_t snapshot_block_span(int64_t bytes) {
    return grt_round_up(bytes, GRT_CACHE_LINE);
}

/* Collective over the world. `status` is the caller's verdict on its own arguments. */
GRT_STATUS snapshot_keep(const checkpoint_set *set, bool from_disk, int status);

/* After a failure, makes the newest snapshot that any rank keeps the kept one of all. A rank that
 * had no part in it gets only its catalog. Collective. */
GRT_STATUS snapshot_agree_on_newest(void);

/* Frees both. Local. */
void snapshot_drop(void);

#endif
