/* What the routes between nodes promise beyond right answers: progress, and bounded memory. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "tests/armci/support.h"

/* Waits without calling the library or MPI, so only an agent can bring the value. */
static void compute_until(const void *cell, int value) {
    const double limit = 60;
    double end = armci_timer() + limit;
    for (; __atomic_load_n((const int *)cell, __ATOMIC_ACQUIRE) != value; usleep(100))
        CHECK_MSG(armci_timer() < end, "nothing arrived in %.0f s", limit);
}

TEST(agent_serves_a_rank_that_computes) {
    if (!has_agent() || getenv("GA_ROUTE")) SKIP("needs the agent's own choice of route");
    enum { COUNT = 2 * MIB / sizeof(long) };
    blocks b = blocks_new(2 * MIB), flag = blocks_new(sizeof(int));
    ARMCI_Create_mutexes(1);
    if (test_rank == last_rank()) {
        long *out = zeros(2 * MIB), *in = zeros(2 * MIB);
        armci_hdl_t handle;
        for (int i = 0; i < COUNT; i++) out[i] = i;
        ARMCI_Lock(0, 0);
        ARMCI_NbPut(out, b.at[0], 2 * MIB, 0, &handle);
        ARMCI_Wait(&handle);
        ARMCI_Acc(ARMCI_ACC_LNG, &(long){2}, out, b.at[0], 2 * MIB, 0);
        ARMCI_NbGetS(b.at[0], (int[]){16}, in, (int[]){8}, (int[]){8, COUNT / 2}, 1, 0, &handle);
        while (ARMCI_Test(&handle)) usleep(100);
        for (int i = 0; i < COUNT / 2; i++) CHECK_EQ(in[i], 6 * i);
        CHECK_EQ(fetch_add(LONGS(b, 0) + 1, 1, 0), 3);
        ARMCI_Get(b.at[0], in, 2 * MIB, 0);
        CHECK_EQ(in[1] + in[COUNT - 1], 4 + 3 * (COUNT - 1));
        ARMCI_Unlock(0, 0);
        ARMCI_Put_flag(NULL, NULL, 0, INTS(flag, 0), 1, 0);
        free(out);
        free(in);
    }
    if (test_rank == 0) compute_until(flag.own, 1);
    ARMCI_Destroy_mutexes();
    blocks_free(&b);
    blocks_free(&flag);
}

/* After its one put, neither side calls anything until the other's put has come. */
TEST(agent_sends_a_batch_that_its_rank_left_open) {
    if (!has_agent()) SKIP("needs the agent");
    blocks b = blocks_new(sizeof(int));
    int other = last_rank() - test_rank;
    for (int round = 1; round <= 4 && (test_rank == 0 || other == 0); round++) {
        if (test_rank) compute_until(b.own, round);
        if (round % 2) ARMCI_PutValueInt(round, b.at[other], other);
        if (round % 2 == 0) ARMCI_Acc(ARMCI_ACC_INT, &(int){1}, &(int){1}, b.at[other], 4, other);
        if (!test_rank) compute_until(b.own, round);
    }
    blocks_free(&b);
}

TEST(agent_finishes_nonblocking_transfers_while_both_compute) {
    if (!has_agent() || getenv("GA_ROUTE")) SKIP("needs the agent's own choice of route");
    enum { COUNT = 4 * MIB / sizeof(int), HALF = 2 * MIB };
    blocks b = blocks_new(4 * MIB);
    int *own = (int *)b.own, *local = zeros(4 * MIB);
    own[COUNT / 2 - 1] = 5;
    local[COUNT - 1] = 6;
    ARMCI_Barrier();
    if (test_rank == last_rank()) {
        ARMCI_NbGet(b.at[0], local, HALF, 0, NULL);
        ARMCI_NbAccS(ARMCI_ACC_INT, &(int){2}, local + COUNT / 2, NULL, b.at[0] + HALF, NULL,
                     (int[]){HALF}, 0, 0, NULL);
        compute_until(&local[COUNT / 2 - 1], 5);
        compute_until(&own[0], 1);
    } else if (test_rank == 0) {
        compute_until(&own[COUNT - 1], 12);
        ARMCI_PutValueInt(1, b.at[last_rank()], last_rank());
    }
    blocks_free(&b);
    free(local);
}

TEST(agent_takes_no_signals) {
    unsigned long long blocked = 0;
    CHECK_EQ(count_agents(&blocked), has_agent());
    sigset_t own;
    pthread_sigmask(SIG_BLOCK, NULL, &own);
    const int signals[] = {SIGHUP,  SIGINT,  SIGTERM, SIGALRM, SIGUSR1,
                           SIGUSR2, SIGCHLD, SIGPROF, SIGRTMIN};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        CHECK_EQ(blocked >> (signals[i] - 1) & 1, has_agent());
        CHECK(!sigismember(&own, signals[i]));
    }
}

/* Far more is sent than the library may hold, and nobody waits until the end. */
static void flood(bool all_owners) {
    enum { CELLS = 6000, BYTES = CELLS * sizeof(long), ROUNDS = 600, BUDGET = 16 * MIB };
    blocks b = blocks_new(BYTES);
    long *ones = zeros(BYTES), two = 2, most = 0;
    for (int i = 0; i < CELLS; i++) ones[i] = 1;
    long before = private_memory(), owners = all_owners ? test_size : 1;
    long rounds = ROUNDS / owners * owners;
    /* A slow owner lets the flood pile up. */
    if (test_rank == 0) usleep(50000);
    for (int round = 0; round < rounds; round++) {
        int proc = all_owners ? rank_after(round) : 0;
        ARMCI_NbAccS(ARMCI_ACC_LNG, &two, ones, NULL, b.at[proc], NULL, (int[]){BYTES}, 0, proc,
                     NULL);
        ARMCI_NbAccS(ARMCI_ACC_LNG, ones, ones, NULL, b.at[proc], NULL, (int[]){8}, 0, proc, NULL);
        long now = round % 100 ? 0 : private_memory();
        if (now > most) most = now;
    }
    ARMCI_Barrier();
    long after = private_memory(), growth = (after > most ? after : most) - before;
    CHECK_MSG(UNDER_SANITIZER || growth < BUDGET, "memory grew by %ld KiB", growth / KIB);
    long received = test_rank < owners ? rounds * test_size / owners : 0;
    for (int i = 0; i < CELLS; i++) CHECK_EQ(LONGS(b, test_rank)[i], (i ? 2 : 3) * received);
    free(ones);
    blocks_free(&b);
}

TEST(flood_of_one_owner) { flood(false); }
TEST(flood_of_all_by_all) { flood(true); }
