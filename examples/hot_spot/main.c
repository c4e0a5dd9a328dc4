/* Runs a simulation whose work moves, with fixed cuts and then with GAX_Rebalance_rows.
 *
 *     hot_spot [ROWS]
 */
#include <ga.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "flame.h"

static flame_result run_and_report(int rows, bool rebalance) {
    flame_result result = flame_run(rows, rebalance);
    if (GA_Nodeid() == 0)
        printf("%-11s %6.2f s; the busiest rank did %.2f times an even share\n",
               rebalance ? "rebalanced:" : "fixed:", result.seconds, result.load_over_even);
    return result;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    GA_Initialize();
    char *end = "";
    long rows = argc > 1 ? strtol(argv[1], &end, 10) : 480;
    if (*end || rows < 4 || rows > 100000 || argc > 2)
        GA_Error("usage: hot_spot [ROWS], from 4 to 100000", 1);

    flame_result fixed = run_and_report((int)rows, false);
    flame_result moving = run_and_report((int)rows, true);
    GA_Add(&(double){1}, fixed.fuel, &(double){-1}, moving.fuel, fixed.fuel);
    bool same = GA_Ddot(fixed.fuel, fixed.fuel) == 0;
    if (GA_Nodeid() == 0) printf("the two results are %s\n", same ? "the same" : "DIFFERENT");

    GA_Terminate();
    MPI_Finalize();
    return same && moving.load_over_even <= fixed.load_over_even ? EXIT_SUCCESS : EXIT_FAILURE;
}
