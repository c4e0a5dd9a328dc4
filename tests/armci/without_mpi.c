/* A program that never calls MPI itself, and may have no launcher: promises 7 and 8. With an
 * argument, it starts and ends as ARMCI's oldest programs do. */
#include <armci.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    enum { MOST_RANKS = 64 };
    int classic = argc > 1, level, finalized;
    if (classic) armci_msg_init(&argc, &argv);
    for (int run = 0; run < 2; run++) {
        void *cells[MOST_RANKS];
        ARMCI_Init_args(&argc, &argv);
        ARMCI_Malloc(cells, sizeof(int));
        ARMCI_Acc(ARMCI_ACC_INT, &(int){1}, &(int){1}, cells[0], sizeof(int), 0);
        ARMCI_Barrier();
        if (ARMCI_GetValueInt(cells[0], 0) != armci_msg_nproc()) ARMCI_Error("a wrong sum", run);
        ARMCI_Finalize();
    }
    MPI_Query_thread(&level);
    const char *route = getenv("GA_ROUTE");
    if ((level == MPI_THREAD_MULTIPLE) == (route && strcmp(route, "rma") == 0))
        ARMCI_Error("threads should be asked for unless the rma route is", level);
    armci_msg_finalize();
    MPI_Finalized(&finalized);
    return finalized != classic;
}
