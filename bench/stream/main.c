/* The four STREAM kernels on global arrays, beside plain loops over each rank's share in private
 * memory. The classic interface scales only in place, so both sides do. */
#include "arrays.h"

enum { SHARE = 8 << 20 }; /* doubles of each vector on each rank: 64 MiB */
static const double A = 1, B = 2, C = 5, FACTOR = 3;

typedef struct {
    int a, b, c;
} global_vectors;

typedef struct {
    double *a, *b, *c;
} private_vectors;

static void global_copy(void *context) {
    global_vectors *v = context;
    GA_Copy(v->a, v->c);
}

static void global_scale(void *context) {
    global_vectors *v = context;
    double minus_one = -1;
    GA_Scale(v->c, &minus_one);
}

static void global_sum(const global_vectors *v, double b_factor) {
    double one = 1;
    GA_Add(&one, v->a, &b_factor, v->b, v->c);
}

static void global_add(void *context) { global_sum(context, 1); }
static void global_triad(void *context) { global_sum(context, FACTOR); }

static void private_copy(void *context) {
    private_vectors v = *(private_vectors *)context;
    for (long i = 0; i < SHARE; i++) v.c[i] = v.a[i];
}

static void private_scale(void *context) {
    private_vectors v = *(private_vectors *)context;
    for (long i = 0; i < SHARE; i++) v.c[i] *= -1;
}

static void private_add(void *context) {
    private_vectors v = *(private_vectors *)context;
    for (long i = 0; i < SHARE; i++) v.c[i] = v.a[i] + v.b[i];
}

static void private_triad(void *context) {
    private_vectors v = *(private_vectors *)context;
    for (long i = 0; i < SHARE; i++) v.c[i] = v.a[i] + FACTOR * v.b[i];
}

typedef struct {
    const char *name;
    bench_op *global, *loop;
    double results[2]; /* after an even and after an odd number of calls */
} kernel;

static void time_global(const kernel *k, global_vectors *v) {
    int lo[2], hi[2], ld;
    double *mine;
    bench_fill(v->c, C);
    bench_result timed = bench_measure(k->global, v, BENCH_ALL);
    NGA_Distribution(v->c, GA_Nodeid(), lo, hi);
    NGA_Access(v->c, lo, hi, &mine, &ld);
    bool ok = bench_all_equal(mine, SHARE, k->results[timed.calls % 2]);
    NGA_Release(v->c, lo, hi);
    bench_report(timed.seconds, ok, "%s", k->name);
}

static void time_private(const kernel *k, private_vectors *v) {
    bench_set_all(v->c, SHARE, C);
    bench_result timed = bench_measure(k->loop, v, BENCH_ALL);
    bool ok = bench_all_equal(v->c, SHARE, k->results[timed.calls % 2]);
    bench_report(timed.seconds, ok, "%s@loop", k->name);
}

static int global_vector(double value) {
    int vector = bench_banded(1, SHARE);
    bench_fill(vector, value);
    return vector;
}

int main(int argc, char **argv) {
    const kernel kernels[] = {
        {"copy", global_copy, private_copy, {A, A}},
        {"scale", global_scale, private_scale, {C, -C}},
        {"add", global_add, private_add, {A + B, A + B}},
        {"triad", global_triad, private_triad, {A + FACTOR * B, A + FACTOR * B}},
    };
    bench_start(argc, argv);
    global_vectors global;
    global.a = global_vector(A);
    global.b = global_vector(B);
    global.c = global_vector(C);
    private_vectors own = {bench_doubles(SHARE, A), bench_doubles(SHARE, B),
                           bench_doubles(SHARE, C)};

    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        if (!bench_wanted("%s", kernels[i].name)) continue;
        time_global(&kernels[i], &global);
        if (!BENCH_ON_DEBIAN) time_private(&kernels[i], &own);
    }

    free(own.a);
    free(own.b);
    free(own.c);
    GA_Destroy(global.a);
    GA_Destroy(global.b);
    GA_Destroy(global.c);
    return bench_finish();
}
