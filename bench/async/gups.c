/* RandomAccess in three ways, each with the same look-ahead, and on the same memory. */
#include <string.h>

#include "cases.h"
#include "gups/updates.h"

enum { PREFETCH = 16 };

typedef struct {
    int table, shift; /* a word's owner is its index, shifted by this */
    int64_t words;
    uint64_t *own, number;
    MPI_Win window;
} run;

static void by_atomics(void *context) {
    run *r = context;
    r->number = update_table(r->table, r->words, r->number, LOOK_AHEAD);
}

static void by_accumulates(void *context) {
    run *r = context;
    uint64_t numbers[LOOK_AHEAD];
    for (int i = 0; i < LOOK_AHEAD; i++) {
        numbers[i] = r->number = next_number(r->number);
        int64_t word = (int64_t)numbers[i] & (r->words - 1);
        MPI_Accumulate(&numbers[i], 1, MPI_UINT64_T, (int)(word >> r->shift),
                       word & (r->words / 2 - 1), 1, MPI_UINT64_T, MPI_BXOR, r->window);
    }
    MPI_Win_flush_local_all(r->window);
}

static void by_buckets(void *context) {
    run *r = context;
    uint64_t out[2 * LOOK_AHEAD], in[2 * LOOK_AHEAD + PREFETCH], mask = r->words / 2 - 1;
    uint64_t number = r->number;
    int sent[2] = {0, 0}, received[2];
    for (int i = 0; i < LOOK_AHEAD; i++) {
        number = next_number(number);
        uint64_t owner = number >> r->shift & 1;
        out[owner * LOOK_AHEAD + sent[owner]++] = number;
    }
    r->number = number;
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, MPI_COMM_WORLD);
    MPI_Alltoallv(out, sent, (int[]){0, LOOK_AHEAD}, MPI_UINT64_T, in, received,
                  (int[]){0, received[0]}, MPI_UINT64_T, MPI_COMM_WORLD);
    int count = received[0] + received[1];
    memset(in + count, 0, PREFETCH * sizeof *in);
    for (int i = 0; i < count; i++) {
        __builtin_prefetch(&r->own[in[i + PREFETCH] & mask], 1);
        r->own[in[i] & mask] ^= in[i];
    }
}

/* Far into the sequence, where its numbers no longer have long runs of zeros. */
static uint64_t first_number(int rank) { return nth_number(scramble(rank)); }

/* Makes both ranks' updates of this rank's words again, which leaves zeros. */
static bool undo(const run *r, long calls) {
    bool right = true;
    for (int rank = 0; rank < 2; rank++) {
        uint64_t number = first_number(rank), me = GA_Nodeid();
        for (long i = 0; i < calls * LOOK_AHEAD; i++) {
            number = next_number(number);
            if ((number >> r->shift & 1) == me) r->own[number & (r->words / 2 - 1)] ^= number;
        }
    }
    for (int64_t i = 0; i < r->words / 2; i++) right &= !r->own[i];
    return right;
}

static void measure(run *r, bench_op *op, const char *baseline) {
    r->number = first_number(GA_Nodeid());
    bench_result timed = bench_measure(op, r, BENCH_ALL);
    if (op == by_accumulates) MPI_Win_flush_all(r->window);
    GA_Sync();
    bench_report(timed.seconds, undo(r, timed.calls), "gups.%d%s", r->shift + 1, baseline);
}

/* MPI's own memory, on which its accumulates are fastest. */
static void measure_accumulates(run r) {
    MPI_Comm comm;
    MPI_Aint bytes = r.words / 2 * (MPI_Aint)sizeof *r.own;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    if (!MPI_Win_allocate(bytes, sizeof *r.own, MPI_INFO_NULL, comm, &r.own, &r.window)) {
        memset(r.own, 0, bytes);
        MPI_Win_lock_all(MPI_MODE_NOCHECK, r.window);
        measure(&r, by_accumulates, "@accumulate");
        MPI_Win_unlock_all(r.window);
        MPI_Win_free(&r.window);
    }
    MPI_Comm_free(&comm);
}

void time_gups(int power) {
    run r = {.shift = power - 1, .words = INT64_C(1) << power};
    int64_t first, last, ld;
    r.table = NGA_Create64(C_LONGLONG, 1, &r.words, "table", NULL);
    NGA_Distribution64(r.table, GA_Nodeid(), &first, &last);
    NGA_Access64(r.table, &first, &last, &r.own, &ld);
    measure(&r, by_atomics, "");
    measure(&r, by_buckets, "@alltoallv");
    GA_Destroy(r.table);
    measure_accumulates(r);
}
