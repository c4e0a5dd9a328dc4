/* Notifications counted by sender, also where a rank has more senders than slots. */
#include "armci/sync/pair_counters.h"
#include "tests/armci/support.h"

static void all_notify_all(int slots) {
    enum { ROUNDS = 4 };
    pair_counters *counters;
    blocks b = blocks_new((long)test_size * ROUNDS * (long)sizeof(int));
    CHECK_EQ(pair_counters_create(grt_job.world, slots, &counters), 0);
    for (int round = 0; round < ROUNDS; round++) {
        for (int step = 0; step < test_size; step++) {
            int proc = rank_after(step);
            int64_t sent;
            ARMCI_NbPutValueInt(round + 1, INTS(b, proc) + test_rank * ROUNDS + round, proc, NULL);
            CHECK_EQ(pair_notify(counters, proc, &sent), 0);
            CHECK_EQ(sent, round + 1);
        }
        for (int sender = 0; sender < test_size; sender++) {
            int64_t number, arrived;
            pair_await(counters, sender, &number, &arrived);
            CHECK_EQ(number, round + 1);
            CHECK(arrived == number || arrived == number + 1);
            CHECK_EQ(INTS(b, test_rank)[sender * ROUNDS + round], round + 1);
        }
    }
    pair_counters_destroy(counters);
    blocks_free(&b);
}

TEST(pairs_with_a_slot_for_every_sender) { all_notify_all(test_size); }

/* Rank 0 has one slot, so it polls all its senders but one. */
TEST(pairs_with_too_few_slots_for_the_senders) {
    pair_counters *counters;
    int64_t sent, number, arrived;
    blocks b = blocks_new(test_size * (long)sizeof(int));
    CHECK_EQ(pair_counters_create(grt_job.world, 1, &counters), 0);
    for (int round = 1; round <= 5; round++) {
        ARMCI_NbPutValueInt(round, INTS(b, 0) + test_rank, 0, NULL);
        CHECK_EQ(pair_notify(counters, 0, &sent), 0);
        CHECK_EQ(sent, round);
        for (int sender = 0; test_rank == 0 && sender < test_size; sender++) {
            pair_await(counters, sender, &number, &arrived);
            CHECK(number == round && arrived == round);
            CHECK_EQ(INTS(b, 0)[sender], round);
        }
        ARMCI_Barrier();
    }
    pair_counters_destroy(counters);
    blocks_free(&b);
}

TEST(pairs_past_the_limit_are_refused) {
    if (test_size < 3) SKIP("needs three ranks");
    pair_counters *counters;
    int64_t sent;
    CHECK_EQ(pair_counters_create(grt_job.world, 1, &counters), 0);
    CHECK_EQ(pair_notify(counters, test_rank, &sent), 0);
    ARMCI_Barrier();
    CHECK_EQ(pair_notify(counters, rank_after(1), &sent), 0);
    CHECK_EQ(pair_notify(counters, rank_after(2), &sent), ARMCIX_ERR_MEMORY);
    CHECK_CONTAINS(ARMCIX_Error_message(), "ARMCIX_Notify has no such limit");
    CHECK_EQ(pair_notify(counters, rank_after(1), &sent), 0);
    CHECK_EQ(sent, 2);
    pair_counters_destroy(counters);
}
