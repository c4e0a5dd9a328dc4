/* Starting and stopping libga, and its account of memory. */
#ifndef GA_CORE_LIBRARY_H
#define GA_CORE_LIBRARY_H

#include "armci/job/job.h"

/* Collective. Starts MPI if need be. MPI_COMM_NULL means all ranks. Does nothing if running. */
int library_start(MPI_Comm comm);

/* Collective. Destroys all arrays, groups and mutexes. Does nothing if stopped. */
void library_stop(void);

bool library_running(void);
int library_check_running(void);

/* Has `hook` called once, at the next stop, while everything still works. The latest runs first. */
void library_at_stop(void (*hook)(void));

/* This rank's place in the latest run, which outlasts the stop. Zeros before the first. */
typedef struct {
    int rank, size;
} world_place;
extern world_place last_world;

/* Bytes of arrays on this rank. */
typedef struct {
    int64_t used, peak;
    int64_t limit; /* negative for none */
} memory_account;
extern memory_account array_memory;

#endif
