/* Which ranks share a node. grt_job has the map, whose lists are one table that starts at node_of.
 */
#ifndef ARMCI_JOB_TOPOLOGY_H
#define ARMCI_JOB_TOPOLOGY_H

/* Points grt_job at the table's new place. */
void topology_move_table(int *table);

#endif
