#include "block.h"

#include "../example.h"

double starting_value(long row, long column) {
    return (double)(scramble((uint64_t)row << 32 | (uint64_t)column) % 1000);
}

void block_create(block *b, int n) {
    int me = GA_Nodeid();
    *b = (block){.n = n, .width = (n + 2 + 7) / 8 * 8};
    MPI_Dims_create(GA_Nnodes(), 2, b->ranks);
    b->at[0] = me / b->ranks[1];
    b->at[1] = me % b->ranks[1];
    b->neighbour[NORTH] = b->at[0] > 0 ? me - b->ranks[1] : -1;
    b->neighbour[SOUTH] = b->at[0] + 1 < b->ranks[0] ? me + b->ranks[1] : -1;
    b->neighbour[WEST] = b->at[1] > 0 ? me - 1 : -1;
    b->neighbour[EAST] = b->at[1] + 1 < b->ranks[1] ? me + 1 : -1;

    long points = (long)(n + 2) * b->width;
    b->grids = allocate(GA_Nnodes(), sizeof *b->grids);
    if (ARMCI_Malloc((void **)b->grids, 2 * points * (long)sizeof(double)))
        GA_Error("no memory for the grid", 1);
    b->own = b->grids[me];
    for (long i = 0; i < points; i++)
        b->own[i] = b->own[points + i] =
            starting_value((long)b->at[0] * n + i / b->width, (long)b->at[1] * n + i % b->width);
    must(ARMCIX_Notifications_create(SIDES, &b->arrived));
}

void block_destroy(block *b) {
    must(ARMCIX_Notifications_destroy(b->arrived));
    ARMCI_Free(b->own);
    free(b->grids);
}

static inline void relax(const block *b, int top, int bottom, int left, int right) {
    long width = b->width;
    const double *restrict from = b->own + block_grid(b, 0);
    double *restrict to = b->own + block_grid(b, 1);
    for (long row = top; row <= bottom; row++)
        for (long i = row * width + left; i <= row * width + right; i++)
            to[i] = 0.25 * (from[i - width] + from[i + width] + from[i - 1] + from[i + 1]);
}

void block_relax_edges(const block *b) {
    relax(b, 1, 1, 1, b->n);
    relax(b, b->n, b->n, 1, b->n);
    relax(b, 2, b->n - 1, 1, 1);
    relax(b, 2, b->n - 1, b->n, b->n);
}

void block_relax_interior(const block *b) { relax(b, 2, b->n - 1, 2, b->n - 1); }

/* The halo that this overwrites is free: the neighbour read it last before it sent the edge that
 * this rank has waited for. */
static void send_edge(const block *b, int side, ARMCIX_Future *sent) {
    int rank = b->neighbour[side];
    const double *edge = b->own + block_grid(b, 1) + block_line(b, side, 1);
    double *halo = b->grids[rank] + block_grid(b, 1) + block_line(b, side ^ 1, 0);
    ARMCIX_Events events = {.buffer_free = sent, .notify = b->arrived, .number = side ^ 1};
    int64_t column[] = {sizeof *edge, b->n}, stride = b->width * column[0];
    must(side < WEST ? ARMCIX_Put(edge, halo, b->n * column[0], rank, &events)
                     : ARMCIX_PutS(edge, &stride, halo, &stride, column, 1, rank, &events));
}

void block_step(block *b) {
    ARMCIX_Future sent = ARMCIX_READY;
    block_relax_edges(b);
    for (int side = 0; side < SIDES; side++)
        if (b->neighbour[side] >= 0) send_edge(b, side, &sent);
    block_relax_interior(b); /* while the edges travel */
    for (int side = 0; side < SIDES; side++)
        if (b->neighbour[side] >= 0) must(ARMCIX_Notified(b->arrived, side, 1, ARMCIX_FOREVER));
    must(ARMCIX_Wait(sent, ARMCIX_FOREVER));
    b->steps++;
}
