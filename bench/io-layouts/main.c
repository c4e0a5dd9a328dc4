#include "arrays.h"
#include "examples/hot_spot/flame.h"
#include "gax.h"

enum { BLOCK = 64, FLAME_ROWS = 480 };

typedef struct {
    int matrix, other, models[2], turn;
    bool failed;
} move;

/* Bands of equal width along an axis, but for the first, which `extra` widens. */
static int banded(int n, int axis, int extra) {
    int ranks = GA_Nnodes(), model = NGA_Create_handle(), blocks[2] = {1, 1};
    int *map = bench_alloc((size_t)ranks + 1, sizeof *map);
    blocks[axis] = ranks;
    for (int rank = 1; rank < ranks; rank++) map[axis + rank] = n / ranks * rank + extra / rank;
    NGA_Set_data(model, 2, (int[]){n, n}, C_DBL);
    NGA_Set_irreg_distr(model, map, blocks);
    free(map);
    return model;
}

static int cyclic(int n) {
    int model = NGA_Create_handle();
    NGA_Set_data(model, 2, (int[]){n, n}, C_DBL);
    NGA_Set_block_cyclic_proc_grid(model, (int[]){BLOCK, BLOCK}, (int[]){1, GA_Nnodes()});
    return model;
}

static void redistribute(void *context) {
    move *m = context;
    m->failed |= GAX_Redistribute(m->matrix, m->models[m->turn ^= 1]);
}

static void copy(void *context) {
    const move *m = context;
    GA_Copy(m->matrix, m->other);
}

static void duplicate(void *context) {
    move *m = context;
    m->other = GA_Duplicate(m->matrix, "copy");
    copy(m);
    GA_Destroy(m->other);
}

static void measure(int n) {
    const char *names[] = {"columns", "cyclic", "shift"};
    int targets[] = {banded(n, 1, 0), cyclic(n), banded(n, 0, n / 5 / GA_Nnodes())};
    move m = {.matrix = bench_square(n), .models = {banded(n, 0, 0)}};
    bench_fill(m.matrix, 3);
    double fresh = bench_measure(duplicate, &m, BENCH_ALL).seconds;
    m.other = GA_Duplicate(m.matrix, "copy");
    double copying = bench_measure(copy, &m, BENCH_ALL).seconds;
    GA_Destroy(m.other);
    for (int i = 0; i < 3; i++) {
        m.models[1] = targets[i];
        double seconds = bench_measure(redistribute, &m, BENCH_ALL).seconds;
        bool ok = !m.failed && GA_Ddot(m.matrix, m.matrix) == 9.0 * n * n;
        bench_report(seconds, ok, "redistribute.%s.%d", names[i], n);
        bench_report(copying, true, "redistribute.%s.%d@copy", names[i], n);
        bench_report(fresh, true, "redistribute.%s.%d@duplicate", names[i], n);
        GA_Destroy(targets[i]);
    }
    GA_Destroy(m.models[0]);
    GA_Destroy(m.matrix);
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    for (int n = 2048; n <= 8192 && bench_wanted("redistribute"); n *= 2) measure(n);
    if (bench_wanted("hot_spot")) {
        flame_result fixed = flame_run(FLAME_ROWS, false), moving = flame_run(FLAME_ROWS, true);
        GA_Add(&(double){1}, fixed.fuel, &(double){-1}, moving.fuel, fixed.fuel);
        bench_report(moving.seconds, GA_Ddot(fixed.fuel, fixed.fuel) == 0, "hot_spot");
        bench_report(fixed.seconds, true, "hot_spot@fixed");
        bench_report(moving.even_seconds, true, "hot_spot@even");
    }
    return bench_finish();
}
