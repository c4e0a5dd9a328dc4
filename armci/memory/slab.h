/* A slab is a stretch of memory with an equal part for each member of a group. The parts of one
 * node lie side by side in shared memory. A part starts with the locks of its accumulates, and
 * costs memory only where it has been secured. */
#ifndef ARMCI_MEMORY_SLAB_H
#define ARMCI_MEMORY_SLAB_H

#include <stdalign.h>

#include "armci/base/spinlock.h"
#include "armci/job/group.h"

enum {
    SLAB_HEADER_BYTES = 36 << 10, /* zeroed, at the start of a part, for the local transport */
    SLAB_LOCKS = 64,
    SLAB_GRANULE = 64 << 10 /* the unit of securing memory: whole pages on every system */
};

typedef struct {
    struct {
        alignas(GRT_CACHE_LINE) spinlock lock;
    } stripes[SLAB_LOCKS];
} slab_header;

typedef struct {
    int64_t start, end;
} extent;

typedef struct slab {
    int64_t id;     /* the same on all members, and unique on each */
    int64_t bytes;  /* in a part */
    char *memory;   /* the part of node rank 0 */
    char *own;      /* this rank's part */
    MPI_Win window; /* over all parts, or MPI_WIN_NULL; the transport's */
    grt_group *group;
    struct slab *next;

    /* The same on all members, so that they decide alike without a word. */
    extent *gaps; /* the free space, in order */
    int gap_count, gap_room;
    int64_t reach;  /* the end of the highest block that there has been */
    bool exclusive; /* to one segment: the window covers only each member's own block */

    bool stays_mapped;       /* after its end, for addresses that the program still holds */
    int64_t cached;          /* bytes of freed granules that this rank keeps */
    unsigned char *granules; /* the state of this rank's part */
} slab;

/* What the transport between nodes needs of the heap. It sets these before the first slab. */
typedef struct {
    bool pins;   /* a network may pin all the memory that is exposed to it */
    bool direct; /* a transfer on this node is nothing but loads and stores */
    /* Lets other nodes reach the first `bytes` of this rank's part. Both are collective, and are
     * called only for groups that span nodes. */
    int (*expose)(slab *s, int64_t bytes);
    void (*withdraw)(slab *s);
} slab_exposure;
extern slab_exposure slab_network;

/* Makes a slab with room for `reserved` bytes at least; an exclusive one exposes `own` of them.
 * Collective; fails on all members, and does so if `status` is a failure on any. */
int slab_create(grt_group *group, int status, int64_t reserved, int64_t own, slab **made);

/* Collective if it has a window. */
void slab_destroy(slab *s);

bool slab_is_empty(const slab *s);

/* Where `reserved` bytes would go, or -1. */
int64_t slab_find_gap(const slab *s, int64_t reserved);

/* Takes the start of a gap, and puts it back. */
void slab_take(slab *s, extent block);
void slab_give_back(slab *s, extent block);

#endif
