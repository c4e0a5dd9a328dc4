#include "armci/job/topology.h"

#include "armci/job/failure.h"
#include "armci/job/job.h"
#include "armci/job/table.h"

void topology_move_table(int *table) {
    grt_job.node_of = table;
    grt_job.by_node = grt_job.node_of + grt_job.size;
    grt_job.node_start = grt_job.by_node + grt_job.size;
}

static int map_nodes(void) {
    int size = grt_job.size, leader = grt_job.rank;
    topology_move_table(grt_new_table(3 * (size_t)size + 1, sizeof(int)));
    int *node_of = grt_job.node_of, *start = grt_job.node_start;
    MPI_Bcast(&leader, 1, MPI_INT, 0, grt_job.node_comm);
    grt_heed_failure();
    MPI_Allgather(&leader, 1, MPI_INT, node_of, 1, MPI_INT, grt_job.comm);
    grt_heed_failure();
    for (int rank = 0; rank < size; rank++)
        node_of[rank] = node_of[rank] == rank ? grt_job.nodes++ : node_of[node_of[rank]];

    for (int rank = 0; rank < size; rank++) start[node_of[rank]]++;
    for (int node = 1; node <= grt_job.nodes; node++) start[node] += start[node - 1];
    for (int rank = size - 1; rank >= 0; rank--) grt_job.by_node[--start[node_of[rank]]] = rank;
    return 0;
}

static void forget_nodes(void) { grt_free_table(grt_job.node_of); }

GRT_PHASE(GRT_PHASE_TOPOLOGY, .start = map_nodes, .stop = forget_nodes)
