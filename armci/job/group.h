/* Groups of ranks. A group has its own collectives and its own heap. */
#ifndef ARMCI_JOB_GROUP_H
#define ARMCI_JOB_GROUP_H

#include "armci/job/job.h"

struct grt_group {
    int rank, size;
    int *world_rank;     /* by rank in the group */
    MPI_Comm comm;       /* the library's own traffic */
    MPI_Comm async_comm; /* nonblocking collectives, which have an order of their own */
    MPI_Comm user_comm;  /* what programs are given; the library sends nothing on it */

    int *node_rank;    /* by rank: its number among the members on this node, or -1 if elsewhere */
    int *node_members; /* their ranks, by node rank. The first leads this node */
    int node_size;     /* members on this node */
    int *leaders;      /* the first member on each node */
    int nodes, this_node; /* count of, and index into, leaders */

    struct hub *hub;    /* shared memory for collectives */
    uint64_t round;     /* collectives through the hub so far */
    struct slab *slabs; /* the heap */
    int64_t segments;   /* that live on it */
    grt_group *older;   /* the list of all groups */
};

/* Makes a group of `count` distinct ranks of `parent`, numbered as listed. Collective over the
 * listed ranks alone. A caller that isn't listed returns at once, with *group = NULL. */
GRT_API int grt_group_create(const grt_group *parent, const int *ranks, int count,
                             grt_group **group);

/* Frees a group, and what is left on its heap. Collective. */
GRT_API void grt_group_destroy(grt_group *group);

/* Makes `comm`, which only the world has from the start, unless it exists. Collective. */
GRT_API int grt_group_open_comm(grt_group *group);

/* MPI_Comm_dup of that communicator, but running out of them is an error. Collective. */
GRT_API int grt_group_copy_comm(grt_group *group, MPI_Comm *copy);

/* The rank in `group` of a world rank, or -1. Takes time in step with the group's size, unless the
 * two numberings agree on that rank. */
GRT_API int grt_group_rank_of(const grt_group *group, int world_rank);

/* The head of the list of all groups. Members made their groups in a common order. */
GRT_API grt_group *grt_newest_group(void);

/* For start and stop. The world takes over `comm`. */
int group_create_world(MPI_Comm comm);
void group_destroy_all(void);

#endif
