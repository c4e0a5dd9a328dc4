/* One-sided calls from OpenMP threads. All threads of all ranks draw bands of a matrix from one
 * counter, fetch them, and accumulate their column sums into one distributed vector.
 * Collective calls, such as creation and GA_Sync, stay outside the parallel region. */
#include <ga.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { BAND = 8, BANDS = 250, ROWS = BAND * BANDS, COLUMNS = 300 };

static void fill(int matrix) {
    for (int i = GA_Nodeid(); i < ROWS; i += GA_Nnodes()) {
        double row[COLUMNS];
        int lo[2] = {i, 0}, hi[2] = {i, COLUMNS - 1}, ld = COLUMNS;
        for (int j = 0; j < COLUMNS; j++) row[j] = i + j;
        NGA_Put(matrix, lo, hi, row, &ld);
    }
    GA_Sync();
}

static void add_band(int matrix, int band, int sums) {
    double rows[BAND][COLUMNS], partial[COLUMNS] = {0}, one = 1;
    int lo[2] = {band * BAND, 0}, hi[2] = {lo[0] + BAND - 1, COLUMNS - 1}, ld = COLUMNS;
    NGA_Get(matrix, lo, hi, rows, &ld);
    for (int i = 0; i < BAND; i++)
        for (int j = 0; j < COLUMNS; j++) partial[j] += rows[i][j];
    NGA_Acc(sums, &lo[1], &hi[1], partial, &ld, &one);
}

static int count_wrong(int sums) {
    double found[COLUMNS];
    int first = 0, last = COLUMNS - 1, ld = COLUMNS, wrong = 0;
    NGA_Get(sums, &first, &last, found, &ld);
    for (int j = 0; j < COLUMNS; j++) wrong += found[j] != ROWS * (0.5 * (ROWS - 1) + j);
    return wrong;
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    GA_Initialize();
    if (provided < MPI_THREAD_MULTIPLE) GA_Error("this MPI has no MPI_THREAD_MULTIPLE", provided);

    int dims[2] = {ROWS, COLUMNS}, single = 1;
    int matrix = NGA_Create(C_DBL, 2, dims, "matrix", NULL);
    int sums = NGA_Create(C_DBL, 1, &dims[1], "column sums", NULL);
    int counter = NGA_Create(C_LONG, 1, &single, "next band", NULL);
    fill(matrix);

    int taken = 0;
#pragma omp parallel reduction(+ : taken)
    {
        int at = 0;
        for (long band; (band = NGA_Read_inc(counter, &at, 1)) < BANDS; taken++)
            add_band(matrix, (int)band, sums);
    }
    GA_Sync();

    int wrong = count_wrong(sums);
    printf("rank %d took %d of %d bands on %d threads, and sees %d wrong sums\n", GA_Nodeid(),
           taken, BANDS, omp_get_max_threads(), wrong);

    GA_Destroy(counter);
    GA_Destroy(sums);
    GA_Destroy(matrix);
    GA_Terminate();
    MPI_Finalize();
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
