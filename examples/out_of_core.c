/* Multiplies matrices that don't fit in the memory allowed, with Disk Resident Arrays.
 *
 *     out_of_core [N [MIB]]     N x N matrices, and MIB mebibytes of arrays on all ranks together
 *
 * Five tiles are in memory: one of the product, and two pairs of factors. One pair is read from the
 * disk while the other is multiplied. The three files are .npy files in the current folder. */
#include <dra.h>
#include <ga.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TILES_IN_MEMORY = 5, MIB = 1 << 20 };

static int n, side; /* of a matrix, and of a tile */

static double left(int i, int k) { return i + 2.0 * k; }
static double right(int k, int j) { return k - 3.0 * j; }

static double product(int i, int j) {
    double sum = n * (n - 1.0) / 2, squares = sum * (2.0 * n - 1) / 3;
    return 2 * squares + (i - 6.0 * j) * sum - 3.0 * i * j * n;
}

static int create_on_disk(const char *name) {
    char path[64];
    dra_size_t dims[2] = {n, n}, typical[2] = {side, side};
    int matrix;
    snprintf(path, sizeof path, "%s-%d.npy", name, (int)getpid()); /* rank 0's is used */
    if (NDRA_Create(C_DBL, 2, dims, name, path, DRA_RW, typical, &matrix))
        GA_Error("can't create a matrix on disk", 1);
    return matrix;
}

typedef int section_mover(logical, int, const int[], const int[], int, const dra_size_t[],
                          const dra_size_t[], int *);

/* Starts to move the tile whose first element is (row, column). Those at the edges are smaller. */
static int start_moving(section_mover *move, int tile, int matrix, int row, int column) {
    int lo[2] = {0, 0}, hi[2] = {side - 1, side - 1}, request;
    if (row + side > n) hi[0] = n - row - 1;
    if (column + side > n) hi[1] = n - column - 1;
    if (move == NDRA_Read_section && (hi[0] < side - 1 || hi[1] < side - 1)) GA_Zero(tile);
    dra_size_t first[2] = {row, column}, last[2] = {row + hi[0], column + hi[1]};
    move(0, tile, lo, hi, matrix, first, last, &request);
    return request;
}

/* Sets this rank's part of a tile to a formula, and returns the largest relative change. */
static double overwrite(int tile, double (*formula)(int, int), int row, int column) {
    int lo[2], hi[2], ld;
    double *cells, largest = 0;
    NGA_Distribution(tile, GA_Nodeid(), lo, hi);
    if (hi[0] < lo[0]) return 0;
    NGA_Access(tile, lo, hi, &cells, &ld);
    for (int i = lo[0]; i <= hi[0] && row + i < n; i++)
        for (int j = lo[1]; j <= hi[1] && column + j < n; j++) {
            double *cell = &cells[(long)(i - lo[0]) * ld + j - lo[1]];
            double value = formula(row + i, column + j);
            largest = fmax(largest, fabs(*cell - value) / pow(n, 3));
            *cell = value;
        }
    NGA_Release_update(tile, lo, hi);
    return largest;
}

static void generate(int matrix, double (*formula)(int, int), int tile) {
    for (int row = 0; row < n; row += side)
        for (int column = 0; column < n; column += side) {
            overwrite(tile, formula, row, column);
            DRA_Wait(start_moving(NDRA_Write_section, tile, matrix, row, column));
        }
}

static double error_of(int matrix, int tile) {
    double error = 0;
    for (int row = 0; row < n; row += side)
        for (int column = 0; column < n; column += side) {
            DRA_Wait(start_moving(NDRA_Read_section, tile, matrix, row, column));
            error = fmax(error, overwrite(tile, product, row, column));
        }
    GA_Dgop(&error, 1, "max");
    return error;
}

static void multiply(int a, int b, int c, const int tiles[TILES_IN_MEMORY]) {
    const int *of_a = &tiles[0], *of_b = &tiles[2], sum = tiles[4];
    long across = (n + side - 1) / side, steps = across * across * across;
    int reading_a[2], reading_b[2], writing = DRA_REQ_INVALID;
    for (long step = -1; step < steps; step++) {
        long next = step + 1, now = step & 1;
        if (next < steps) {
            int row = (int)(next / across / across) * side;
            int column = (int)(next / across % across) * side, inner = (int)(next % across) * side;
            reading_a[!now] = start_moving(NDRA_Read_section, of_a[!now], a, row, inner);
            reading_b[!now] = start_moving(NDRA_Read_section, of_b[!now], b, inner, column);
        }
        if (step < 0) continue;
        DRA_Wait(reading_a[now]);
        DRA_Wait(reading_b[now]);
        DRA_Wait(writing);
        GA_Dgemm('N', 'N', side, side, side, 1, of_a[now], of_b[now], step % across ? 1 : 0, sum);
        if (next % across == 0)
            writing = start_moving(NDRA_Write_section, sum, c, (int)(step / across / across) * side,
                                   (int)(step / across % across) * side);
    }
    DRA_Wait(writing);
}

static long argument(int argc, char **argv, int place, long otherwise) {
    char *end = "";
    long value = place < argc ? strtol(argv[place], &end, 10) : otherwise;
    if (*end || value < 1 || value > 1000000 || argc > 3)
        GA_Error("usage: out_of_core [N [MIB]], each from 1 to 1000000", 1);
    return value;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    GA_Initialize();
    n = (int)argument(argc, argv, 1, 1000);
    size_t limit = (size_t)argument(argc, argv, 2, 4) * MIB;
    GA_Set_memory_limit(limit / GA_Nnodes());
    DRA_Init(3, -1, -1, -1);

    /* Blocks aren't quite equal, so the tiles leave a margin. */
    side = (int)fmin(n, sqrt(0.8 * (double)limit / TILES_IN_MEMORY / sizeof(double)));
    int tiles[TILES_IN_MEMORY], dims[2] = {side, side};
    for (int t = 0; t < TILES_IN_MEMORY; t++)
        if (!(tiles[t] = NGA_Create(C_DBL, 2, dims, "tile", NULL)))
            GA_Error("no room for tiles", 1);
    int a = create_on_disk("left"), b = create_on_disk("right"), c = create_on_disk("product");

    generate(a, left, tiles[0]);
    generate(b, right, tiles[0]);
    double start = MPI_Wtime();
    multiply(a, b, c, tiles);
    double seconds = MPI_Wtime() - start, error = error_of(c, tiles[0]);
    if (GA_Nodeid() == 0)
        printf("%.1f MiB of matrices in %zu MiB of memory, in tiles of %d: %.2f s, error %.1e\n",
               3.0 * n * n * sizeof(double) / MIB, limit / MIB, side, seconds, error);

    DRA_Delete(c);
    DRA_Delete(b);
    DRA_Delete(a);
    DRA_Terminate();
    GA_Terminate();
    MPI_Finalize();
    return error < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
