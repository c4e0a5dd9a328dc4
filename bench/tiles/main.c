/* What a table of a million tiles costs, beside the same blocks dealt in turn. */
#include <gax.h>
#include <stdlib.h>

#include "arrays.h"

enum { SIDE = 1000, TILE = 4, EXTENT = SIDE * TILE, PICKS = 1000, LIST = 1 << 18 };

typedef enum { TABLE, CYCLIC, IRREGULAR, SPARSE, DENSE } kind;

static void must(int status) {
    if (status) GA_Error(GAX_Error_message(), status);
}

static int create(kind k) {
    static int64_t map[2 * SIDE];
    int64_t dims[] = {k == DENSE ? EXTENT / 10 : EXTENT, EXTENT};
    int g, *present = k == SPARSE ? bench_alloc((size_t)SIDE * SIDE, sizeof *present) : NULL;
    for (int n = 0; present && n < SIDE * SIDE; n++) present[n] = (n + n / SIDE) % 10 == 0;
    for (int64_t b = 0; b < 2 * SIDE; b++) map[b] = b % SIDE * TILE;
    GAX_Options options = {.block = k == IRREGULAR || k == DENSE ? NULL : (int64_t[]){TILE, TILE},
                           .nblock = (int64_t[]){SIDE, SIDE},
                           .map = k == IRREGULAR ? map : NULL};
    must(k == CYCLIC || k == DENSE ? GAX_Create(GAX_WORLD, C_DBL, 2, dims, &options, &g)
                                   : GAX_Create_tiled(GAX_WORLD, C_DBL, 2, dims, &options,
                                                      &(GAX_Tiling){.present = present}, &g));
    free(present);
    return g;
}

typedef struct {
    kind kind;
    int g, other;
    int64_t *corners; /* of LIST random tiles */
    int next;
    double values[PICKS], sum;
} subject;

static const int64_t *next_corners(subject *s) {
    s->next = (s->next + PICKS) % (LIST - PICKS);
    return s->corners + 2L * s->next;
}

static void get(void *context) {
    subject *s = context;
    const int64_t *lo = next_corners(s);
    for (int i = 0; i < PICKS; i++, lo += 2)
        must(GAX_Get(s->g, lo, (int64_t[]){lo[0] + TILE - 1, lo[1] + TILE - 1}, NULL, s->values,
                     NULL, NULL));
    s->sum = s->values[0];
}

static void gather(void *context) {
    subject *s = context;
    must(GAX_Gather(s->g, PICKS, next_corners(s), s->values));
    s->sum = s->values[PICKS - 1];
}

static void add(void *context) {
    subject *s = context;
    GA_Add(&(double){2}, s->g, &(double){-1}, s->g, s->other);
}

static void add_patch(void *context) {
    subject *s = context;
    int lo[] = {1, 1}, hi[] = {EXTENT - 2, EXTENT - 2};
    NGA_Add_patch(&(double){2}, s->g, lo, hi, &(double){-1}, s->g, lo, hi, s->other, lo, hi);
}

static void duplicate(void *context) { GA_Destroy(GA_Duplicate(((subject *)context)->g, "copy")); }
static void create_again(void *context) { GA_Destroy(create(((subject *)context)->kind)); }

static void time_case(const char *name, bench_op *op, bench_who who, kind k, int64_t corners[]) {
    if (!bench_wanted("%s", name)) return;
    subject s = {k, create(k), .corners = corners, .sum = 1};
    s.other = GA_Duplicate(s.g, "other");
    must(GAX_Fill_present(s.g, &(double){1}));
    bench_result timed = bench_measure(op, &s, who);
    bool adds = op == add || op == add_patch;
    bench_report(timed.seconds, adds ? bench_element(s.other, 1, 1) == 1 : s.sum == 1, "%s%s", name,
                 k == CYCLIC  ? "@cyclic"
                 : k == DENSE ? "@dense"
                              : "");
    GA_Destroy(s.other);
    GA_Destroy(s.g);
}

/* The costly half of the tiles changes from call to call. */
static void migrate(void *context) {
    subject *s = context;
    static double costs[64 * 64];
    int owners[64 * 64];
    GAX_Migration report;
    must(GAX_Inquire_owners(s->g, owners));
    for (int n = 0; n < 64 * 64; n++) costs[n] = owners[n] == s->next % 2 ? 2 : 1;
    must(GAX_Migrate(1, &s->g, costs, &report));
    s->next++;
    s->sum = report.moved && report.after < 1.02;
}

static void loop(void *context) {
    GAX_Tile t;
    for (must(GAX_First_tile(((subject *)context)->g, &t)); t.number >= 0;) must(GAX_Next_tile(&t));
}

static void time_migration(void) {
    subject s = {0};
    must(GAX_Create_tiled(GAX_WORLD, C_DBL, 2, (int64_t[]){4096, 4096},
                          &(GAX_Options){.block = (int64_t[]){64, 64}}, NULL, &s.g));
    bench_fill(s.g, 1);
    if (bench_wanted("loop.2048"))
        bench_report(bench_measure(loop, &s, BENCH_ALL).seconds, true, "loop.2048");
    if (bench_wanted("migrate")) {
        bench_result timed = bench_measure(migrate, &s, BENCH_ALL);
        bench_report(timed.seconds, s.sum == 1 && GA_Ddot(s.g, s.g) == 4096.0 * 4096, "migrate");
    }
    GA_Destroy(s.g);
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    int64_t *corners = bench_alloc(2L * LIST, sizeof *corners);
    for (int i = 0; i < 2 * LIST; i++) corners[i] = lrand48() % SIDE * TILE;
    for (kind k = TABLE; k <= CYCLIC; k++) {
        time_case("get", get, BENCH_ROOT, k, corners);
        time_case("get.irregular", get, BENCH_ROOT, k == TABLE ? IRREGULAR : k, corners);
        time_case("gather", gather, BENCH_ROOT, k, corners);
        time_case("add", add, BENCH_ALL, k, corners);
        time_case("add_patch", add_patch, BENCH_ALL, k, corners);
        time_case("duplicate", duplicate, BENCH_ALL, k, corners);
        time_case("create", create_again, BENCH_ALL, k, corners);
        time_case("sparse.add", add, BENCH_ALL, k == TABLE ? SPARSE : DENSE, corners);
    }
    time_migration();
    free(corners);
    return bench_finish();
}
