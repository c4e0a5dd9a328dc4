/* What a call costs as more and more arrays are alive. The calls work on the array in the middle,
 * so that a search would show whichever end it started from. */
#include "arrays.h"

enum { MOST_ARRAYS = 10000, GROWTH = 10, BAND = 4 };

typedef struct {
    int matrix, at[2];
    double value;
} target;

static void get(void *context) {
    target *t = context;
    t->value = bench_element(t->matrix, t->at[0], t->at[1]);
}

static void accumulate(void *context) {
    target *t = context;
    double one = 1;
    int ld = 1;
    NGA_Acc(t->matrix, t->at, t->at, &one, &ld, &one);
}

static void accumulate_and_sync(void *context) {
    accumulate(context);
    GA_Sync();
}

static void create_and_destroy(void *context) {
    target *t = context;
    int matrix = bench_banded(BAND, BAND);
    t->value += matrix != 0 && matrix != t->matrix;
    GA_Destroy(matrix);
}

static bool got_it(target *t, bench_result timed, bench_who who) {
    (void)timed, (void)who;
    return GA_Nodeid() != 0 || t->value == 1;
}

static bool added_up(target *t, bench_result timed, bench_who who) {
    get(t);
    return t->value == 1 + bench_total_calls(timed, who);
}

static bool all_created(target *t, bench_result timed, bench_who who) {
    (void)who;
    return t->value == (double)timed.calls;
}

typedef struct {
    const char *name;
    bench_op *op;
    bench_who who;
    bool (*holds)(target *, bench_result, bench_who);
    double seconds_with_one;
} call;

static void time_call(call *c, int matrix, int live) {
    bool wanted = bench_wanted("%s.%d", c->name, live);
    if (!wanted && live > 1) return;
    target t = {.matrix = matrix, .at = {GA_Nnodes() * BAND - 1, 0}};
    bench_fill(matrix, 1);
    bench_result timed = bench_measure(c->op, &t, c->who);
    bool ok = c->holds(&t, timed, c->who);
    if (live == 1) c->seconds_with_one = timed.seconds;
    if (wanted) bench_report(timed.seconds, ok, "%s.%d", c->name, live);
    if (live > 1) bench_report(c->seconds_with_one, true, "%s.%d@one array", c->name, live);
    GA_Sync();
}

int main(int argc, char **argv) {
    static int arrays[MOST_ARRAYS];
    call calls[] = {
        {"get", get, BENCH_ROOT, got_it, 0},
        {"acc", accumulate, BENCH_ROOT, added_up, 0},
        {"sync", accumulate_and_sync, BENCH_ALL, added_up, 0},
        {"create", create_and_destroy, BENCH_ALL, all_created, 0},
    };
    bench_start(argc, argv);
    int created = 0;
    for (int live = 1; live <= MOST_ARRAYS; live *= GROWTH) {
        while (created < live) arrays[created++] = bench_banded(BAND, BAND);
        for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
            time_call(&calls[i], arrays[live / 2], live);
    }
    while (created > 0) GA_Destroy(arrays[--created]);
    return bench_finish();
}
