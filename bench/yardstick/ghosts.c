/* Updates of ghost cells. */
#include "yardstick.h"

static void update(void *array) { GA_Update_ghosts(*(int *)array); }

static void time_update(int ndim, int n, int width) {
    if (!bench_wanted("ghosts.%dd_%d", ndim, n)) return;
    int dims[3] = {n, n, n}, widths[3] = {width, width, width}, held[3] = {1, 1, 1}, ld[2];
    int array = NGA_Create_ghosts(C_DBL, ndim, dims, widths, "ghosts", NULL);
    double one = 1, *cells;
    GA_Zero(array);
    GA_Update_ghosts(array);
    GA_Add_constant(array, &one);
    double seconds = bench_measure(update, &array, BENCH_ALL).seconds;
    NGA_Access_ghosts(array, held, &cells, ld);
    bool ok = bench_all_equal(cells, (long)held[0] * held[1] * held[2], 1);
    bench_report(seconds, ok, "ghosts.%dd_%d", ndim, n);
    NGA_Release_ghosts(array);
    GA_Destroy(array);
}

void time_ghosts(void) {
    time_update(2, 256, 1);
    time_update(3, 128, 2);
}
