/* With "program", it starts and ends MPI itself, and leaves the library running. With "library",
 * it leaves MPI to the library. */
#include <ga.h>
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv) {
    int owns_mpi = strcmp(argv[1], "program") == 0;
    if (owns_mpi) MPI_Init(&argc, &argv);
    GA_Initialize();
    if (owns_mpi) return MPI_Finalize();
    GA_Terminate();
    return 0;
}
