/* Allocation, and the addresses that it hands out. */
#include <limits.h>

#include "tests/armci/support.h"

TEST(promise_8_ranks_may_own_nothing) {
    for (int owner = -1; owner < test_size; owner++) {
        blocks b = blocks_new(test_rank == owner ? sizeof(long) : 0);
        for (int rank = 0; rank < test_size; rank++) {
            CHECK_EQ(b.at[rank] != NULL, rank == owner);
            CHECK_EQ(ARMCI_Put(NULL, b.at[rank], 0, rank), 0);
        }
        if (owner >= 0) add_to(LONGS(b, owner), 1, owner);
        ARMCI_Barrier();
        if (b.own) CHECK_EQ(*(long *)b.own, test_size);
        blocks_free(&b);
    }
}

/* Allocations of random sizes come and go in random order, and each keeps what was put in it. */
TEST(promise_9_allocations_have_no_limit) {
    enum { SLOTS = 80 };
    static blocks live[SLOTS];
    int sizes[SLOTS] = {0}, proc = rank_after(1);
    for (int step = 0; step < 2 * SLOTS; step++) {
        int slot = (int)test_random_int(&test_shared_rng, 0, SLOTS - 1);
        if (sizes[slot]) blocks_free(&live[slot]);
        sizes[slot] = 2 << test_random_int(&test_shared_rng, 0, 12);
        live[slot] = blocks_new((sizes[slot] + test_rank) * (long)sizeof(int));
        ARMCI_PutValueInt(slot, INTS(live[slot], proc), proc);
        ARMCI_PutValueInt(-slot, INTS(live[slot], proc) + sizes[slot] + proc - 1, proc);
    }
    ARMCI_Barrier();
    for (int slot = 0; slot < SLOTS; slot++) {
        if (!sizes[slot]) continue;
        CHECK_EQ(INTS(live[slot], test_rank)[0], slot);
        CHECK_EQ(INTS(live[slot], test_rank)[sizes[slot] + test_rank - 1], -slot);
        blocks_free(&live[slot]);
    }
}

TEST(promise_10_new_memory_holds_zeros) {
    for (long bytes = 1; bytes < 8 * MIB; bytes = 7 * bytes + 3) {
        for (int use = 0; use < 2; use++) {
            blocks b = blocks_new(bytes + test_rank);
            CHECK_EQ((uintptr_t)b.own % 64, 0);
            CHECK(!b.own[0] && !memcmp(b.own, b.own + 1, bytes + test_rank - 1));
            memset(b.own, 0xff, bytes + test_rank);
            blocks_free(&b);
        }
    }
}

TEST(promise_10_empty_transfers_move_nothing) {
    blocks b = blocks_new(KIB);
    int proc = rank_after(2), stride[] = {64, 256};
    long ones[4] = {1, 1, 1, 1};
    armci_hdl_t handle;
    ARMCI_PutS(ones, stride, b.at[proc], stride, (int[]){8, 0, 3}, 2, proc);
    ARMCI_AccS(ARMCI_ACC_LNG, ones, ones, stride, b.at[proc], stride, (int[]){0, 2, 3}, 2, proc);
    ARMCI_NbGet(b.at[proc] + KIB, ones, 0, proc, &handle);
    ARMCI_GetV(&(armci_giov_t){NULL, NULL, 8, 0}, 1, proc);
    ARMCI_PutV(NULL, 0, proc);
    ARMCI_Wait(&handle);
    ARMCI_Barrier();
    CHECK(!b.own[0] && !memcmp(b.own, b.own + 1, KIB - 1));
    CHECK_EQ(ones[0], 1);
    blocks_free(&b);
}

TEST(promise_11_lack_of_memory_fails_on_all_ranks) {
    void *addresses[MOST_RANKS], *local;
    int status;
    for (long bytes = 1L << 44; bytes; bytes = bytes < LONG_MAX ? LONG_MAX : 0) {
        CAPTURE(stderr, status = ARMCI_Malloc(addresses, test_rank == last_rank() ? bytes : 8));
        CHECK(status != 0);
        CHECK_CONTAINS(test_captured(), "ARMCI_Malloc: ");
        CHECK_CONTAINS(test_captured(), "memory");
    }
    CAPTURE(stderr, local = ARMCI_Malloc_local(LONG_MAX / 2));
    CHECK(!local);
    CHECK_CONTAINS(test_captured(), "ARMCI_Malloc_local: out of memory");
    blocks b = blocks_new(KIB);
    blocks_free(&b);
}

/* Memory that has no name in any file system goes with the last process that maps it. */
TEST(promise_12_shared_memory_has_no_name) {
    blocks b = blocks_new(MIB);
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    bool found = false;
    for (char line[PATH_MAX + 128], *end; fgets(line, sizeof line, maps);) {
        uintptr_t start = strtoull(line, &end, 16);
        if ((uintptr_t)b.own < start || (uintptr_t)b.own >= strtoull(end + 1, NULL, 16)) continue;
        CHECK_MSG(!strchr(line, '/') || strstr(line, "(deleted)"), "it is mapped from %s", line);
        found = true;
    }
    fclose(maps);
    CHECK(found);
    blocks_free(&b);
}

TEST(neighbours_blocks_can_be_used_directly) {
    blocks b = blocks_new(test_size * (long)sizeof(int));
    for (int rank = 0; rank < test_size; rank++)
        if (ARMCI_Same_node(rank)) INTS(b, rank)[test_rank] = 1 + test_rank;
    ARMCI_Barrier();
    for (int rank = 0; rank < test_size; rank++)
        CHECK_EQ(INTS(b, test_rank)[rank], ARMCI_Same_node(rank) ? 1 + rank : 0);
    blocks_free(&b);
}

TEST(addresses_can_be_passed_between_ranks) {
    blocks b = blocks_new(KIB);
    void *exchanged[MOST_RANKS], *mailed[MOST_RANKS];
    exchanged[test_rank] = b.own + 8 * test_rank;
    MPI_Allgather(&exchanged[test_rank], sizeof(void *), MPI_BYTE, mailed, sizeof(void *), MPI_BYTE,
                  MPI_COMM_WORLD);
    armci_exchange_address(exchanged, test_size);
    for (int rank = 0; rank < test_size; rank++) {
        CHECK(exchanged[rank] == b.at[rank] + 8 * rank);
        add_to(mailed[rank], 1, rank);
    }
    ARMCI_Barrier();
    for (int rank = 0; rank < test_size; rank++)
        CHECK_EQ(ARMCI_GetValueLong(mailed[rank], rank), test_size);
    blocks_free(&b);
}

/* A rank lists the blocks of a rank on another node only when it first addresses them. */
TEST(any_subset_of_blocks_may_be_used_between_allocations) {
    enum { SLOTS = 12, STEPS = 100 };
    static blocks live[SLOTS];
    long stamps[SLOTS] = {0};
    for (int step = 1; step <= STEPS; step++) {
        int slot = (int)test_random_int(&test_shared_rng, 0, SLOTS - 1);
        long longs = 1 << test_random_int(&test_shared_rng, 0, 17);
        if (stamps[slot]) blocks_free(&live[slot]);
        live[slot] = blocks_new((longs + step % 2 * test_rank) * (long)sizeof(long));
        stamps[slot] = (long)step * MOST_RANKS;
        *(long *)live[slot].own = stamps[slot] + test_rank;
        ARMCI_Barrier();
        for (int reads = (int)test_random_int(&test_own_rng, -2, 3); reads > 0; reads--) {
            int from = (int)test_random_int(&test_own_rng, 0, SLOTS - 1);
            int proc = (int)test_random_int(&test_own_rng, 0, test_size - 1);
            if (stamps[from])
                CHECK_EQ(ARMCI_GetValueLong(live[from].at[proc], proc), stamps[from] + proc);
        }
    }
    for (int slot = 0; slot < SLOTS; slot++)
        if (stamps[slot]) blocks_free(&live[slot]);
}

TEST(the_callers_own_memory_needs_no_allocation) {
    long from[6] = {1, 2, 3, 4, 5, 6}, to[6] = {0}, two = 2, swapped = 9;
    ARMCI_PutS(from, (int[]){8}, to, (int[]){16}, (int[]){8, 3}, 1, test_rank);
    ARMCI_AccS(ARMCI_ACC_LNG, &two, from, (int[]){16}, to, (int[]){16}, (int[]){16, 3}, 1,
               test_rank);
    ARMCI_AccV(ARMCI_ACC_LNG, &two, &(armci_giov_t){(void *[]){from}, (void *[]){to + 5}, 8, 1}, 1,
               test_rank);
    CHECK_EQ(fetch_add(to + 1, 10, test_rank), 4);
    ARMCI_Rmw(ARMCI_SWAP_LONG, &swapped, to, 0, test_rank);
    CHECK_EQ(swapped, 3);
    ARMCI_Get(to, from, sizeof to, test_rank);
    CHECK(!memcmp(from, (long[]){9, 14, 8, 8, 13, 14}, sizeof from));
}

TEST(a_vector_may_reach_into_several_allocations) {
    blocks a = blocks_new(KIB), b = blocks_new(8 * MIB);
    int proc = rank_after(2), out[4] = {1, 2, 3, 4}, in[4] = {0};
    void *remote[] = {a.at[proc], b.at[proc] + MIB, b.at[proc], a.at[proc] + 4};
    ARMCI_PutV(&(armci_giov_t){(void *[]){out, out + 1, out + 2, out + 3}, remote, 4, 4}, 1, proc);
    ARMCI_GetV(&(armci_giov_t){remote, (void *[]){in + 3, in + 2, in + 1, in}, 4, 4}, 1, proc);
    CHECK(!memcmp(in, (int[]){4, 3, 2, 1}, sizeof in));
    blocks_free(&a);
    blocks_free(&b);
}

TEST(local_and_device_memory) {
    CHECK(!ARMCI_Malloc_local(0));
    CHECK_EQ(ARMCI_Free_local(NULL), 0);
    long *local = ARMCI_Malloc_local(sizeof *local);
    CHECK(local && (uintptr_t)local % 64 == 0);
    *local = test_rank;

    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    ARMCI_Set_shm_limit(1);
    void *first[MOST_RANKS], *second[MOST_RANKS];
    CHECK_EQ(ARMCI_Malloc_memdev(first, KIB, "dram"), 0);
    CHECK_EQ(ARMCI_Malloc_group_memdev(second, KIB, &world, NULL), 0);
    int proc = rank_after(1);
    ARMCI_Put(local, first[proc], sizeof *local, proc);
    ARMCI_Put(local, second[proc], sizeof *local, proc);
    ARMCI_Barrier();
    CHECK_EQ(*(long *)first[test_rank] + *(long *)second[test_rank], 2 * rank_before(1));
    CHECK_EQ(ARMCI_Free_memdev(first[test_rank]), 0);
    CHECK_EQ(ARMCI_Free(second[test_rank]), 0);
    CHECK_EQ(ARMCI_Free_local(local), 0);
}
