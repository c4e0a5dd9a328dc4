/* The running library: start, stop, and what every part knows about the job. */
#ifndef ARMCI_JOB_JOB_H
#define ARMCI_JOB_JOB_H

#include <mpi.h>
#include <stdbool.h>

#include "armci/base/settings.h"
#include "armci/base/status.h"

typedef struct grt_group grt_group;

typedef struct {
    grt_group *world;  /* NULL while the library is stopped */
    grt_group *node;   /* the ranks on this rank's node */
    int rank, size;    /* in the world */
    int nodes;         /* numbered in the order of their first ranks */
    int *node_of;      /* by world rank */
    int *by_node;      /* world ranks, node after node */
    int *node_start;   /* where each node starts in by_node; nodes + 1 entries */
    MPI_Comm messages; /* for the messages that programs send through armci_msg_* and TCGMSG */
    bool threads;      /* MPI gives MPI_THREAD_MULTIPLE */
    grt_settings settings;
} grt_job_state;

GRT_API extern grt_job_state grt_job;

/* Started, and not yet finalized. */
GRT_API bool grt_mpi_running(void);

/* Starts MPI unless it is running. If this does start it, it is finalized when the program exits
 * with the library stopped. The arguments may be NULL. */
GRT_API int grt_start_mpi(int *argc, char ***argv);

/* Starts the library on a duplicate of `comm`, or joins it if it is running; MPI_COMM_NULL means
 * the ranks that it is running on, or else all. Collective. A user (GA, ARMCI) is known by its
 * `stop`, which calls grt_stop, and is called if the program finalizes MPI first. Joining again is
 * harmless. */
GRT_API int grt_start(MPI_Comm comm, void (*stop)(void));

/* Leaves the library; the last user stops it, and frees every group and segment. Collective. */
GRT_API void grt_stop(void (*stop)(void));

/* Has `cleanup` called on every rank at each last stop from now on, while everything still works.
 * The latest runs first. */
GRT_API void grt_at_stop(void (*cleanup)(void));

#endif
