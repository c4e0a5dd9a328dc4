/* Processor groups by handle, and the syncs around a collective call. */
#ifndef GA_CORE_GROUPS_H
#define GA_CORE_GROUPS_H

#include "armci/collectives/collective.h"

enum { GROUP_WORLD = -1, GROUP_MIRROR = 0 };

/* A group that this rank belongs to. The mirror group is the ranks of this node. */
int group_find(int64_t handle, grt_group **group);

/* The same, but a group that this rank created without being in it gives NULL, and its size. */
int group_find_any(int64_t handle, grt_group **group, int *size);

int group_default_handle(void);
/* Fails if the library isn't running. */
int group_default(grt_group **group);
int group_set_default(int64_t handle);

/* Of ranks of `parent`. Collective over those listed; others get a handle too. */
int group_create(const grt_group *parent, const int ranks[], int count, int *handle);
/* Ranks of equal colour form a group, in their old order. Collective over `parent`. */
int group_split(grt_group *parent, int64_t colour, int *handle);
/* Collective. Fails while arrays live on the group. */
int group_destroy(int64_t handle);
/* The world rank of a member, also for a caller outside the group. */
int group_world_rank(int64_t handle, int64_t rank, int *world_rank);

void groups_reset(void);

/* ---- collective calls ----
 *
 *     collective call;
 *     GRT_TRY(collective_begin(&call, array_callers(a), check_arguments(...)));
 *     int status = work(...);
 *     return collective_end(&call, status);
 *
 * Each end is a sync that also spreads a failure to all ranks, unless GA_Mask_sync turned it off.
 * Calls nest: a mask applies to the outermost one. A failed begin needs no end. */
typedef struct {
    grt_group *group;
    bool sync_at_end;
} collective;

int collective_begin(collective *call, grt_group *group, int status);
int collective_end(collective *call, int status);

/* An end for a call whose last step was a barrier or reduction, and that wrote nothing remotely. */
void collective_end_synced(collective *call);

/* The sync itself, which no mask turns off. */
int group_sync(grt_group *group, int status);

/* The same, and each of `values` becomes its largest among the members. It uses up a mask. */
int group_sync_max(grt_group *group, int status, int64_t values[], int count);

void collective_mask_next(bool sync_at_begin, bool sync_at_end);

#endif
