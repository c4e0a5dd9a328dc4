/* What the routes between nodes cost beside plain MPI. Rank 0 is the origin, and the last rank the
 * target, unless a case has all ranks active. */
#ifndef BENCH_NETWORK_H
#define BENCH_NETWORK_H

#include <mpi.h>

#include "arrays.h"

enum { MOST_DOUBLES = 1000000 };

/* The first `count` doubles of the target's row of a matrix. */
typedef struct {
    int matrix, target, count, lo[2], hi[2];
    double *local;    /* the origin's side of the transfer */
    double *exposed;  /* stands for the caller's row in the baselines */
    double *incoming; /* where a baseline receives what it will add */
    MPI_Win window;   /* over `exposed`, or MPI_WIN_NULL where MPI can't make one */
} transfer;

typedef enum { GET, PUT, ACCUMULATE } direction;

static inline bool is_origin(void) { return GA_Nodeid() == 0; }

/* Collective. Sets the size, the target's data to 2, and the local data to 1. */
void prepare(transfer *t, int bytes);

/* Collective. Whether that many calls had their effect, on the matrix or on `exposed`. */
bool matrix_shows(transfer *t, direction way, long calls);
bool exposed_shows(transfer *t, direction way, long calls);

void get(void *context);
void put_and_fence(void *context);
void get_by_messages(void *context);

void time_transfers(transfer *t);
void time_synchronization(transfer *t);
void time_while_computing(transfer *t);

#endif
