/* Finds out at start-up what MPI's windows can do between this job's nodes, and at what cost. */
#ifndef ARMCI_TRANSPORT_TRIAL_H
#define ARMCI_TRANSPORT_TRIAL_H

#include "armci/job/job.h"

/* Costs are in seconds, between the first two nodes. */
typedef struct {
    bool unaided;        /* a get finishes while its target makes no MPI call, as with RDMA */
    double window_row;   /* what each further row adds to a get through a window */
    double round_trip;   /* of short messages */
    double message_byte; /* what each further byte adds to a message */
} trial_result;

/* Fails if MPI makes no window. Measures nothing if `result` is NULL. Collective over the world,
 * and all ranks get the same outcome. */
GRT_STATUS trial_run(trial_result *result);

#endif
