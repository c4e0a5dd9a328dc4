/* Random transfers against the serial model. */
#include <sched.h>

#include "tests/armci/model.h"

static int pick(int lowest, int highest) {
    return (int)test_random_int(&test_own_rng, lowest, highest);
}

static void check_same(const char *actual, const char *expected, int bytes, const char *what) {
    if (memcmp(actual, expected, bytes) == 0) return;
    for (int i = 0; i < bytes; i++)
        CHECK_MSG(actual[i] == expected[i], "%s differs from the model at byte %d of %d", what, i,
                  bytes);
}

/* A transfer, with its local buffer and what the model says that it will hold. */
typedef struct {
    transfer t;
    char *local, *expected;
} trial;

static trial new_trial(test_rng *rng, verb verb, int type, int room, char *model) {
    trial one = {.t = random_transfer(rng, verb, type, room)};
    int bytes = one.t.local_bytes;
    one.local = zeros(bytes);
    one.expected = zeros(bytes);
    fill_numbers(rng, type, one.local, bytes);
    memcpy(one.expected, one.local, bytes);
    if (model) model_apply(&one.t, one.expected, model);
    return one;
}

/* The buffer is spoilt before it is freed, which shows if the library still reads it. */
static void end_trial(trial *one) {
    const transfer *t = &one->t;
    test_context("verb %d, type %d, %s, %d levels, %d pieces, the first of %d bytes", t->verb,
                 t->type, t->is_vector ? "vector" : "strided", t->levels, t->piece_count,
                 t->pieces->bytes);
    check_same(one->local, one->expected, one->t.local_bytes, "the local buffer");
    memset(one->local, 0x55, one->t.local_bytes);
    free(one->local);
    free(one->expected);
    free(one->t.pieces);
}

static void complete_somehow(armci_hdl_t *handle, int proc) {
    switch (pick(handle ? 0 : 2, 5)) {
    case 0: ARMCI_Wait(handle); break;
    case 1:
        while (ARMCI_Test(handle)) sched_yield();
        break;
    case 2: ARMCI_WaitProc(proc); break;
    case 3: ARMCI_WaitAll(); break;
    case 4: ARMCI_Fence(proc); break;
    default: ARMCI_AllFence();
    }
}

/* Runs a few transfers at once, in parts of the lane that don't overlap. */
static void nonblocking_batch(int type, char *lane, char *model, int bytes, int proc) {
    enum { MOST = 4 };
    trial trials[MOST];
    armci_hdl_t shared, *handle = pick(0, 3) ? &shared : NULL;
    ARMCI_INIT_HANDLE(&shared);
    if (pick(0, 3) == 0) ARMCI_SET_AGGREGATE_HANDLE(&shared);
    int count = pick(1, MOST), part = bytes / count / 16 * 16;
    for (int i = 0; i < count; i++) {
        trials[i] = new_trial(&test_own_rng, pick(PUT, ACC), type, part, model + i * part);
        library_apply(&trials[i].t, trials[i].local, lane + i * part, proc, false, handle);
    }
    complete_somehow(handle, proc);
    for (int i = 0; i < count; i++) end_trial(&trials[i]);
}

/* Each rank has a lane of its own in every block, so it alone knows what the lane should hold. No
 * fence parts one step from the next. */
static void run_in_lanes(int type, int lane_bytes, int steps) {
    long block_bytes = (long)lane_bytes * test_size;
    blocks b = blocks_new(block_bytes);
    char *model = zeros(block_bytes);
    for (int step = 0; step < steps; step++) {
        int proc = pick(0, test_size - 1);
        char *lane = b.at[proc] + (long)test_rank * lane_bytes;
        char *lane_model = model + (long)proc * lane_bytes;
        if (pick(0, 2) == 0) {
            nonblocking_batch(type, lane, lane_model, lane_bytes, proc);
            continue;
        }
        trial one = new_trial(&test_own_rng, pick(PUT, ACC), type, lane_bytes, lane_model);
        library_apply(&one.t, one.local, lane, proc, true, NULL);
        end_trial(&one);
    }

    /* The owners read their blocks directly, and get the models by MPI. */
    ARMCI_Barrier();
    char *expected = zeros(block_bytes);
    MPI_Alltoall(model, lane_bytes, MPI_BYTE, expected, lane_bytes, MPI_BYTE, MPI_COMM_WORLD);
    check_same(b.own, expected, (int)block_bytes, "the block");
    free(expected);
    free(model);
    blocks_free(&b);
}

/* All ranks accumulate into the same bytes. Each draws everybody's transfers, and makes its own. */
static void run_overlapping(int type, int bytes, int steps) {
    test_rng *rng = &test_shared_rng;
    blocks b = blocks_new(bytes);
    char *model = zeros(bytes);
    for (int step = 0; step < steps * test_size; step++) {
        int proc = (int)test_random_int(rng, 0, test_size - 1);
        trial one = new_trial(rng, ACC, type, bytes, proc == test_rank ? model : NULL);
        if (step % test_size == test_rank) {
            library_apply(&one.t, one.local, b.at[proc], proc, pick(0, 1), NULL);
            ARMCI_WaitAll();
        }
        end_trial(&one);
    }
    ARMCI_Barrier();
    check_same(b.own, model, bytes, "the block");
    free(model);
    blocks_free(&b);
}

static int any_type(void) { return (int)test_random_int(&test_shared_rng, 0, TYPE_COUNT - 1); }

TEST(sweep_small) {
    for (int type = 0; type < TYPE_COUNT; type++) run_in_lanes(type, 256 << type % 3 * 2, 100);
}

TEST(sweep_medium) {
    for (int round = 0; round < 2; round++) run_in_lanes(any_type(), 200 * KIB, 20);
}

TEST(sweep_large) { run_in_lanes(any_type(), 3 * MIB, 8); }

TEST(sweep_overlapping) {
    for (int type = 0; type < TYPE_COUNT; type++) run_overlapping(type, KIB, 10);
    run_overlapping(any_type(), 600 * KIB, 4);
}

TEST_ON_REQUEST(soak) {
    const char *limit = getenv("GA_SOAK_SECONDS");
    double end = armci_timer() + (limit ? strtod(limit, NULL) : 10);
    for (int go_on = 1; go_on; armci_msg_igop(&go_on, 1, "min")) {
        int bytes = 64 << test_random_int(&test_shared_rng, 0, 17);
        int steps = bytes > MIB ? 10 : 100;
        run_in_lanes(any_type(), bytes, steps);
        run_overlapping(any_type(), bytes, steps / 5);
        go_on = armci_timer() < end;
    }
}
