/* The ways to move data: ways.c lists them, and transfers.c times and checks them. */
#ifndef BENCH_CALLS_TRANSFERS_H
#define BENCH_CALLS_TRANSFERS_H

#include "armci.h"
#include "calls.h"

enum { SKIP = 2 };

/* Which elements a transfer moves. The ROWS are those of a patch, in memory from ARMCI_Malloc. */
typedef enum { PATCH, STRIDED, PERIODIC, POINTS, ROWS } selection;

/* The arguments of one transfer, for every call that might make it. */
typedef struct {
    int array, count;
    Integer farray, fcount;
    patch at;
    void *buffer, *scale;
    ga_nbhdl_t request;
    long *offsets; /* of the elements, in row-major order */

    int *flat, **subscripts;
    Integer *fsubscripts;

    char *remote;
    int target, levels, counts[MOST_AXES], local_strides[MOST_AXES], remote_strides[MOST_AXES];
    armci_giov_t outward, inward;
    armci_hdl_t handle;
} place;

typedef void transfer_call(place *p);
typedef enum { GET, PUT, ACCUMULATE, DIRECTIONS } direction;

typedef struct {
    const char *prefix, *shapes;
    const char *const *names; /* of the three calls */
    transfer_call *calls[DIRECTIONS];
    transfer_call *wait; /* for each place, once all have been started */
    selection selects;
    layout layout;
    int type; /* 0 for doubles */
} way;

extern const way WAYS[];
extern const size_t WAY_COUNT;

#endif
