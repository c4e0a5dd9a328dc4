#include "ga.h"
#include "macdecls.h"
#include "timing.h"

typedef const Integer *In;
void ga_get_(In g, In ilo, In ihi, In jlo, In jhi, void *buffer, In ld);
void nga_get_(In g, In lo, In hi, void *buffer, In ld);
void ga_put_(In g, In ilo, In ihi, In jlo, In jhi, const void *buffer, In ld);
void ga_acc_(In g, In ilo, In ihi, In jlo, In jhi, const void *buffer, In ld, const void *alpha);
Integer ga_read_inc_(In g, In i, In j, In increment);
Logical ma_push_get_(In type, In count, const char *name, Integer *handle, MA_AccessIndex *index,
                     size_t length);
Logical ma_pop_stack_(In handle);

enum { N = 64, REPEATS = 100 }; /* repeats keep the timing loop out of figures this small */

static const Integer ONE = 1, DOUBLES = MT_F_DBL;
static const double ALPHA = 1;
static const int ORIGIN[2];
static double buffer[N];
static Integer g, counter, side;
static int last[2], ld;
static long failures;

#define CASE(name, statement)                                                                      \
    static void name(void *unused) {                                                               \
        (void)unused;                                                                              \
        for (int k = 0; k < REPEATS; k++) (statement);                                             \
    }

static void push_and_pop_f(void) {
    Integer handle;
    MA_AccessIndex index;
    failures +=
        !ma_push_get_(&DOUBLES, &side, "work", &handle, &index, 4) || !ma_pop_stack_(&handle);
}

static void push_and_pop_c(void) {
    Integer handle;
    MA_AccessIndex index;
    failures += !MA_push_get(MT_DBL, side, "work", &handle, &index) || !MA_pop_stack(handle);
}

CASE(put_f, ga_put_(&g, &ONE, &side, &ONE, &side, buffer, &side))
CASE(put_c, NGA_Put((int)g, (int *)ORIGIN, last, buffer, &ld))
CASE(get_f, ga_get_(&g, &ONE, &side, &ONE, &side, buffer, &side))
CASE(nga_get_f, nga_get_(&g, (Integer[]){1, 1}, (Integer[]){side, side}, buffer, &side))
CASE(get_c, NGA_Get((int)g, (int *)ORIGIN, last, buffer, &ld))
CASE(acc_f, ga_acc_(&g, &ONE, &side, &ONE, &side, buffer, &side, &ALPHA))
CASE(acc_c, NGA_Acc((int)g, (int *)ORIGIN, last, buffer, &ld, (void *)&ALPHA))
CASE(read_inc_f, ga_read_inc_(&counter, &ONE, &ONE, &ONE))
CASE(read_inc_c, NGA_Read_inc((int)counter, (int *)ORIGIN, 1))
CASE(ma_f, push_and_pop_f())
CASE(ma_c, push_and_pop_c())

typedef enum { KEEPS, ADDS, COUNTS } effect;

/* Whether the calls did to the last element of the patch, or to the counter, what they should. */
static bool had_effect(effect what, long calls) {
    double stored;
    if (what == COUNTS) return NGA_Read_inc((int)counter, (int *)ORIGIN, 0) == calls;
    NGA_Get((int)g, last, last, &stored, &ld);
    return !failures && buffer[side * side - 1] == 1 &&
           stored == 1 + (what == ADDS) * (double)calls;
}

static void run(const char *name, const char *label, bench_op *op, effect what) {
    if (!bench_wanted("%s.%d", name, ld)) return;
    for (int k = 0; k < N; k++) buffer[k] = 1;
    GA_Fill((int)g, (void *)&ALPHA);
    GA_Zero((int)counter);
    bench_result timed = bench_measure(op, NULL, BENCH_ROOT);
    bool ok = GA_Nodeid() != 0 || had_effect(what, timed.calls * REPEATS);
    bench_report(timed.seconds / REPEATS, ok, "%s.%d%s", name, ld, label);
}

static void compare(const char *name, bench_op *fortran, bench_op *c, effect what) {
    run(name, "", fortran, what);
    run(name, "@C", c, what);
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    int dims[2] = {N, N};
    g = NGA_Create(C_DBL, 2, dims, "data", NULL);
    counter = NGA_Create(MT_F_INT, 2, dims, "counter", NULL);
    for (side = 1; side <= 8; side *= 8) {
        ld = (int)side;
        last[0] = last[1] = ld - 1;
        compare("ga_put", put_f, put_c, KEEPS);
        compare("ga_get", get_f, get_c, KEEPS);
        compare("nga_get", nga_get_f, get_c, KEEPS);
        compare("ga_acc", acc_f, acc_c, ADDS);
        if (side > 1) continue;
        compare("ga_read_inc", read_inc_f, read_inc_c, COUNTS);
        compare("ma_push_pop", ma_f, ma_c, KEEPS);
    }
    return bench_finish();
}
