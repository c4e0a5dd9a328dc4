/* GA_Sync, and the creation of arrays. */
#include "yardstick.h"

enum { BAND = 4, MANY_ARRAYS = 200 };

typedef struct {
    int matrix, at[2];
    double value;
} message;

static void put_and_sync(void *context) {
    message *m = context;
    int ld = 1;
    m->value++;
    NGA_Put(m->matrix, m->at, m->at, &m->value, &ld);
    GA_Sync();
}

/* One small put to the next rank and a GA_Sync, while `live` arrays exist. */
static void time_sync(const char *name, int live) {
    if (!bench_wanted("%s", name)) return;
    int arrays[MANY_ARRAYS], me = GA_Nodeid();
    message m = {.at = {(me + 1) % GA_Nnodes() * BAND, 0}};
    for (int i = 0; i < live; i++) m.matrix = arrays[i] = bench_banded(BAND, BAND);
    bench_result timed = bench_measure(put_and_sync, &m, BENCH_ALL);
    bool ok = bench_element(m.matrix, me * BAND, 0) == (double)timed.calls;
    bench_report(timed.seconds, ok, "%s", name);
    for (int i = 0; i < live; i++) GA_Destroy(arrays[i]);
}

typedef struct {
    int n;
    long filled;
} creation;

static void create_fill_destroy(void *context) {
    creation *c = context;
    int matrix = bench_square(c->n);
    bench_fill(matrix, 1);
    c->filled += bench_element(matrix, c->n - 1, c->n - 1) == 1;
    GA_Destroy(matrix);
}

static void time_creation(int n) {
    if (!bench_wanted("create.%d", n)) return;
    creation c = {.n = n};
    bench_result timed = bench_measure(create_fill_destroy, &c, BENCH_ALL);
    bench_report(timed.seconds, c.filled == timed.calls, "create.%d", n);
}

void time_collectives(void) {
    time_sync("sync.1_array", 1);
    time_sync("sync.200_arrays", MANY_ARRAYS);
    time_creation(64);
    time_creation(N);
}
