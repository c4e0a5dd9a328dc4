/* A paused rank delays only the transfers to itself. Ranks 2 and 3 pause, and rank 0 lets them go
 * on only after its own work with rank 1 has ended. So a stall shows as a test that never ends. */
#include "tests/support/paused.h"

#include <message.h>

#include "tests/armci/support.h"

enum { HEALTHY = 1, FIRST_PAUSED = 2, RANKS = 4 };
enum { BYTES = 4 * MIB, COUNT = BYTES / sizeof(long), SMALL_ONES = 300 };

/* Each rank has a stretch of its own in every block, and all its local data is ones. */
typedef struct {
    blocks b;
    long *ones, *fetched;
    int pids[RANKS];
} scene;

static char *stretch_at(const scene *s, int owner) {
    return s->b.at[owner] + (long)test_rank * BYTES;
}

static scene scene_new(void) {
    scene s = {blocks_new((long)RANKS * BYTES), zeros(BYTES), zeros(BYTES), {0}};
    for (int i = 0; i < COUNT; i++) s.ones[i] = 1;
    s.pids[test_rank] = getpid();
    armci_msg_igop(s.pids, RANKS, "+");
    for (int rank = 0; rank < RANKS; rank++) fetch_add((long *)stretch_at(&s, rank), 0, rank);
    ARMCI_Barrier();
    return s;
}

static void scene_free(scene *s) {
    blocks_free(&s->b);
    free(s->ones);
    free(s->fetched);
}

static void add_ones(const scene *s, char *there, int bytes, int owner) {
    ARMCI_NbAccS(ARMCI_ACC_LNG, s->ones, s->ones, NULL, there, NULL, &bytes, 0, owner, NULL);
}

/* More than the target's credit covers. Adds 1 to the second half, and SMALL_ONES to its start. */
static void start_transfers(const scene *s, int owner) {
    enum { HALF = BYTES / 2 };
    char *there = stretch_at(s, owner);
    ARMCI_NbGet(there, s->fetched, HALF, owner, NULL);
    add_ones(s, there + HALF, HALF, owner);
    for (int i = 0; i < SMALL_ONES; i++) add_ones(s, there + HALF, sizeof(long), owner);
}

static void check_transfers(const scene *s, int origin) {
    const long *half = (const long *)s->b.own + (long)origin * COUNT + COUNT / 2;
    for (int i = 0; i < COUNT / 2; i++) CHECK_EQ(half[i], i ? 1 : 1 + SMALL_ONES);
}

static void work_with_the_healthy_rank(const scene *s) {
    long *there = (long *)stretch_at(s, HEALTHY), *back = zeros(BYTES);
    ARMCI_Put(s->ones, there, BYTES, HEALTHY);
    ARMCI_Acc(ARMCI_ACC_LNG, &(long){2}, s->ones, there, BYTES, HEALTHY);
    for (int i = 0; i < 20; i++) CHECK_EQ(fetch_add(there, 1, HEALTHY), 3 + i);
    ARMCI_Fence(HEALTHY);
    ARMCI_Get(there, back, BYTES, HEALTHY);
    for (int i = 1; i < COUNT; i++) CHECK_EQ(back[i], 3);
    free(back);
}

static void run(bool paused_ranks_are_origins) {
    scene s = scene_new();
    if (test_rank >= FIRST_PAUSED) {
        if (paused_ranks_are_origins) start_transfers(&s, HEALTHY);
        raise(SIGSTOP);
    }
    if (test_rank == 0) {
        for (int rank = FIRST_PAUSED; rank < RANKS; rank++) {
            test_await_stop(s.pids[rank]);
            if (!paused_ranks_are_origins) start_transfers(&s, rank);
        }
        work_with_the_healthy_rank(&s);
        for (int rank = FIRST_PAUSED; rank < RANKS; rank++) kill(s.pids[rank], SIGCONT);
    }
    ARMCI_WaitAll();
    ARMCI_Barrier();
    if (!paused_ranks_are_origins && test_rank >= FIRST_PAUSED) check_transfers(&s, 0);
    for (int rank = FIRST_PAUSED; rank < RANKS; rank++)
        if (paused_ranks_are_origins && test_rank == HEALTHY) check_transfers(&s, rank);
    scene_free(&s);
}

TEST(paused_targets_delay_no_other_transfers) { run(false); }
TEST(paused_origins_delay_no_other_transfers) { run(true); }

/* The later gets outnumber the requests that the rma transport has room for. */
TEST(one_get_from_a_paused_rank_delays_no_later_gets) {
    scene s = scene_new();
    long unanswered = -1;
    *(long *)s.b.own = 100 + test_rank;
    ARMCI_Barrier();
    if (test_rank == FIRST_PAUSED) raise(SIGSTOP);
    if (test_rank == 0) {
        test_await_stop(s.pids[FIRST_PAUSED]);
        ARMCI_NbGet(s.b.at[FIRST_PAUSED], &unanswered, sizeof unanswered, FIRST_PAUSED, NULL);
        for (int i = 0; i < SMALL_ONES; i++)
            CHECK_EQ(ARMCI_GetValueLong(s.b.at[HEALTHY], HEALTHY), 100 + HEALTHY);
        kill(s.pids[FIRST_PAUSED], SIGCONT);
        ARMCI_WaitAll();
        CHECK_EQ(unanswered, 100 + FIRST_PAUSED);
    }
    scene_free(&s);
}
