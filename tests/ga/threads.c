/* One-sided calls from several threads at once. */
#include <pthread.h>

#include "tests/ga/helpers.h"

enum { THREADS = 4, ROUNDS = 50, ROW = 300 };

static int g_shared;

/* Each thread gets its number among the threads of all ranks. */
static void run_threads(void *(*work)(void *)) {
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = THREADS * test_rank + i;
        CHECK_EQ(pthread_create(&threads[i], NULL, work, &numbers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    GA_Sync();
}

static void check_all_equal(int length, long expected) {
    for (int i = 0; i < length; i += 1 + length / 50) CHECK_EQ(get_long(g_shared, i), expected);
    CHECK_EQ(GA_Ldot(g_shared, g_shared), length * expected * expected);
    GA_Destroy(g_shared);
}

/* Element 0 is the counter, and the others count how often each ticket was drawn. */
static void *draw_tickets(void *unused) {
    for (int round = 0; round < ROUNDS; round++)
        add_long(g_shared, 1 + (int)NGA_Read_inc(g_shared, INTS(0), 1), 1);
    return unused;
}

TEST(threads_draw_distinct_tickets) {
    if (!test_thread_multiple) SKIP("needs MPI_THREAD_MULTIPLE");
    int tickets = ROUNDS * THREADS * test_size;
    g_shared = new_vector(C_LONG, 1 + tickets);
    run_threads(draw_tickets);
    if (test_rank == 0) add_long(g_shared, 0, 1 - tickets);
    GA_Sync();
    check_all_equal(1 + tickets, 1);
}

static void *accumulate_in_every_way(void *unused) {
    long ones[ROW];
    int everywhere[ROW];
    for (int i = 0; i < ROW; i++) {
        ones[i] = 1;
        everywhere[i] = ROW - 1 - i;
    }
    for (int round = 0; round < ROUNDS; round++) {
        ga_nbhdl_t request;
        NGA_NbAcc(g_shared, INTS(0), INTS(ROW - 1), ones, NULL, ones, &request);
        NGA_Acc(g_shared, INTS(0), INTS(ROW - 1), ones, NULL, &(long){2});
        NGA_Periodic_acc(g_shared, INTS(round), INTS(round + ROW - 1), ones, NULL, ones);
        NGA_Scatter_acc_flat(g_shared, ones, everywhere, ROW, ones);
        NGA_NbWait(&request);
    }
    return unused;
}

TEST(threads_accumulate_atomically) {
    if (!test_thread_multiple) SKIP("needs MPI_THREAD_MULTIPLE");
    g_shared = new_vector(C_LONG, ROW);
    run_threads(accumulate_in_every_way);
    check_all_equal(ROW, 5L * ROUNDS * THREADS * test_size);
}

/* Each thread has a row of its own, which is dealt over all ranks. */
static void *write_and_read_own_row(void *number) {
    int row = *(int *)number;
    long written[ROW];
    long read[ROW];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < ROW; i++) written[i] = (row * ROUNDS + round) * ROW + i;
        NGA_Put(g_shared, INTS(row, 0), INTS(row, ROW - 1), written, INTS(ROW));
        if (round % 5 == 0) GA_Fence();
        ga_nbhdl_t request;
        NGA_NbGet(g_shared, INTS(row, 0), INTS(row, ROW - 1), read, INTS(ROW), &request);
        if (round % 2) NGA_NbWait(&request);
        while (!NGA_NbTest(&request)) continue;
        for (int i = 0; i < ROW; i++) CHECK_EQ(read[i], written[i]);
        NGA_Gather_flat(g_shared, read, INTS(row, ROW - 1, row, round), 2);
        CHECK_EQ(read[0], written[ROW - 1]);
        CHECK_EQ(read[1], written[round]);
    }
    return NULL;
}

TEST(threads_keep_their_own_order_and_requests) {
    if (!test_thread_multiple) SKIP("needs MPI_THREAD_MULTIPLE");
    g_shared = describe_matrix(C_LONG, THREADS * test_size, ROW);
    GA_Set_block_cyclic(g_shared, INTS(3, 70));
    CHECK(GA_Allocate(g_shared));
    run_threads(write_and_read_own_row);
    GA_Destroy(g_shared);
}

static void *count_under_mutex(void *unused) {
    for (int round = 0; round < ROUNDS / 5; round++) {
        GA_Lock(0);
        put_long(g_shared, 0, get_long(g_shared, 0) + 1);
        GA_Unlock(0);
    }
    return unused;
}

TEST(threads_exclude_each_other_by_mutex) {
    if (!test_thread_multiple) SKIP("needs MPI_THREAD_MULTIPLE");
    CHECK(GA_Create_mutexes(1));
    g_shared = new_vector(C_LONG, 1);
    run_threads(count_under_mutex);
    check_all_equal(1, (long)ROUNDS / 5 * THREADS * test_size);
    CHECK(GA_Destroy_mutexes());
}
