/* Values, handles, flags and notifications. */
#include "tests/armci/support.h"

typedef struct {
    int i;
    float f;
    long l;
    double d;
} values;

TEST(values_of_every_type) {
    blocks b = blocks_new(2 * sizeof(values));
    int proc = rank_after(2);
    values *now = (values *)b.at[proc], *later = now + 1;
    armci_hdl_t handle;
    ARMCI_PutValueInt(-3, &now->i, proc);
    ARMCI_PutValueFloat(0.5F, &now->f, proc);
    ARMCI_PutValueLong(1L << 40, &now->l, proc);
    ARMCI_PutValueDouble(0.1, &now->d, proc);
    ARMCI_NbPutValueInt(-3, &later->i, proc, &handle);
    ARMCI_NbPutValueFloat(0.5F, &later->f, proc, &handle);
    ARMCI_NbPutValueLong(1L << 40, &later->l, proc, &handle);
    ARMCI_NbPutValueDouble(0.1, &later->d, proc, &handle);
    ARMCI_Wait(&handle);
    for (const values *v = now; v <= later; v++) {
        CHECK_EQ(ARMCI_GetValueInt(&v->i, proc), -3);
        CHECK_NEAR(ARMCI_GetValueFloat(&v->f, proc), 0.5, 0);
        CHECK_EQ(ARMCI_GetValueLong(&v->l, proc), 1L << 40);
        CHECK_NEAR(ARMCI_GetValueDouble(&v->d, proc), 0.1, 0);
    }
    CHECK_EQ(fetch_add(&now->l, -1, proc), 1L << 40);
    CHECK_EQ(ARMCI_GetValueLong(&now->l, proc), (1L << 40) - 1);
    blocks_free(&b);
}

TEST(a_handle_needs_no_clearing_and_covers_earlier_transfers) {
    blocks b = blocks_new(MIB);
    memset(b.own, 7, MIB);
    ARMCI_Barrier();
    armci_hdl_t handle;
    memset(&handle, 0xff, sizeof handle);
    CHECK_EQ(ARMCI_Wait(&handle), 0);
    CHECK_EQ(ARMCI_Test(&handle), 0);

    char *far = zeros(MIB), near;
    for (int aggregate = 0; aggregate < 2; aggregate++) {
        aggregate ? ARMCI_SET_AGGREGATE_HANDLE(&handle) : ARMCI_UNSET_AGGREGATE_HANDLE(&handle);
        far[MIB - 1] = near = 0;
        ARMCI_NbGet(b.at[rank_after(2)], far, MIB, rank_after(2), &handle);
        ARMCI_NbGet(b.own, &near, 1, test_rank, &handle);
        ARMCI_Wait(&handle);
        CHECK_EQ(far[MIB - 1] + near, 14);
        CHECK_EQ(ARMCI_Test(&handle), 0);
    }
    free(far);
    blocks_free(&b);
}

TEST(a_flag_follows_its_data) {
    enum { ROWS = 300, ROW = 400, BYTES = ROWS * ROW };
    blocks data = blocks_new(BYTES), flag = blocks_new(sizeof(int));
    char *buffer = zeros(BYTES);
    int to = rank_after(2), stride[] = {ROW}, count[] = {ROW - 1, ROWS};
    for (int round = 1; round <= 12; round++) {
        memset(buffer, round, BYTES);
        if (round % 3 == 0)
            ARMCI_Put_flag(buffer, data.at[to], BYTES, INTS(flag, to), round, to);
        else
            (round % 3 == 1 ? ARMCI_PutS_flag : ARMCI_PutS_flag_dir)(
                buffer, stride, data.at[to], stride, count, 1, INTS(flag, to), round, to);
        await_int((int *)flag.own, round, test_rank);
        for (int row = ROWS - 1; row >= 0; row--)
            CHECK(!memcmp(data.own + row * ROW, buffer, ROW - 1));
        ARMCI_Barrier();
    }
    free(buffer);
    blocks_free(&data);
    blocks_free(&flag);
}

TEST(notifications_follow_writes_and_are_counted) {
    enum { ROUNDS = 20 };
    blocks b = blocks_new(ROUNDS * sizeof(int));
    int to = rank_after(2), from = rank_before(2);
    int sent = armci_notify(to), waited, arrived = armci_notify_wait(from, &waited);
    CHECK_EQ(waited, sent);
    for (int round = 0; round < ROUNDS; round++) {
        ARMCI_NbPutValueInt(round + 1, INTS(b, to) + round, to, NULL);
        CHECK_EQ(armci_notify(to), sent + round + 1);
    }
    for (int round = 0; round < ROUNDS; round++) {
        int before = arrived;
        arrived = armci_notify_wait(from, &waited);
        CHECK_EQ(waited, sent + round + 1);
        CHECK(arrived >= before && arrived >= waited && arrived <= sent + ROUNDS);
        CHECK_EQ(INTS(b, test_rank)[round], round + 1);
    }
    blocks_free(&b);
}
