/* The promises about transfers, order and mutexes, each under its number in docs/promises.md. */
#include <unistd.h>

#include "tests/armci/support.h"

static void fill(long *values, long count, long value) {
    for (long i = 0; i < count; i++) values[i] = value;
}

static void check_all(const long *values, long count, long value) {
    for (long i = 0; i < count; i++) CHECK_EQ(values[i], value);
}

TEST(promise_1_buffers_are_free_on_return) {
    enum { MOST = MIB / sizeof(long) };
    blocks b = blocks_new(MIB);
    long *buffer = zeros(MIB);
    int proc = rank_after(2);
    for (int count = 1; count <= MOST; count *= 8) {
        int bytes = count * (int)sizeof(long);
        fill(buffer, count, count);
        ARMCI_Put(buffer, b.at[proc], bytes, proc);
        fill(buffer, count, 5);
        ARMCI_Acc(ARMCI_ACC_LNG, &(long){1}, buffer, b.at[proc], bytes, proc);
        fill(buffer, count, -1);
        ARMCI_Get(b.at[proc], buffer, bytes, proc);
        check_all(buffer, count, count + 5);
    }
    free(buffer);
    blocks_free(&b);
}

TEST(promise_1_a_wait_completes_gets_that_a_put_followed) {
    blocks b = blocks_new(KIB);
    fill((long *)b.own, 16, 7);
    ARMCI_Barrier();
    int proc = rank_after(2);
    for (int round = 0; round < 20; round++) {
        long fetched[8] = {0}, stored = round;
        armci_hdl_t handle;
        ARMCI_NbGetS(b.at[proc], (int[]){16}, fetched, (int[]){8}, (int[]){8, 8}, 1, proc, &handle);
        ARMCI_NbPut(&stored, LONGS(b, proc) + 16, sizeof stored, proc, &handle);
        ARMCI_Wait(&handle);
        check_all(fetched, 8, 7);
    }
    blocks_free(&b);
}

TEST(promise_1_every_fence_completes_gets) {
    enum { COUNT = 40000, BYTES = COUNT * sizeof(long) };
    blocks b = blocks_new(2 * BYTES);
    long *fetched = zeros(BYTES);
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    fill((long *)b.own, 2 * COUNT, 7);
    ARMCI_Barrier();
    for (int round = 0, proc = rank_after(2); round < 6; round++) {
        int row = BYTES / 8, gap = round % 2 ? row : 0;
        fill(fetched, COUNT, 0);
        ARMCI_NbGetS(b.at[proc], (int[]){row + gap}, fetched, &row, (int[]){row, 8}, 1, proc, NULL);
        if (round % 3 == 0) ARMCI_Fence(proc);
        if (round % 3 == 1) ARMCI_AllFence();
        if (round % 3 == 2) ARMCI_GroupFence(&world);
        CHECK_EQ(fetched[COUNT - 1], 7);
        check_all(fetched, COUNT, 7);
    }
    free(fetched);
    blocks_free(&b);
}

TEST(promise_2_operations_on_one_element_keep_order) {
    blocks b = blocks_new(test_size * (long)sizeof(long));
    for (int round = 0; round < 60; round++) {
        int proc = rank_after(round);
        long *cell = LONGS(b, proc) + test_rank, swapped = 1000;
        ARMCI_PutValueLong(-1, cell, proc);
        ARMCI_PutValueLong(round, cell, proc);
        add_to(cell, 10, proc);
        CHECK_EQ(fetch_add(cell, 100, proc), round + 10);
        ARMCI_Rmw(ARMCI_SWAP_LONG, &swapped, cell, 0, proc);
        CHECK_EQ(swapped, round + 110);
        add_to(cell, 1, proc);
        CHECK_EQ(ARMCI_GetValueLong(cell, proc), 1001);
    }
    blocks_free(&b);
}

/* The signal goes another way than the data where it can: small after large, atomic after plain,
 * and into another allocation. */
TEST(promise_2_operations_to_one_target_keep_order) {
    enum { COUNT = 40000, BYTES = COUNT * sizeof(long) };
    blocks data = blocks_new(BYTES), signal = blocks_new(8 * MIB);
    long *buffer = zeros(BYTES);
    int to = rank_after(2), from = rank_before(2);
    int *arrived = INTS(signal, to), *consumed = INTS(signal, from) + 1, old;
    for (int round = 1; round <= 12; round++) {
        fill(buffer, COUNT, round % 2 ? round : 1);
        if (round % 2) ARMCI_Put(buffer, data.at[to], BYTES, to);
        if (round % 2 == 0) ARMCI_Acc(ARMCI_ACC_LNG, &(long){1}, buffer, data.at[to], BYTES, to);
        if (round % 3) ARMCI_PutValueInt(round, arrived, to);
        if (round % 3 == 0) ARMCI_Rmw(ARMCI_FETCH_AND_ADD, &old, arrived, 1, to);
        ARMCI_Fence(to);

        await_int((int *)signal.own, round, test_rank);
        check_all((long *)data.own, COUNT, round);
        ARMCI_Put_flag(NULL, NULL, 0, consumed, round, from);
        await_int((int *)signal.own + 1, round, test_rank);
    }
    free(buffer);
    blocks_free(&data);
    blocks_free(&signal);
}

/* The signal is the last piece of a vector, and lies apart from what the accumulate wrote. */
TEST(promise_2_every_piece_of_a_vector_follows_earlier_operations) {
    enum { ROUNDS = 20, PIECES = 2, APART = 4096 };
    if (test_size < 2) SKIP("needs two ranks");
    blocks b = blocks_new((PIECES + 1) * APART);
    char *there = b.at[last_rank()], *piece = zeros(APART);
    for (int round = 1; round <= ROUNDS; round++) {
        int bytes = round % 2 ? (int)sizeof(int) : APART; /* packed into a list, or not */
        void *from[] = {piece, piece}, *to[] = {there + APART, there + 2 * APART};
        armci_giov_t sets[PIECES];
        for (int i = 0; i < PIECES; i++)
            sets[i] = (armci_giov_t){.src_ptr_array = from + i,
                                     .dst_ptr_array = to + i,
                                     .ptr_array_len = 1,
                                     .bytes = bytes};
        *(int *)piece = round;
        if (test_rank == 0) {
            add_to((long *)there, 1, last_rank());
            ARMCI_PutV(sets, PIECES, last_rank());
            usleep(500); /* so that no fence hurries the accumulate */
            ARMCI_Fence(last_rank());
        }
        if (test_rank == last_rank()) {
            await_int(to[1], round, test_rank);
            CHECK_EQ(ARMCI_GetValueLong(there, test_rank), round);
        }
        ARMCI_Barrier();
    }
    free(piece);
    blocks_free(&b);
}

/* Each of two ranks sets its own cell, then reads the other's. In order, one of them sees a 1. */
TEST(promise_2_a_get_follows_a_put_to_another_address) {
    if (test_size < 2) SKIP("needs two ranks");
    enum { ROUNDS = 100, APART = 32 };
    blocks b = blocks_new(ROUNDS * APART * (long)sizeof(int));
    int seen[ROUNDS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        int *cells = INTS(b, 0) + round * APART, side = test_rank ? APART / 2 : 0;
        ARMCI_Barrier();
        if (test_rank != 0 && test_rank != 1 + round % last_rank()) continue;
        ARMCI_PutValueInt(1, cells + side, 0);
        seen[round] = ARMCI_GetValueInt(cells + APART / 2 - side, 0);
    }
    armci_msg_igop(seen, ROUNDS, "+");
    for (int round = 0; round < ROUNDS; round++) CHECK(seen[round] > 0);
    blocks_free(&b);
}

TEST(promise_3_accumulates_and_increments_are_atomic) {
    enum { ROUNDS = 200, CELLS = 100, TICKET = 50, BIG = 1 << 20 };
    blocks b = blocks_new(CELLS * sizeof(long));
    long ones[CELLS], *cells = LONGS(b, 0);
    int *drawn = zeros(sizeof(int) * ROUNDS * test_size);
    fill(ones, CELLS, 1);
    for (int round = 0; round < ROUNDS; round++) {
        ARMCI_Acc(ARMCI_ACC_LNG, &(long){BIG}, ones, cells, sizeof ones, 0);
        drawn[fetch_add(cells + TICKET, 1, 0) % BIG]++;
    }
    armci_msg_igop(drawn, ROUNDS * test_size, "+");
    for (int i = 0; i < ROUNDS * test_size; i++) CHECK_EQ(drawn[i], 1);
    ARMCI_Barrier();
    ARMCI_Get(cells, ones, sizeof ones, 0);
    for (int i = 0; i < CELLS; i++)
        CHECK_EQ(ones[i], (BIG + (i == TICKET)) * (long)ROUNDS * test_size);
    free(drawn);
    blocks_free(&b);
}

TEST(promise_3_swaps_lose_no_value) {
    blocks b = blocks_new(sizeof(int));
    int held = 1 << test_rank;
    for (int round = 0; round < 100; round++) ARMCI_Rmw(ARMCI_SWAP, &held, b.at[0], 0, 0);
    ARMCI_Barrier();
    int sum = held + *(int *)b.own;
    armci_msg_igop(&sum, 1, "+");
    CHECK_EQ(sum, (1 << test_size) - 1);
    blocks_free(&b);
}

/* The writer tells a third rank by MPI, which knows nothing of the library's order. */
TEST(promise_4_a_fence_makes_writes_visible_to_all) {
    enum { COUNT = 20000, BYTES = COUNT * sizeof(long) };
    blocks b = blocks_new(BYTES);
    long *buffer = zeros(BYTES);
    ARMCI_Group world;
    ARMCI_Group_get_world(&world);
    for (int round = 1; round <= 12; round++) {
        int owner = rank_after(2), count = round % 2 ? COUNT : 1;
        fill(buffer, count, round);
        ARMCI_NbPut(buffer, b.at[owner], count * (int)sizeof(long), owner, NULL);
        if (round % 3 == 0) ARMCI_Fence(owner);
        if (round % 3 == 1) ARMCI_AllFence();
        if (round % 3 == 2) ARMCI_GroupFence(&world);
        MPI_Sendrecv_replace(&owner, 1, MPI_INT, rank_after(1), 0, rank_before(1), 0,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        fill(buffer, count, 0);
        ARMCI_Get(b.at[owner], buffer, count * (int)sizeof(long), owner);
        check_all(buffer, count, round);
        test_barrier();
    }
    free(buffer);
    blocks_free(&b);
}

TEST(promise_4_a_barrier_orders_loads_and_stores) {
    blocks b = blocks_new(2 * sizeof(long));
    long *own = (long *)b.own;
    for (int round = 1; round <= 30; round++) {
        int proc = rank_after(round);
        own[0] = round;
        ARMCI_NbPutValueLong(round, LONGS(b, proc) + 1, proc, NULL);
        round % 2 ? ARMCI_Barrier() : armci_msg_barrier();
        CHECK_EQ(own[1], round);
        CHECK_EQ(ARMCI_GetValueLong(b.at[proc], proc), round);
        ARMCI_Barrier();
    }
    blocks_free(&b);
}

/* The counter is on another rank than its mutex, so unlocking has to be a fence. */
TEST(promise_4_unlocking_is_a_fence) {
    enum { ROUNDS = 40 };
    blocks b = blocks_new(sizeof(long));
    CHECK_EQ(ARMCI_Create_mutexes(test_rank == 0), 0);
    long *counter = LONGS(b, last_rank());
    for (int round = 0; round < ROUNDS; round++) {
        ARMCI_Lock(0, 0);
        ARMCI_PutValueLong(ARMCI_GetValueLong(counter, last_rank()) + 1, counter, last_rank());
        ARMCI_Unlock(0, 0);
    }
    ARMCI_Barrier();
    CHECK_EQ(ARMCI_GetValueLong(counter, last_rank()), ROUNDS * test_size);
    CHECK_EQ(ARMCI_Destroy_mutexes(), 0);
    blocks_free(&b);
}

TEST(promise_5_mutexes_are_distinct) {
    ARMCI_Create_mutexes(test_size + test_rank);
    for (int host = 0; host < test_size; host++) ARMCI_Lock(test_rank + host, host);
    ARMCI_Barrier(); /* reached only if everybody holds theirs at once */
    for (int host = 0; host < test_size; host++) ARMCI_Unlock(test_rank + host, host);
    ARMCI_Destroy_mutexes();
}

static void idle_in_mpi(double seconds) {
    int found;
    for (double end = armci_timer() + seconds; armci_timer() < end; usleep(100))
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/* Rank 0 holds the mutex while the others queue up from the last down, then queues again itself. */
static bool served_in_order(double gap) {
    blocks b = blocks_new(sizeof(long));
    if (test_rank == 0) ARMCI_Lock(0, 0);
    ARMCI_Barrier();
    idle_in_mpi(gap * (last_rank() - test_rank));
    if (test_rank == 0) ARMCI_Unlock(0, 0);
    ARMCI_Lock(0, 0);
    int in_order = fetch_add(LONGS(b, 0), 1, 0) == last_rank() - test_rank;
    ARMCI_Unlock(0, 0);
    armci_msg_igop(&in_order, 1, "&&");
    blocks_free(&b);
    return in_order;
}

/* A busy machine can reorder the arrivals, so the gaps between them grow until it doesn't. */
TEST(promise_5_mutexes_are_first_come_first_served) {
    ARMCI_Create_mutexes(1);
    for (int round = 0, doublings = 0; round < 3; round++)
        while (!served_in_order(0.004 * (1 << doublings))) CHECK(++doublings < 8);
    ARMCI_Destroy_mutexes();
}

TEST(promise_7_transfers_finish_while_the_target_is_in_mpi) {
    if (test_size < 2) SKIP("needs two ranks");
    blocks b = blocks_new(MIB);
    long *buffer = zeros(MIB), total = 0;
    if (test_rank == last_rank()) {
        fill(buffer, MIB / sizeof(long), 3);
        ARMCI_Put(buffer, b.at[0], MIB, 0);
        ARMCI_Acc(ARMCI_ACC_LNG, &(long){2}, buffer, b.at[0], MIB, 0);
        total = fetch_add(LONGS(b, 0), 1, 0) + ARMCI_GetValueLong(b.at[0], 0);
        ARMCI_AllFence();
        MPI_Send(&total, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD);
    } else if (test_rank == 0) {
        MPI_Recv(&total, 1, MPI_LONG, last_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQ(total, 9 + 10);
    }
    free(buffer);
    blocks_free(&b);
}

TEST(promise_7_the_library_keeps_off_the_programs_communicators) {
    ARMCI_Group world, child;
    ARMCI_Group_get_world(&world);
    MPI_Comm comms[2] = {MPI_COMM_WORLD, world.comm};
    MPI_Request traps[2];
    int caught[2], done, number = 1;
    for (int i = 0; i < 2; i++)
        MPI_Irecv(&caught[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], &traps[i]);

    blocks b = blocks_new(KIB);
    add_to(LONGS(b, rank_after(2)), 1, rank_after(2));
    ARMCI_Group_create(test_size > 1 ? 2 : 1, (int[]){0, last_rank()}, &child);
    ARMCI_Group_free(&child);
    armci_msg_snd(0, &number, sizeof number, rank_after(1));
    armci_msg_rcvany(0, &number, sizeof number, NULL);
    armci_notify(rank_after(1));
    armci_notify_wait(rank_before(1), NULL);
    armci_msg_igop(&number, 1, "+");
    blocks_free(&b);

    for (int i = 0; i < 2; i++) {
        MPI_Test(&traps[i], &done, MPI_STATUS_IGNORE);
        CHECK(!done);
        MPI_Cancel(&traps[i]);
        MPI_Wait(&traps[i], MPI_STATUS_IGNORE);
    }
}

TEST(promise_9_requests_have_no_limit) {
    enum { COUNT = 3000 };
    blocks b = blocks_new(COUNT * sizeof(long));
    armci_hdl_t *handles = zeros(COUNT * sizeof *handles);
    long *values = zeros(COUNT * sizeof *values);
    int proc = rank_after(2);
    for (int i = 0; i < COUNT; i++) ARMCI_NbPutValueLong(i, LONGS(b, proc) + i, proc, &handles[i]);
    ARMCI_Wait(&handles[COUNT - 1]);
    for (int i = 0; i < COUNT; i++)
        ARMCI_NbGet(LONGS(b, proc) + i, &values[i], sizeof(long), proc, &handles[i]);
    for (int i = 0; i < COUNT; i++) {
        ARMCI_Wait(&handles[i]);
        CHECK_EQ(values[i], i);
    }
    free(handles);
    free(values);
    blocks_free(&b);
}
