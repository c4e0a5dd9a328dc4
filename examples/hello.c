/* Every rank adds to one patch of a distributed matrix, wherever that patch lives. */
#include <ga.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    GA_Initialize();
    int dims[2] = {1000, 800}, lo[2] = {499, 399}, hi[2] = {500, 400}, ld = 2;
    int matrix = NGA_Create(C_DBL, 2, dims, "matrix", NULL);

    double patch[2][2] = {{1, 2}, {3, 4}}, one = 1;
    NGA_Acc(matrix, lo, hi, patch, &ld, &one); /* atomic, and the owners take no part */
    GA_Sync();
    NGA_Get(matrix, lo, hi, patch, &ld);
    printf("rank %d of %d reads %g\n", GA_Nodeid(), GA_Nnodes(), patch[1][1]);
    int wrong = patch[1][1] != 4 * GA_Nnodes();

    GA_Destroy(matrix);
    GA_Terminate();
    MPI_Finalize();
    return wrong;
}
