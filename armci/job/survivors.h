/* Which processes run a job that survives failures. Workers are the ranks of the library's world,
 * and spares sleep until a worker's place is vacant.
 *
 * All of this is collective over the processes that live, and once the job has been opened,
 * it survives any failure. */
#ifndef ARMCI_JOB_SURVIVORS_H
#define ARMCI_JOB_SURVIVORS_H

#include <mpi.h>
#include <stdbool.h>

#include "armci/base/status.h"

typedef enum {
    GRT_WORKER,      /* from the start */
    GRT_REPLACEMENT, /* a spare that has got a place, in a recovery that is under way */
    GRT_RELEASED     /* a spare that was never needed; the job is over */
} grt_role;

/* Makes the job survivable, with the last `spares` ranks of `comm` set aside. The library is
 * stopped. A spare returns only once it has one of the last two roles. */
GRT_API GRT_STATUS grt_survivors_open(MPI_Comm comm, int spares, grt_role *role);

/* Interrupts the library, waits until all other workers have done so, and gives the vacant places
 * to spares. The library can then be dismantled, since no rank reads this one's memory. */
GRT_API void grt_survivors_regroup(void);

/* Gives the communicator of the workers, on which the stopped library is to start. Local. */
GRT_API MPI_Comm grt_survivors_resume(void);

/* Waits until all other workers call this or grt_survivors_regroup. True if all want to end the
 * job; the spares are then released, and grt_survivors_close follows. */
GRT_API bool grt_survivors_agree_to_end(void);
GRT_API void grt_survivors_close(void);

/* How many processes have failed since the start, spares included. Local. */
GRT_API int grt_survivors_lost(void);

/* A vote has shown that some process has failed, in any job of this process. */
extern bool job_has_lost_ranks;

/* How often they have regrouped, which is the same on all. 0 in any other job. Local. */
int survivors_recoveries(void);

#endif
