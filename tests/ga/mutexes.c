/* Mutexes exclude, are distinct and fair, and unlocking is a fence. */
#include <sched.h>

#include "tests/ga/helpers.h"

TEST(mutex_guards_a_read_and_a_write) {
    enum { MUTEXES = 5, ROUNDS = 10 };
    CHECK(GA_Create_mutexes(MUTEXES));
    int g_a = new_vector(C_LONG, MUTEXES);
    for (int turn = 0; turn < ROUNDS * MUTEXES; turn++) {
        int mutex = turn % MUTEXES;
        int index = MUTEXES - 1 - mutex;
        GA_Lock(mutex);
        put_long(g_a, index, get_long(g_a, index) + 1);
        GA_Unlock(mutex);
    }
    GA_Sync();
    for (int index = 0; index < MUTEXES; index++)
        CHECK_EQ(get_long(g_a, index), ROUNDS * test_size);
    GA_Destroy(g_a);
    CHECK(GA_Destroy_mutexes());
}

/* All are held at once. If two were the same lock, this would never end. */
TEST(mutexes_are_distinct) {
    enum { EACH = 20 };
    CHECK(GA_Create_mutexes(EACH * test_size));
    for (int i = 0; i < EACH; i++) NGA_Lock(EACH * test_rank + i);
    GA_Sync();
    for (int i = 0; i < EACH; i++) NGA_Unlock(EACH * test_rank + i);
    CHECK(NGA_Destroy_mutexes());
}

static void pause_in_mpi(double seconds) {
    int arrived = 0;
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end; sched_yield())
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
}

/* Rank 0 holds the mutex while the others arrive, `gap` seconds apart. */
static bool served_in_order(int place_in_line, double gap) {
    int g_tickets = new_vector(C_LONG, 1);
    if (test_rank == 0) GA_Lock(0);
    GA_Sync();
    pause_in_mpi(gap * (test_rank == 0 ? test_size - 1 : place_in_line - 1));
    if (test_rank != 0) GA_Lock(0);
    int in_order = NGA_Read_inc(g_tickets, INTS(0), 1) == (test_rank == 0 ? 0 : place_in_line);
    GA_Unlock(0);
    GA_Igop(&in_order, 1, "min");
    GA_Destroy(g_tickets);
    return in_order;
}

/* A busy machine can delay an arrival, so the gaps grow until the order is clear. */
TEST(mutex_is_first_come_first_served) {
    if (test_size < 3) SKIP("needs three ranks");
    CHECK(GA_Create_mutexes(1));
    double gap = 0.01;
    while (!served_in_order(test_rank, gap) || !served_in_order(test_size - test_rank, gap)) {
        gap *= 4;
        CHECK_MSG(gap < 3, "the mutex did not go to the ranks in the order of their arrival");
    }
    CHECK(GA_Destroy_mutexes());
}

TEST(mutex_mistakes_are_reported) {
    EXPECT_ERROR(GA_Lock(0), "mutex");
    CHECK(GA_Create_mutexes(3));
    EXPECT_ERROR(GA_Lock(17), "17");
    EXPECT_ERROR(GA_Unlock(-5), "-5");
    EXPECT_ERROR(GA_Unlock(1), "1");
    EXPECT_ERROR(GA_Create_mutexes(2), "mutexes");
    CHECK(GA_Destroy_mutexes());
}
