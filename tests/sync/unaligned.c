/* Accumulates and read-modify-writes of numbers at any address, by all ranks at once. */
#include "tests/armci/support.h"

/* The block is longer than a lock's stripe, so some numbers have bytes in two stripes. */
enum { BYTES = 300 * KIB, TYPES = ARMCI_ACC_DCP + 1 };

static const int sizes[TYPES] = {sizeof(int),    sizeof(long),      sizeof(float),
                                 sizeof(double), 2 * sizeof(float), 2 * sizeof(double)};

/* Writes the whole number re + i im, or just re, as the type has it. */
static void store(int type, char *to, int re, int im) {
    if (type == ARMCI_ACC_INT) memcpy(to, &re, sizes[type]);
    if (type == ARMCI_ACC_LNG) memcpy(to, &(long){re}, sizes[type]);
    if (type == ARMCI_ACC_FLT || type == ARMCI_ACC_CPL)
        memcpy(to, (float[]){(float)re, (float)im}, sizes[type]);
    if (type == ARMCI_ACC_DBL || type == ARMCI_ACC_DCP) memcpy(to, (double[]){re, im}, sizes[type]);
}

typedef struct {
    int type, shift, per_row, rows, local_stride, remote_stride;
} pattern;

/* Number `i` of the pattern is (i % 7 + 1) + i (i % 5 + 1), times `factor`. */
static void fill(const pattern *p, char *to, int stride, int factor) {
    for (int i = 0; i < p->rows * p->per_row; i++)
        store(p->type, to + i / p->per_row * stride + i % p->per_row * sizes[p->type],
              (i % 7 + 1) * factor, (i % 5 + 1) * factor);
}

typedef enum { CONTIGUOUS, STRIDED, VECTOR, FORMS } form;

static void accumulate(form f, bool blocking, const pattern *p, char *src, char *dst, int proc) {
    char room[1 + 2 * sizeof(double)], *scale = room + 1;
    int row = p->per_row * sizes[p->type], count[] = {row, p->rows};
    store(p->type, scale, 3, 0);
    if (f == CONTIGUOUS && blocking) {
        ARMCI_Acc(p->type, scale, src, dst, row, proc);
    } else if (f != VECTOR && blocking) {
        ARMCI_AccS(p->type, scale, src, &p->local_stride, dst, &p->remote_stride, count, 1, proc);
    } else if (f != VECTOR) {
        ARMCI_NbAccS(p->type, scale, src, &p->local_stride, dst, &p->remote_stride, count, 1, proc,
                     NULL);
    } else {
        void **from = zeros(p->rows * sizeof *from), **to = zeros(p->rows * sizeof *to);
        for (int i = 0; i < p->rows; i++) {
            from[i] = src + i * p->local_stride;
            to[i] = dst + i * p->remote_stride;
        }
        armci_giov_t set = {from, to, row, p->rows};
        blocking ? ARMCI_AccV(p->type, scale, &set, 1, proc)
                 : ARMCI_NbAccV(p->type, scale, &set, 1, proc, NULL);
        free(from);
        free(to);
    }
    ARMCI_WaitAll();
}

static pattern draw_pattern(int type, form f) {
    test_rng *rng = &test_shared_rng;
    pattern p = {type, (int)test_random_int(rng, 0, 31) | 1, .rows = 1};
    int size = sizes[type], room = BYTES - 64;
    if (f == CONTIGUOUS) {
        p.per_row = room / size;
        return p;
    }
    p.per_row = test_random_int(rng, 0, 1) ? 1 : (int)test_random_int(rng, 2, 200);
    p.local_stride = p.per_row * size + (int)test_random_int(rng, 0, 3);
    p.remote_stride = p.per_row * size + (int)test_random_int(rng, 3, 1500);
    p.rows = room / p.remote_stride < 300 ? room / p.remote_stride : 300;
    return p;
}

TEST(unaligned_accumulates_of_every_type_and_form) {
    blocks b = blocks_new(BYTES);
    char *source = zeros(BYTES), *model = zeros(BYTES);
    for (int run = 0; run < TYPES * FORMS * 2; run++) {
        form f = run / TYPES % FORMS;
        pattern p = draw_pattern(run % TYPES, f);
        int proc = (int)test_random_int(&test_shared_rng, 0, last_rank());
        test_context("form %d, type %d at +%d: %d rows of %d, strides %d and %d", f, p.type,
                     p.shift, p.rows, p.per_row, p.local_stride, p.remote_stride);
        memset(b.own, 0, BYTES);
        ARMCI_Barrier();
        fill(&p, source + 3, p.local_stride, 1);
        accumulate(f, run < TYPES * FORMS, &p, source + 3, b.at[proc] + p.shift, proc);
        ARMCI_Barrier();
        if (test_rank != proc) continue;
        memset(model, 0, BYTES);
        fill(&p, model + p.shift, p.remote_stride, 3 * test_size);
        CHECK(!memcmp(b.own, model, BYTES));
    }
    free(source);
    free(model);
    blocks_free(&b);
}

/* The counter crosses a page's end, and on one page of the block also a stripe's. */
TEST(unaligned_counters_add_and_swap) {
    blocks b = blocks_new(BYTES);
    long origin = (long)(-(uintptr_t)b.own % (4 * KIB)), own_counter[2] = {0};
    armci_msg_bcast(&origin, sizeof origin, 0);
    for (long at = origin + 4 * KIB - 3; at + 8 < BYTES; at += 4 * KIB) {
        char *counter = b.at[0] + at;
        CHECK(fetch_add((void *)counter, 1 << 20, 0) % (1 << 20) < test_size);
        ARMCI_Acc(ARMCI_ACC_LNG, &(long){1}, &(long){1}, counter, sizeof(long), 0);
    }
    ARMCI_Barrier();
    for (long at = origin + 4 * KIB - 3; test_rank == last_rank() && at + 8 < BYTES;
         at += 4 * KIB) {
        long swapped = -at;
        ARMCI_Rmw(ARMCI_SWAP_LONG, &swapped, b.at[0] + at, 0, 0);
        CHECK_EQ(swapped, test_size * ((1L << 20) + 1));
        CHECK_EQ(ARMCI_GetValueLong(b.at[0] + at, 0), -at);
    }
    int old = -1;
    for (int round = 0; round < 2; round++)
        ARMCI_Rmw(ARMCI_FETCH_AND_ADD, &old, (char *)own_counter + 1, 300, test_rank);
    CHECK_EQ(old, 300);
    blocks_free(&b);
}
