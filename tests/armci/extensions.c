/* The calls that ARMCI-MPI adds to ARMCI, and the local copies. */
#include <sched.h>

#include "tests/armci/support.h"

TEST(a_split_is_that_of_mpi) {
    ARMCI_Group world, part, twin;
    ARMCI_Group_get_world(&world);
    for (int round = 0; round < 6; round++) {
        int color = (int)test_random_int(&test_own_rng, -1, 1), same;
        int key = (int)test_random_int(&test_own_rng, -1, 1);
        if (color < 0) color = MPI_UNDEFINED;
        MPI_Comm expected;
        MPI_Comm_split(MPI_COMM_WORLD, color, key, &expected);
        CHECK_EQ(ARMCIX_Group_split(&world, color, key, &part), 0);
        CHECK_EQ(part.comm == MPI_COMM_NULL, color == MPI_UNDEFINED);
        if (color == MPI_UNDEFINED) continue;
        CHECK_EQ(ARMCIX_Group_dup(&part, &twin), 0);
        ARMCI_Group_free(&part);
        MPI_Comm_compare(twin.comm, expected, &same);
        CHECK_EQ(same, MPI_CONGRUENT);
        ARMCI_Group_free(&twin);
        MPI_Comm_free(&expected);
    }
}

TEST(sets_of_mutexes_exclude_those_who_lock_and_those_who_try) {
    enum { TURNS = 30 };
    ARMCI_Group world, reversed;
    ARMCI_Group_get_world(&world);
    ARMCIX_Group_split(&world, 0, -test_rank, &reversed);
    armcix_mutex_hdl_t set = ARMCIX_Create_mutexes_hdl(test_rank ? 0 : 2, &reversed);
    armcix_mutex_hdl_t other = ARMCIX_Create_mutexes_hdl(1, &world);
    ARMCI_Group_free(&reversed);
    blocks b = blocks_new(sizeof(int));
    for (int turn = 0; turn < TURNS; turn++) {
        if (test_random_int(&test_own_rng, 0, 1))
            ARMCIX_Lock_hdl(set, 1, 0);
        else
            while (ARMCIX_Trylock_hdl(set, 1, 0)) sched_yield();
        int *count = INTS(b, last_rank());
        ARMCI_PutValueInt(ARMCI_GetValueInt(count, last_rank()) + 1, count, last_rank());
        ARMCIX_Unlock_hdl(set, 1, 0);
    }
    ARMCI_Barrier();
    CHECK_EQ(ARMCI_GetValueInt(INTS(b, last_rank()), last_rank()), TURNS * test_size);

    if (test_rank == 0) CHECK_EQ(ARMCIX_Trylock_hdl(set, 0, 0), 0);
    ARMCI_Barrier();
    if (test_rank) CHECK_EQ(ARMCIX_Trylock_hdl(set, 0, 0), 1);
    CHECK_EQ(ARMCIX_Trylock_hdl(other, 0, test_rank), 0);
    ARMCIX_Unlock_hdl(other, 0, test_rank);
    ARMCI_Barrier();
    if (test_rank == 0) ARMCIX_Unlock_hdl(set, 0, 0);

    EXPECT_FATAL(ARMCIX_Lock_hdl(set, 2, 0), "there is no mutex 2 on rank 0, which has 2");
    CHECK_EQ(ARMCIX_Destroy_mutexes_hdl(set), 0);
    EXPECT_FATAL(ARMCIX_Lock_hdl(set, 0, 0), "was destroyed");
    CHECK_EQ(ARMCIX_Destroy_mutexes_hdl(other), 0);
    blocks_free(&b);
}

TEST(strided_memory_is_packed_and_unpacked) {
    char cube[4][5][6], packed[3 * 2 * 4], back[4][5][6] = {0}, copy[sizeof packed];
    for (size_t i = 0; i < sizeof cube; i++) ((char *)cube)[i] = (char)(i + 1);
    int stride[] = {6, 30}, count[] = {4, 2, 3};
    armci_write_strided(cube, 2, stride, count, packed);
    ARMCI_Copy(packed, copy, sizeof packed);
    armci_read_strided(back, 2, stride, count, copy);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 5; j++)
            for (int k = 0; k < 6; k++) {
                bool inside = i < 3 && j < 2 && k < 4;
                if (inside) CHECK_EQ(packed[(i * 2 + j) * 4 + k], cube[i][j][k]);
                CHECK_EQ(back[i][j][k], inside ? cube[i][j][k] : 0);
            }
    EXPECT_FATAL(ARMCI_Copy(packed, copy, -1), "the size");
    EXPECT_FATAL(armci_read_strided(back, ARMCI_MAX_STRIDE_LEVEL + 1, stride, count, copy),
                 "stride levels");
}

TEST(direct_access_follows_a_nonblocking_accumulate) {
    blocks b = blocks_new(sizeof(int));
    int three = 3, amount = test_rank + 1;
    armci_hdl_t handle;
    ARMCI_NbAcc(ARMCI_ACC_INT, &three, &amount, b.own, sizeof amount, test_rank, &handle);
    ARMCI_Access_begin(b.own);
    CHECK_EQ((*(int *)b.own)++, 3 * amount);
    ARMCI_Access_end(b.own);
    ARMCI_Barrier();
    ARMCI_NbAcc(ARMCI_ACC_INT, &three, &three, b.at[0], sizeof three, 0, &handle);
    ARMCI_Wait(&handle);
    ARMCI_Barrier();
    CHECK_EQ(ARMCI_GetValueInt(b.at[0], 0), 4 + 9 * test_size);
    blocks_free(&b);
}

TEST(a_selection_without_a_scope_is_over_all_ranks) {
    int record[] = {-test_rank, test_rank};
    armci_msg_sel(record, sizeof record, "min", ARMCI_INT, 1);
    CHECK_EQ(record[1], last_rank());
    EXPECT_FATAL(armci_die("no luck", 3), "no luck (code 3)");
}
