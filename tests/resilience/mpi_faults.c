/* Two faults of Open MPI 5 after a failure, in plain MPI. docs/resilience.md describes them.
 *
 *     mpiexec --with-ft ulfm -n 5 mpi-faults finalize    often hangs, after printing "shrunk"
 *     mpiexec --with-ft ulfm -n 5 mpi-faults creation    on 5.0.11, often crashes the survivors
 */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int MPIX_Comm_revoke(MPI_Comm comm);
int MPIX_Comm_shrink(MPI_Comm comm, MPI_Comm *survivors);

static void die(int signal) { (void)signal, raise(SIGKILL); }

int main(int argc, char **argv) {
    MPI_Comm comm, other;
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Barrier(comm);
    signal(SIGALRM, die);
    if (rank == 1) ualarm(20000, 0);
    if (argc > 1 && !strcmp(argv[1], "creation"))
        while (!MPI_Comm_dup(comm, &other)) MPI_Comm_free(&other);
    else
        while (!MPI_Barrier(comm)) continue;
    MPIX_Comm_revoke(comm);
    MPIX_Comm_shrink(comm, &other);
    puts("shrunk");
    fflush(stdout);
    return MPI_Finalize();
}
