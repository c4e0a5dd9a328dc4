/* Views: differences of a slice, sums along an axis, a running sum, and selection by a mask. */
#include "example.h"

enum { ROWS = 1000, COLUMNS = 3 };

/* Element (i, j) of operand k of a piece with two axes. */
static void *at(const GAX_Piece *piece, int k, int64_t i, int64_t j) {
    return (char *)piece->operand[k].data + i * piece->operand[k].strides[0] +
           j * piece->operand[k].strides[1];
}

/* Column j gets (j + 1) times the squares. */
static int fill_squares(const GAX_Piece *piece, void *context) {
    (void)context;
    for (int64_t i = 0, row = piece->start[0]; i < piece->shape[0]; i++, row++)
        for (int64_t j = 0; j < piece->shape[1]; j++)
            *(double *)at(piece, 0, i, j) = (double)(row * row * (piece->start[1] + j + 1));
    return 0;
}

/* The outputs are the difference of the inputs, and whether that is above a limit. */
static int subtract(const GAX_Piece *piece, void *limit) {
    for (int64_t i = 0; i < piece->shape[0]; i++)
        for (int64_t j = 0; j < piece->shape[1]; j++) {
            double step = *(double *)at(piece, 2, i, j) - *(double *)at(piece, 3, i, j);
            *(double *)at(piece, 0, i, j) = step;
            *(bool *)at(piece, 1, i, j) = step > *(double *)limit;
        }
    return 0;
}

static GAX_View new_like(const GAX_View *model, int type) {
    int g;
    GAX_View view;
    must(GAX_Create_like(model, type, 0, &g));
    must(GAX_View_array(g, &view));
    return view;
}

int main(void) {
    int g, g_large;
    GAX_View all, result;
    must(GAX_Initialize(MPI_COMM_NULL));
    must(GAX_Create(GAX_WORLD, C_DBL, 2, (int64_t[]){ROWS, COLUMNS}, NULL, &g));
    must(GAX_View_array(g, &all));
    must(GAX_Apply(1, 1, &all, fill_squares, NULL, &(GAX_Apply_options){.flags = GAX_POSITIONS}));

    /* steps = all[1:] - all[:-1], and is_large = steps > limit */
    GAX_View later = all, earlier = all;
    must(GAX_View_slice(&later, 0, 1, ROWS - 1, 1));
    must(GAX_View_slice(&earlier, 0, 0, ROWS - 1, 1));
    GAX_View steps = new_like(&later, C_DBL), is_large = new_like(&later, GAX_BOOL);
    double limit = 4 * ROWS;
    must(GAX_Apply(2, 4, (GAX_View[]){steps, is_large, later, earlier}, subtract, &limit, NULL));

    /* large = steps[is_large]: only the last column's steps, 3 (2 i + 1), get there. */
    GAX_Array_info large;
    must(GAX_Compress(&steps, &is_large, &g_large));
    must(GAX_Inquire(g_large, &large));
    bool right = large.dims[0] == ROWS - 1 - (4 * ROWS / 3 + 1) / 2;

    /* The steps of each column add up to its last element. Every rank gets the sums. */
    double sums[COLUMNS], last[COLUMNS];
    must(GAX_View_memory(sums, C_DBL, 1, (int64_t[]){COLUMNS}, &result));
    must(GAX_Reduce(GAX_SUM, &result, &steps, 1 << 0));

    /* So does their running sum, in place. One rank could read its last row alone. */
    must(GAX_Scan(GAX_SUM, &steps, &steps, 0));
    must(GAX_View_slice(&steps, 0, ROWS - 2, 1, 1));
    must(GAX_View_get(&steps, last, NULL, NULL));
    for (int j = 0; j < COLUMNS; j++)
        right &= sums[j] == (j + 1.0) * (ROWS - 1) * (ROWS - 1) && last[j] == sums[j];

    if (!right) GA_Error("a wrong result", 1);
    if (GA_Nodeid() == 0) printf("verified: %lld large steps\n", (long long)large.dims[0]);
    must(GAX_Terminate());
    MPI_Finalize();
    return 0;
}
