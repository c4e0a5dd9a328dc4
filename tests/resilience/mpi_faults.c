/* Four faults of Open MPI 5 after a failure, in plain MPI. docs/resilience.md describes them.
 *
 *     mpiexec --with-ft ulfm -n 5 mpi-faults finalize    often hangs, after printing "shrunk"
 *     mpiexec --with-ft ulfm -n 5 mpi-faults creation    on 5.0.11, often crashes the survivors
 *     mpiexec --with-ft ulfm -n 7 mpi-faults agreement   sometimes hangs, before printing "agreed"
 *     mpiexec --with-ft ulfm -n 5 mpi-faults group       hangs, before printing "shrunk"
 */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int MPIX_Comm_agree(MPI_Comm comm, int *flag);
int MPIX_Comm_revoke(MPI_Comm comm);
int MPIX_Comm_shrink(MPI_Comm comm, MPI_Comm *survivors);

static void die(int signal) { (void)signal, raise(SIGKILL); }

/* Ranks 1 and 2 are the inner nodes of the agreement's binary tree. */
static int agree_until_two_are_dead(MPI_Comm comm, int rank) {
    int lasts = rank != 1 && rank != 2;
    if (!lasts) ualarm(10000 * rank, 0);
    for (int calm = 0, all_last; calm < 2; calm += all_last) {
        all_last = lasts;
        MPIX_Comm_agree(comm, &all_last);
    }
    puts("agreed");
    return 0;
}

int main(int argc, char **argv) {
    MPI_Comm comm, other;
    MPI_Group all;
    int rank;
    const char *fault = argc > 1 ? argv[1] : "finalize";
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_group(comm, &all);
    MPI_Barrier(comm);
    signal(SIGALRM, die);
    if (!strcmp(fault, "agreement")) return agree_until_two_are_dead(comm, rank);
    if (rank == 1) ualarm(20000, 0);
    if (!strcmp(fault, "creation"))
        while (!MPI_Comm_dup(comm, &other)) MPI_Comm_free(&other);
    else if (!strcmp(fault, "group"))
        while (!MPI_Comm_create_group(comm, all, 0, &other)) continue;
    else
        while (!MPI_Barrier(comm)) continue;
    MPIX_Comm_revoke(comm);
    MPIX_Comm_shrink(comm, &other);
    puts("shrunk");
    fflush(stdout);
    return MPI_Finalize();
}
