/* The running library: start, stop, and what every part knows about the job. */
#ifndef ARMCI_JOB_JOB_H
#define ARMCI_JOB_JOB_H

#include <mpi.h>
#include <stdbool.h>

#include "armci/base/settings.h"
#include "armci/base/status.h"
#include "armci/job/phases.h"
#include "armci/platform/process.h"

typedef struct grt_group grt_group;

typedef struct {
    grt_group *world;  /* NULL while the library is stopped */
    grt_group *node;   /* the ranks on this rank's node */
    int rank, size;    /* in the world */
    int nodes;         /* numbered in the order of their first ranks */
    int *node_of;      /* by world rank */
    int *by_node;      /* world ranks, node after node */
    int *node_start;   /* where each node starts in by_node; nodes + 1 entries */
    MPI_Comm comm;     /* our duplicate of the world */
    MPI_Comm messages; /* for the messages that programs send through armci_msg_* and TCGMSG */
    bool threads;      /* MPI gives MPI_THREAD_MULTIPLE */
    grt_settings settings;
} grt_job_state;

GRT_API extern grt_job_state grt_job;

/* Started, and not yet finalized. Never so in a forked child. */
GRT_API bool grt_mpi_running(void);

/* Starts MPI unless it is running. If this does start it, it is finalized when the program exits
 * with the library stopped. The arguments may be NULL. */
GRT_API GRT_STATUS grt_start_mpi(int *argc, char ***argv);

/* Finalizes MPI if it is running, in such a way that a profiler sees the call. */
GRT_API void grt_finalize_mpi(void);

/* For the wrappers of MPI_Finalize: stops the library now, if MPI would call back too late. */
GRT_API void grt_prepare_to_finalize(void);

/* The interfaces that can start the library. MPI_Finalize stops them from last to first. */
typedef enum { GRT_USER_TCGMSG, GRT_USER_ARMCI, GRT_USER_GA, GRT_USERS } grt_user;

/* Starts the library on a duplicate of `comm`, or joins it if it is running; MPI_COMM_NULL means
 * the ranks that it is running on, or else all. Collective. `stop` ends with grt_leave, and is
 * called if the program finalizes MPI first. Joining again is harmless. */
GRT_API GRT_STATUS grt_join(grt_user user, MPI_Comm comm, void (*stop)(void));

/* The last user to leave stops the library, and frees every group and segment. Collective, and
 * follows a sync of the world. */
GRT_API void grt_leave(grt_user user);

/* Stops the library, or what is left of it, and leaves its users joined for the next start. For
 * grt_failure.dismantling. */
GRT_API void grt_stop_job(void);

/* Gives all ranks of `comm` the failure of the lowest that had one. For the time before there are
 * groups: it blocks in MPI. */
GRT_STATUS job_agree(MPI_Comm comm, int status);

/* Ends the library's own threads. Transfers are still served while this rank waits. Local. */
GRT_API void grt_end_threads(void);

/* Ends them, and stops the library for all its users. MPI is about to be finalized. */
void job_stop_for_finalize(void);

#endif
