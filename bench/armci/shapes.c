/* Strided and vector transfers of doubles, from rank 0 to the last rank. The local side is packed.
 */
#include "armci.h"
#include "arrays.h"
#include "cases.h"

typedef enum { GET, PUT, ACCUMULATE } verb;
static const char *const verb_names[] = {"get", "put", "acc"};

/* Rows of count[0] bytes, with the remote strides given. A vector has a piece for each row. */
typedef struct {
    const char *name;
    bool vector;
    int levels, count[3], stride[2];
} shape;

static const shape shapes[] = {
    {"strided.2x16", false, 1, {16, 2}, {808}},
    {"strided.16x128", false, 1, {128, 16}, {808}},
    {"strided.4x4x32", false, 2, {32, 4, 4}, {808, 80800}},
    {"strided.1000x8", false, 1, {8, 1000}, {8008}},
    {"strided.1000x8-paged", false, 1, {8, 1000}, {8192}},
    {"strided.500x4000", false, 1, {4000, 500}, {8008}},
    {"vector.4x8", true, 1, {8, 4}, {808}},
    {"vector.1000x8", true, 1, {8, 1000}, {808}},
    {"vector.1000x64", true, 1, {64, 1000}, {808}},
    {"vector.100x4000", true, 1, {4000, 100}, {8008}},
};

typedef struct {
    shape shape;
    verb verb;
    int target, packed[2];
    void *remote, *local;
    armci_giov_t set;
} transfer;

static void move(void *context) {
    transfer *t = context;
    shape *s = &t->shape;
    double one = 1;
    if (s->vector && t->verb == GET) ARMCI_GetV(&t->set, 1, t->target);
    if (s->vector && t->verb == PUT) ARMCI_PutV(&t->set, 1, t->target);
    if (s->vector && t->verb == ACCUMULATE) ARMCI_AccV(ARMCI_ACC_DBL, &one, &t->set, 1, t->target);
    if (!s->vector && t->verb == GET)
        ARMCI_GetS(t->remote, s->stride, t->local, t->packed, s->count, s->levels, t->target);
    if (!s->vector && t->verb == PUT)
        ARMCI_PutS(t->local, t->packed, t->remote, s->stride, s->count, s->levels, t->target);
    if (!s->vector && t->verb == ACCUMULATE)
        ARMCI_AccS(ARMCI_ACC_DBL, &one, t->local, t->packed, t->remote, s->stride, s->count,
                   s->levels, t->target);
    if (t->verb != GET) ARMCI_Fence(t->target);
}

/* Fills or reads the remote side through a strided transfer of the same rows. */
static void move_untimed(transfer t, verb v) {
    t.shape.vector = false;
    t.verb = v;
    if (GA_Nodeid() == 0) move(&t);
}

static void time_shape(const shape *s, verb v, void *blocks[]) {
    int rows = s->count[1], plane = s->count[0] * rows;
    long doubles = (long)plane * (s->levels > 1 ? s->count[2] : 1) / (long)sizeof(double);
    void **here = bench_alloc((size_t)rows, sizeof *here);
    void **there = bench_alloc((size_t)rows, sizeof *there);
    transfer t = {*s,
                  v,
                  GA_Nnodes() - 1,
                  {s->count[0], plane},
                  blocks[GA_Nnodes() - 1],
                  bench_doubles(doubles, 2),
                  {v == GET ? there : here, v == GET ? here : there, s->count[0], rows}};
    for (long row = 0; row < rows; row++) {
        here[row] = (char *)t.local + row * s->count[0];
        there[row] = (char *)t.remote + row * s->stride[0];
    }
    move_untimed(t, PUT);
    bench_set_all(t.local, doubles, 1);
    bench_result timed = bench_measure(move, &t, BENCH_ROOT);
    if (v != GET) move_untimed(t, GET);
    double expected = v == GET ? 2 : v == PUT ? 1 : 2 + (double)timed.calls;
    bench_report(timed.seconds, GA_Nodeid() != 0 || bench_all_equal(t.local, doubles, expected),
                 "%s.%s", s->name, verb_names[v]);
    free(t.local);
    free(here);
    free(there);
}

void time_shapes(void *blocks[]) {
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (verb v = GET; v <= ACCUMULATE; v++)
            if (bench_wanted("%s.%s", shapes[i].name, verb_names[v]))
                time_shape(&shapes[i], v, blocks);
}
