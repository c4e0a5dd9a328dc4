#include "network.h"

void prepare(transfer *t, int bytes) {
    t->count = bytes / (int)sizeof(double);
    t->lo[0] = t->hi[0] = t->target;
    t->hi[1] = t->count - 1;
    bench_set_all(t->local, t->count, 1);
    bench_set_all(t->exposed, t->count, 2);
    bench_fill(t->matrix, 2);
}

static double expected(direction way, long calls) {
    if (way == ACCUMULATE) return 2 + (double)calls;
    return way == GET ? 2 : 1;
}

bool matrix_shows(transfer *t, direction way, long calls) {
    GA_Sync();
    if (!is_origin()) return true;
    if (way != GET) {
        bench_set_all(t->local, t->count, 0);
        get(t);
    }
    return bench_all_equal(t->local, t->count, expected(way, calls));
}

bool exposed_shows(transfer *t, direction way, long calls) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (GA_Nodeid() != (way == GET ? 0 : t->target)) return true;
    return bench_all_equal(way == GET ? t->local : t->exposed, t->count, expected(way, calls));
}

/* MPI_Win_allocate would give shared memory on one host, which stands in for no network. */
static MPI_Win open_window(double *memory) {
    MPI_Win window;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int status = MPI_Win_create(memory, sizeof *memory * MOST_DOUBLES, sizeof *memory,
                                MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    if (status != MPI_SUCCESS) return MPI_WIN_NULL;
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
    return window;
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    if (GA_Nnodes() < 2) GA_Error("this benchmark needs two ranks", 1);
    transfer t = {.matrix = bench_banded(1, MOST_DOUBLES),
                  .target = GA_Nnodes() - 1,
                  .local = bench_doubles(MOST_DOUBLES, 0),
                  .incoming = bench_doubles(MOST_DOUBLES, 0)};
    /* MPICH 4.0 moves the base of a window that doesn't start on a page. */
    if (posix_memalign((void **)&t.exposed, 1 << 16, sizeof(double) * MOST_DOUBLES) != 0)
        GA_Error("no memory for the window", 1);
    t.window = open_window(t.exposed);

    time_transfers(&t);
    time_synchronization(&t);
    time_while_computing(&t);

    if (t.window != MPI_WIN_NULL) {
        MPI_Win_unlock_all(t.window);
        MPI_Win_free(&t.window);
    }
    free(t.local);
    free(t.exposed);
    free(t.incoming);
    GA_Destroy(t.matrix);
    return bench_finish();
}
