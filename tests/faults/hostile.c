/* Too little memory, too few cores, and a rank that dies. run-confined sets the scene. */
#include <signal.h>
#include <unistd.h>

#include "tests/ga/helpers.h"

static int64_t machine_bytes(void) { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

TEST(request_larger_than_the_machine_fails_on_all_ranks) {
    int g_kept = new_vector(C_LONG, test_size);
    put_long(g_kept, test_rank, 3);
    int64_t too_many = 4 * machine_bytes();
    EXPECT_REFUSAL(NGA_Create64(C_CHAR, 1, &too_many, "vast", NULL), "vast", "memory", "iB");
    EXPECT_REFUSAL(NGA_Create64(C_CHAR, 1, &too_many, "lopsided", &too_many), "lopsided", "memory");
    EXPECT_REFUSAL(NGA_Create64(C_DBL, 1, INT64S(1LL << 58), "absurd", NULL), "absurd");

    int g_a = new_vector(C_LONG, test_size);
    GA_Copy(g_kept, g_a);
    CHECK_EQ(GA_Ldot(g_a, g_kept), 9 * test_size);
    GA_Destroy(g_a);
    GA_Destroy(g_kept);
}

/* The product of these extents is 2^64, which wraps around to an array of no elements. */
TEST(size_that_overflows_is_refused) {
    int64_t dims[] = {1LL << 32, 1LL << 32};
    EXPECT_FATAL(if (!NGA_Create64(C_CHAR, 2, dims, "wrapped", NULL)) GA_Error("refused", 1),
                 "wrapped");
}

/* Every page is written, since memory that wasn't secured would fail only then. */
TEST_ON_REQUEST(array_larger_than_dev_shm) {
    enum { LENGTH = 20 << 20 };
    int g_a = new_vector(C_LONG, LENGTH);
    GA_Fill(g_a, &(long){2});
    CHECK_EQ(GA_Ldot(g_a, g_a), 4L * LENGTH);
    CHECK_EQ(get_long(g_a, 0) + get_long(g_a, LENGTH - 1), 4);
    GA_Destroy(g_a);
}

/* The victim holds a mutex. One survivor waits for it, and another in a sync. */
TEST_ON_REQUEST(rank_is_killed) {
    int g_a = new_vector(C_LONG, 1 << 20);
    GA_Fill(g_a, &(long){1});
    CHECK(GA_Create_mutexes(1));
    printf("running as process %d\n", (int)getpid());
    fflush(stdout);
    if (test_rank == 1) GA_Lock(0);
    GA_Sync();
    if (test_rank == 1) raise(SIGKILL);
    if (test_rank == 0) GA_Lock(0);
    GA_Sync();
    FAIL("a sync returned without one of its ranks");
}

/* If any wait kept its core for a whole time slice, this would take minutes. */
TEST_ON_REQUEST(crowded_ranks_keep_moving) {
    enum { ROUNDS = 3000, CREATIONS = 300 };
    int g_a = new_vector(C_LONG, 2);
    CHECK(GA_Create_mutexes(1));
    for (int round = 0; round < ROUNDS; round++) {
        add_long(g_a, 0, 1);
        GA_Lock(0);
        put_long(g_a, 1, get_long(g_a, 1) + 1);
        GA_Unlock(0);
        GA_Sync();
        long present = 1;
        GA_Lgop(&present, 1, "+");
        CHECK_EQ(present, test_size);
    }
    for (int round = 0; round < CREATIONS; round++) GA_Destroy(new_vector(C_LONG, 1000));
    CHECK_EQ(get_long(g_a, 0), ROUNDS * test_size);
    CHECK_EQ(get_long(g_a, 1), ROUNDS * test_size);
    CHECK(GA_Destroy_mutexes());
    GA_Destroy(g_a);
}
