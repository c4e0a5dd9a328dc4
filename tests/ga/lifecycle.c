/* Stopping the library and starting it in other ways. Each case leaves it as it found it. */
#include "tests/ga/helpers.h"

static void restart(void) {
    GA_Terminate();
    GA_Initialize();
}

static void count_the_ranks(int expected) {
    CHECK_EQ(GA_Nnodes(), expected);
    int g_a = new_vector(C_LONG, 7);
    add_long(g_a, 6, 1);
    GA_Sync();
    CHECK_EQ(get_long(g_a, 6), expected);
}

TEST(library_starts_afresh_after_a_stop) {
    for (volatile int life = 0; life < 3; life++) {
        int g_left = new_vector(C_LONG, 100);
        CHECK(GA_Create_mutexes(2));
        GA_Pgroup_set_default(GA_Pgroup_self());
        add_long(g_left, 99, 1);
        GA_Mask_sync(0, 0);
        GA_Terminate();

        int finalized = 1;
        MPI_Finalized(&finalized);
        CHECK(!finalized && !GA_Initialized());
        EXPECT_ERROR(GA_Sync(), "GA_Initialize");
        CHECK(GA_Nodeid() == test_rank && GA_Nnodes() == test_size);
        EXPECT_ERROR(NGA_Create(C_INT, 1, INTS(3), "early", NULL), "GA_Initialize");
        EXPECT_ERROR(GA_Zero(g_left), "");
        EXPECT_FATAL(GA_Error("before the start", 3), "before the start");

        GA_Initialize();
        CHECK(GA_Initialized() && !GA_Valid_handle(g_left));
        CHECK_EQ(GA_Inquire_memory(), 0);
        count_the_ranks(test_size);
    }
    restart();
}

/* The handles are taken in another order on each rank, and allocated in the same. */
TEST(stop_frees_arrays_on_overlapping_groups) {
    int parity = GA_Pgroup_split_irreg(GA_Pgroup_get_world(), test_rank % 2);
    int half = GA_Pgroup_split_irreg(GA_Pgroup_get_world(), test_rank / 2);
    int groups[] = {parity, half, GA_Pgroup_get_world(), GA_Pgroup_get_mirror()};
    int handles[4];
    for (int i = 0; i < 4; i++) handles[(i + test_rank) % 4] = describe_matrix(C_LONG, 20, 30);
    for (int i = 0; i < 4; i++) {
        GA_Set_pgroup(handles[i], groups[i]);
        CHECK(GA_Allocate(handles[i]));
    }
    CHECK(GA_Overlay(describe_matrix(C_LONG, 5, 6), handles[2]));
    CHECK(GA_Getmem(C_LONG, 100, half) != NULL);
    describe_matrix(C_LONG, 1, 1);
    restart();
    CHECK_EQ(GA_Inquire_memory(), 0);
}

/* The odd and the even ranks each run a library of their own, in reverse order of rank. */
TEST(library_runs_on_a_part_of_the_ranks) {
    GA_Terminate();
    MPI_Comm part;
    int rank = 0;
    int size = 0;
    MPI_Comm_split(MPI_COMM_WORLD, test_rank % 2, -test_rank, &part);
    MPI_Comm_rank(part, &rank);
    MPI_Comm_size(part, &size);
    CHECK(GA_Initialize_comm(part));
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(part, GA_MPI_Comm(), &relation);
    CHECK_EQ(relation, MPI_CONGRUENT);
    MPI_Comm_free(&part);

    CHECK_EQ(GA_Nodeid(), rank);
    count_the_ranks(size);
    restart();
}

TEST(memory_limit_refuses_an_array_on_all_ranks) {
    enum { LIMIT = 100000, EACH = 10000 };
    GA_Terminate();
    GA_Initialize_ltd(LIMIT);
    CHECK(GA_Memory_limited());
    CHECK_EQ(GA_Memory_avail(), LIMIT);
    int g_a = new_vector(C_DBL, EACH * test_size);
    CHECK_EQ(GA_Memory_avail(), LIMIT - EACH * sizeof(double));
    EXPECT_REFUSAL(NGA_Create(C_DBL, 1, INTS(EACH * test_size), "second", NULL), "second", "limit");
    EXPECT_REFUSAL(GA_Duplicate(g_a, "twin"), "limit");

    /* Only the last rank is short of memory. */
    GA_Set_memory_limit(test_rank == last_rank() ? LIMIT : 10 * LIMIT);
    int g_b = describe_matrix(C_DBL, 100 * test_size, 100);
    EXPECT_REFUSAL(GA_Allocate(g_b), "matrix", "limit");
    GA_Destroy(g_a);
    CHECK(GA_Allocate(g_b));

    restart();
    CHECK(!GA_Memory_limited());
}
