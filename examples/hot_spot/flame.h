/* A flame that crosses a plate. Cells near it need many small steps of chemistry for each step of
 * time, and the rest need one, so the work moves with the flame. */
#ifndef EXAMPLES_HOT_SPOT_FLAME_H
#define EXAMPLES_HOT_SPOT_FLAME_H

#include <stdbool.h>

typedef struct {
    double seconds;        /* of the whole run, rebalancing included */
    double even_seconds;   /* the mean of the ranks' time in chemistry */
    double load_over_even; /* the busiest rank's small steps, over the mean, through all steps */
    int fuel;              /* the final array, for the caller to destroy */
} flame_result;

/* On a plate of rows x rows / 4 cells. Collective. */
flame_result flame_run(int rows, bool rebalance);

#endif
