/* Starting and stopping: promise 7. */
#include "tests/armci/support.h"

/* Uses one of everything on `size` ranks, and leaves it all for the stop to clear up. */
static void work_and_leave(int size) {
    int me = armci_msg_me(), next = (me + 1) % size, waited, ranks[MOST_RANKS];
    long *addresses[MOST_RANKS], *of_group[MOST_RANKS];
    CHECK_EQ(armci_msg_nproc(), size);
    for (int rank = 0; rank < size; rank++) ranks[rank] = rank;
    ARMCI_Group group;
    ARMCI_Group_create(size, ranks, &group);
    ARMCI_Group_set_default(&group);
    armci_msg_group_gop_scope(SCOPE_MASTERS, &next, 0, "+", ARMCI_INT, &group);
    CHECK_EQ(ARMCI_Malloc((void **)addresses, sizeof(long)), 0);
    CHECK_EQ(ARMCI_Malloc_group((void **)of_group, sizeof(long), &group), 0);
    CHECK_EQ(ARMCI_Create_mutexes(1), 0);

    add_to(addresses[next], 1, next);
    CHECK_EQ(armci_notify(next), 1);
    CHECK_EQ(armci_notify_wait((me + size - 1) % size, &waited), 1);
    CHECK_EQ(*addresses[me], 1);
    ARMCI_Barrier();
    armci_notify(next);
    armci_msg_snd(0, &me, sizeof me, me);
    ARMCI_NbPutValueLong(1, of_group[next], next, NULL);
}

static void check_stopped(void) {
    unsigned long long unused;
    CHECK(!ARMCI_Initialized());
    for (double end = armci_timer() + 10; count_agents(&unused);) CHECK(armci_timer() < end);
}

TEST(calls_before_the_start_are_refused) {
    const char *cause = "ARMCI isn't running: call ARMCI_Init first";
    long cell = 0;
    void *addresses[MOST_RANKS];
    ARMCI_Group group;
    EXPECT_FATAL(ARMCI_Malloc(addresses, 8), cause);
    EXPECT_FATAL(ARMCI_Put(&cell, &cell, sizeof cell, 0), cause);
    EXPECT_FATAL(fetch_add(&cell, 1, 0), cause);
    EXPECT_FATAL(add_to(&cell, 1, 0), cause);
    EXPECT_FATAL(ARMCI_WaitAll(), cause);
    EXPECT_FATAL(ARMCI_AllFence(), cause);
    EXPECT_FATAL(ARMCI_Barrier(), cause);
    EXPECT_FATAL(ARMCI_Lock(0, 0), cause);
    EXPECT_FATAL(ARMCI_Group_get_world(&group), cause);
    EXPECT_FATAL(armci_msg_lgop(&cell, 1, "+"), cause);
    EXPECT_FATAL(armci_domain_count(ARMCI_DOMAIN_SMP), cause);

    armci_msg_init(NULL, NULL);
    armci_msg_barrier();
    CHECK_EQ(armci_msg_me(), test_rank);
    CHECK_EQ(armci_msg_nproc(), test_size);
    armci_msg_finalize(); /* leaves MPI to the harness, which started it */
    CHECK_EQ(ARMCI_Finalize(), 0);
}

TEST(promise_7_the_library_starts_again) {
    ARMCI_Group earlier;
    for (volatile int run = 0; run < 3; run++) {
        CHECK_EQ(ARMCI_Init(), 0);
        if (run) EXPECT_FATAL(ARMCI_GroupFence(&earlier), "the group was freed");
        ARMCI_Group_create(1, &test_rank, &earlier);
        CHECK_EQ(ARMCI_Init_args(NULL, NULL), 0);
        CHECK_EQ(ARMCI_Finalize(), 0);
        CHECK(ARMCI_Initialized());
        work_and_leave(test_size);
        CHECK_EQ(ARMCI_Finalize(), 0);
        check_stopped();
    }
}

TEST(promise_7_the_library_runs_on_a_duplicate_of_any_communicator) {
    MPI_Comm comm;
    bool left_out = test_size > 1 && test_rank == 1;
    MPI_Comm_split(MPI_COMM_WORLD, left_out ? MPI_UNDEFINED : 0, -test_rank, &comm);
    CHECK_EQ(ARMCI_Init_mpi_comm(comm), !left_out);
    if (left_out) return;
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Comm_free(&comm);
    CHECK_EQ(armci_msg_me(), rank);
    if (size > 1)
        EXPECT_FATAL(ARMCI_Init_mpi_comm(MPI_COMM_SELF), "already running on other ranks");
    work_and_leave(size);
    ARMCI_Finalize();
    check_stopped();
}

static void check_stopped_at_exit(void) {
    unsigned long long unused;
    if (ARMCI_Initialized() || count_agents(&unused)) _Exit(EXIT_FAILURE);
}

/* The last case, since it leaves the library running. */
TEST(a_start_checks_the_thread_level_and_a_stop_frees_sets_of_mutexes) {
    int level;
    MPI_Query_thread(&level);
    EXPECT_FATAL(ARMCI_Init_thread(level + 1), "is asked for, but MPI was started with");
    CHECK_EQ(ARMCI_Init_thread_comm(level, MPI_COMM_SELF), 0);
    work_and_leave(1);
    ARMCI_Finalize();
    CHECK_EQ(ARMCI_Init_thread(level), 0);
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    CHECK(ARMCIX_Create_mutexes_hdl(1, &world));
    work_and_leave(test_size);
    ARMCI_Finalize();
    check_stopped();
}

TEST(promise_7_mpi_finalize_stops_the_library) {
    ARMCI_Init();
    work_and_leave(test_size);
    CHECK_EQ(atexit(check_stopped_at_exit), 0);
}
