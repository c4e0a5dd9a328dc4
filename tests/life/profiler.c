/* A profiler, of the kind that reports as MPI ends. */
#include <mpi.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv) { return PMPI_Init(argc, argv); }

int MPI_Finalize(void) {
    PMPI_Barrier(MPI_COMM_WORLD);
    int status = PMPI_Finalize();
    if (status == MPI_SUCCESS) puts("the profiler saw MPI_Finalize");
    return status;
}
