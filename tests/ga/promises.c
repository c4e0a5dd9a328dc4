/* The promises about ordering, atomicity and MPI. threads.c has the sixth, errors.c the eleventh,
 * lifecycle.c those about starting, and tests/faults those about limits and killed jobs. */
#include <complex.h>
#include <sched.h>
#include <stdlib.h>

#include "tests/ga/helpers.h"

enum { ROUNDS = 100 };

TEST(buffer_is_free_when_a_blocking_write_returns) {
    enum { LONGEST = 1 << 17 };
    int g_a = new_vector(C_LONG, LONGEST * test_size);
    long *buffer = malloc(LONGEST * sizeof *buffer);
    for (int length = 2; length <= LONGEST; length *= 16) {
        int lo = LONGEST * next_rank();
        int hi = lo + length - 1;
        for (int i = 0; i < length; i++) buffer[i] = i;
        NGA_Put(g_a, &lo, &hi, buffer, NULL);
        for (int i = 0; i < length; i++) buffer[i] = length;
        NGA_Acc(g_a, &lo, &hi, buffer, NULL, &(long){1});
        for (int i = 0; i < length; i++) buffer[i] = -1;
        GA_Sync();
        NGA_Get(g_a, &lo, &hi, buffer, NULL);
        for (int i = 0; i < length; i++) CHECK_EQ(buffer[i], i + length);
    }
    free(buffer);
    GA_Destroy(g_a);
}

/* Large and small transfers may travel by different means, so this alternates them. */
TEST(one_ranks_blocking_calls_take_effect_in_order) {
    enum { LENGTH = 1 << 14 };
    static long block[LENGTH];
    int g_a = new_vector(C_LONG, LENGTH * test_size);
    int lo = LENGTH * next_rank();
    int hi = lo + LENGTH - 1;
    for (long round = 0; round < ROUNDS / 4; round++) {
        put_long(g_a, hi, -1);
        block[LENGTH - 1] = round;
        NGA_Put(g_a, &lo, &hi, block, NULL);
        add_long(g_a, hi, 10);
        CHECK_EQ(NGA_Read_inc(g_a, &hi, 100), round + 10);
        NGA_Acc(g_a, &lo, &hi, block, NULL, &(long){1});
        CHECK_EQ(get_long(g_a, hi), 2 * round + 110);
        NGA_Acc(g_a, &lo, &hi, block, NULL, &(long){1});
        NGA_Scatter_flat(g_a, &round, &hi, 1);
        put_long(g_a, lo, round);
        NGA_Get(g_a, &lo, &hi, block, NULL);
        CHECK_EQ(block[0], round);
        CHECK_EQ(block[LENGTH - 1], round);
    }
    GA_Destroy(g_a);
}

TEST(accumulates_and_increments_are_atomic_against_each_other) {
    enum { LENGTH = 700 };
    long ones[LENGTH];
    for (int i = 0; i < LENGTH; i++) ones[i] = 1;
    int g_a = new_vector(C_LONG, LENGTH);
    int hot = LENGTH / 2;
    int rounds = GA_Cluster_nnodes() > 1 ? 2 * ROUNDS : 50 * ROUNDS;
    for (int round = 0; round < rounds; round++) {
        NGA_Acc(g_a, INTS(0), INTS(LENGTH - 1), ones, NULL, ones);
        NGA_Scatter_acc_flat(g_a, ones, INTS(hot, hot), 2, ones);
        add_long(g_a, hot, 1);
        if (round % 10 == 0) NGA_Read_inc(g_a, &hot, 10);
    }
    GA_Sync();
    NGA_Get(g_a, INTS(0), INTS(LENGTH - 1), ones, NULL);
    for (int i = 0; i < LENGTH; i++) CHECK_EQ(ones[i], (i == hot ? 5 : 1) * rounds * test_size);
    GA_Destroy(g_a);
}

TEST(overlapping_complex_accumulates_lose_nothing) {
    enum { ORDER = 24 };
    static double complex terms[ORDER * ORDER];
    for (int i = 0; i < ORDER * ORDER; i++) terms[i] = 1 + 2 * I;
    int g_a = new_matrix(C_DCPL, ORDER, ORDER);
    for (int round = 0; round < ROUNDS; round++) {
        int cut = (int)test_random_int(&test_own_rng, 1, ORDER - 1);
        double complex alpha = I;
        NGA_Acc(g_a, INTS(0, 0), INTS(ORDER - 1, cut - 1), terms, INTS(ORDER), &alpha);
        NGA_Acc(g_a, INTS(0, cut), INTS(ORDER - 1, ORDER - 1), terms, INTS(ORDER), &alpha);
    }
    GA_Sync();
    NGA_Get(g_a, INTS(0, 0), INTS(ORDER - 1, ORDER - 1), terms, INTS(ORDER));
    for (int i = 0; i < ORDER * ORDER; i++) CHECK_NEAR(terms[i], (I - 2) * ROUNDS * test_size, 0);
    GA_Destroy(g_a);
}

TEST(counters_have_64_bits) {
    const long stride = (1L << 55) + 1;
    int g_a = new_vector(C_LONG, 1);
    CHECK_EQ(NGA_Read_inc(g_a, INTS(0), stride) % stride, 0);
    add_long(g_a, 0, stride);
    GA_Sync();
    CHECK_EQ(get_long(g_a, 0), 2 * stride * test_size);
    GA_Destroy(g_a);
}

/* The writer tells a third rank by MPI, which knows nothing of the write. */
TEST(fence_makes_writes_visible_to_everyone) {
    int g_a = new_vector(C_LONG, 2 * test_size);
    int reader = (test_rank + 2) % test_size;
    int writer = (test_rank + 2 * test_size - 2) % test_size;
    for (long round = 1; round <= ROUNDS; round++) {
        int index = 2 * next_rank();
        GA_Init_fence();
        put_long(g_a, index, round);
        add_long(g_a, index + 1, 1);
        GA_Fence();
        MPI_Sendrecv_replace(&index, 1, MPI_INT, reader, 0, writer, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
        CHECK(get_long(g_a, index) >= round);
        CHECK(get_long(g_a, index + 1) >= round);
    }
    GA_Destroy(g_a);
}

TEST(sync_orders_direct_loads_and_stores) {
    int g_a = new_vector(C_LONG, test_size);
    long *mine = NULL;
    NGA_Access(g_a, &test_rank, &test_rank, &mine, NULL);
    for (long round = 1; round <= ROUNDS / 2; round++) {
        *mine = round;
        GA_Sync();
        CHECK_EQ(get_long(g_a, next_rank()), round);
        put_long(g_a, next_rank(), -round);
        GA_Sync();
        CHECK_EQ(*mine, -round);
    }
    GA_Destroy(g_a);
}

TEST(polling_a_local_element_ends) {
    int g_a = new_vector(C_LONG, test_size);
    if (test_rank > 0)
        while (get_long(g_a, test_rank) == 0) sched_yield();
    put_long(g_a, next_rank(), 1);
    GA_Fence();
    GA_Destroy(g_a);
}

/* The ranks take turns to work, while the others wait in a blocking receive. */
TEST(transfers_finish_while_the_target_is_in_mpi) {
    enum { LENGTH = 1 << 14 };
    static long block[LENGTH];
    int g_a = new_vector(C_LONG, LENGTH * test_size);
    int lo = LENGTH * next_rank();
    int hi = lo + LENGTH - 1;
    if (test_rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, test_rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    block[0] = 4;
    NGA_Put(g_a, &lo, &hi, block, NULL);
    NGA_Acc(g_a, &lo, &hi, block, NULL, &(long){2});
    CHECK_EQ(NGA_Read_inc(g_a, &lo, 1), 12);
    GA_Fence();
    NGA_Get(g_a, &lo, &hi, block, NULL);
    CHECK_EQ(block[0], 13);
    if (test_rank < last_rank()) MPI_Send(NULL, 0, MPI_INT, test_rank + 1, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    GA_Destroy(g_a);
}

/* A large send needs its sender to call MPI, and the sender is waiting in GA_Sync. */
TEST(programs_messages_progress_during_a_sync) {
    static char message[1 << 20];
    if (test_size < 2) SKIP("needs two ranks");
    MPI_Request request = MPI_REQUEST_NULL;
    if (test_rank == 0)
        MPI_Isend(message, sizeof message, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Status status;
    if (test_rank == 1) {
        MPI_Recv(message, sizeof message, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &status);
        CHECK_EQ(status.MPI_SOURCE, 0);
    }
    GA_Sync();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

TEST(library_sends_nothing_on_the_programs_communicators) {
    int group = GA_Pgroup_duplicate(GA_Pgroup_get_world());
    MPI_Comm watched[] = {MPI_COMM_WORLD, GA_MPI_Comm(), GA_MPI_Comm_pgroup(group)};
    MPI_Request traps[3];
    for (int i = 0; i < 3; i++)
        MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, watched[i], &traps[i]);

    GA_Pgroup_set_default(group);
    int g_a = new_vector(C_LONG, test_size);
    add_long(g_a, next_rank(), 1);
    CHECK_EQ(GA_Ldot(g_a, g_a), test_size);
    CHECK(GA_Pgroup_destroy(GA_Pgroup_create(&test_rank, 1)));
    GA_Destroy(g_a);
    GA_Pgroup_set_default(GA_Pgroup_get_world());

    for (int i = 0; i < 3; i++) {
        MPI_Status status;
        int untouched = 0;
        MPI_Cancel(&traps[i]);
        MPI_Wait(&traps[i], &status);
        MPI_Test_cancelled(&status, &untouched);
        CHECK(untouched);
    }
    GA_Pgroup_destroy(group);
}

TEST(new_array_holds_zeros_in_reused_memory) {
    for (int length = 3; length < 2000000; length *= 9) {
        for (int life = 0; life < 2; life++) {
            int g_a = new_vector(C_LONG, length);
            CHECK_EQ(GA_Ldot(g_a, g_a), 0);
            GA_Fill(g_a, &(long){-1});
            GA_Destroy(g_a);
        }
    }
}

/* Without the mask, ranks 1 and up would wait for rank 0, which waits for them. */
TEST(mask_skips_the_syncs_of_one_call) {
    int g_a = new_vector(C_LONG, test_size);
    if (test_rank == 0) test_barrier();
    GA_Mask_sync(0, 0);
    GA_Fill(g_a, &(long){3});
    if (test_rank != 0) test_barrier();
    GA_Scale(g_a, &(long){2});
    CHECK_EQ(get_long(g_a, next_rank()), 6);
    GA_Destroy(g_a);
}
