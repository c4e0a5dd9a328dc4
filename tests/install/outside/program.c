/* A user's program, in C and C++ alike, that reaches libga, libarmci, BLAS and MPI. */
#include <armci.h>
#include <ga.h>
#include <macdecls.h>
#include <mpi.h>
#include <stdio.h>

#ifndef GARRAY_VERSION
#error "these are the headers of another Global Arrays"
#endif

enum { N = 10 };

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    GA_Initialize();
    char name[] = "matrix";
    int dims[] = {N, N};
    int twos = NGA_Create(C_DBL, 2, dims, name, NULL);
    int square = GA_Duplicate(twos, name);
    double two = 2;
    GA_Fill(twos, &two);
    GA_Dgemm('N', 'N', N, N, N, 1, twos, twos, 0, square);
    double dot = GA_Ddot(square, twos);
    if (GA_Nodeid() == 0)
        printf("%g on %d ranks, ARMCI %d\n", dot, GA_Nnodes(), ARMCI_Initialized());
    GA_Terminate();
    MPI_Finalize();
    return 0;
}
