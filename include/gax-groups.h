/* Start-up, groups, synchronization and mutexes, as calls that return a status. gax.h gives the
 * conventions. Group handles are those of ga.h. */
#ifndef GARRAY_GAX_GROUPS_H
#define GARRAY_GAX_GROUPS_H

#include <stdint.h>

#include "ga-mpi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Starts the library on the ranks of `comm`, and MPI too if need be. MPI_COMM_NULL means all ranks.
 * Does nothing if the library is running. Collective. */
int GAX_Initialize(MPI_Comm comm);

/* Destroys all arrays, groups and mutexes. Does nothing if the library is stopped. Collective. */
int GAX_Terminate(void);

/* ---- Groups ---- */

enum { GAX_WORLD = -1 };

typedef struct {
    int rank, size;
    int nodes;              /* that hold its members */
    const int *world_ranks; /* by rank; valid as long as the group */
    MPI_Comm comm;          /* the library sends nothing on it, and frees it */
} GAX_Group_info;

/* For a member. Local. */
int GAX_Inquire_group(int group, GAX_Group_info *info);

/* Makes a group of distinct ranks of `parent`, numbered as listed. Collective over those ranks;
 * no other may call. */
int GAX_Group_create(int parent, int count, const int ranks[], int *group);

/* Makes a group of the ranks of `comm`, in its order. Collective over `comm`. */
int GAX_Group_from_comm(MPI_Comm comm, int *group);

/* Ranks of one `color`, 0 or more, form a group, in their old order. Collective over `parent`. */
int GAX_Group_split(int parent, int64_t color, int *group);

/* Fails while arrays, mutexes or retained memory live on the group. Collective. */
int GAX_Group_destroy(int group);

/* ---- Synchronization ---- */

/* Makes this rank's earlier writes visible to all. One-sided. */
int GAX_Fence(void);

/* A fence by every member, then a barrier. Collective. */
int GAX_Sync(int group);

/* A sync in which each of `values` becomes its largest among the members. Collective. */
enum { GAX_MAX_AGREED = 14 };
int GAX_Agree(int group, int count, int64_t values[]);

/* One step of a collective call of the program's own, or of a library on top of this one. */
typedef struct {
    const char *name; /* NULL matches any call, as a rank that has failed needs to */
    uint64_t digest;  /* of whatever else the members must give alike */

    /* Unless NULL, it is called once if the step has waited `long_wait` seconds for other members.
     * It must not call the library. */
    void (*on_long_wait)(void *context);
    void *context;
    double long_wait;
} GAX_Step;

/* GAX_Agree, which also compares the members' steps. If names or digests differ, all members get
 * GAX_ERR_ARGUMENT and a message with two of the names, and may go on. `values` become the largest
 * in either case. Collective. */
int GAX_Agree_on(int group, const GAX_Step *step, int count, int64_t values[]);

/* Gives every member the `data` of `root`. Collective. */
int GAX_Broadcast(int group, void *data, int64_t bytes, int root);

/* `all` gets the `bytes` of each member, in rank order. Collective. */
int GAX_Gather_all(int group, const void *mine, int64_t bytes, void *all);

/* Replaces `earlier` by its combination with `later`, which is of higher ranks. It must be
 * associative, and must not call the library. Both records are aligned as `record` is, up to 16. */
typedef void GAX_Combiner(void *earlier, const void *later, void *context);

/* Replaces each member's `record` by the combination of all, in rank order and in log P steps. All
 * members get the same bits. Collective. */
int GAX_Combine_all(int group, void *record, int64_t bytes, GAX_Combiner *combine, void *context);

/* ---- Mutexes: first come, first served, among ranks and their threads ---- */

/* Collective over `group`. */
int GAX_Mutex_create(int group, int *mutex);

/* Collective. */
int GAX_Mutex_destroy(int mutex);

/* One-sided. Unlocking is a fence. */
int GAX_Mutex_lock(int mutex);
int GAX_Mutex_unlock(int mutex);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
