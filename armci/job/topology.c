/* Which ranks share a node. */
#include <stdlib.h>

#include "armci/collectives/collective.h"

static int map_nodes(void) {
    int size = grt_job.size, leader = grt_job.rank;
    MPI_Bcast(&leader, 1, MPI_INT, 0, grt_job.node_comm);
    int *node_of = grt_job.node_of = grt_new(size, sizeof(int));
    MPI_Allgather(&leader, 1, MPI_INT, node_of, 1, MPI_INT, grt_job.comm);
    for (int rank = 0; rank < size; rank++)
        node_of[rank] = node_of[rank] == rank ? grt_job.nodes++ : node_of[node_of[rank]];

    int *start = grt_job.node_start = grt_new(grt_job.nodes + 1, sizeof(int));
    grt_job.by_node = grt_new(size, sizeof(int));
    for (int rank = 0; rank < size; rank++) start[node_of[rank]]++;
    for (int node = 1; node <= grt_job.nodes; node++) start[node] += start[node - 1];
    for (int rank = size - 1; rank >= 0; rank--) grt_job.by_node[--start[node_of[rank]]] = rank;
    return 0;
}

static void forget_nodes(void) {
    free(grt_job.node_of);
    free(grt_job.by_node);
    free(grt_job.node_start);
}

GRT_PHASE(GRT_PHASE_TOPOLOGY, .start = map_nodes, .stop = forget_nodes)

static int create_first_groups(void) {
    MPI_Comm comm;
    MPI_Comm_dup(grt_job.comm, &comm);
    int node = grt_job.node_of[grt_job.rank], first = grt_job.node_start[node];
    int status = group_create_world(comm);
    if (!status)
        status = grt_agree(grt_job.world,
                           grt_group_create(grt_job.world, grt_job.by_node + first,
                                            grt_job.node_start[node + 1] - first, &grt_job.node));
    if (status) group_destroy_all();
    return status;
}

GRT_PHASE(GRT_PHASE_GROUPS, .start = create_first_groups, .stop = group_destroy_all)
