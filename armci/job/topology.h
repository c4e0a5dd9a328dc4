/* Which ranks share a node. grt_job has the map, whose lists are one table that starts at node_of.
 */
#ifndef ARMCI_JOB_TOPOLOGY_H
#define ARMCI_JOB_TOPOLOGY_H

#include <mpi.h>
#include <stdint.h>

/* Gives the lowest rank of `comm` on this rank's node. Collective. */
int topology_find_node(MPI_Comm comm, int64_t ranks_per_node);

/* That number, where it must last through recoveries; or else -1, and each start finds it. */
extern int topology_lasting_node;

/* Points grt_job at the table's new place. */
void topology_move_table(int *table);

#endif
