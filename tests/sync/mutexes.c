/* Mutexes under contention, with few and with many held at once. */
#include "tests/armci/support.h"

/* Far more than a rank has queue entries for. */
enum { MANY = 80 };

static int host_of(int mutex) { return mutex % test_size; }

/* Not atomic: it relies on the mutex. The counter is on another rank in two cases of three. */
static void count_under(const blocks *b, int mutex) {
    int proc = (mutex + mutex % 3) % test_size;
    long *counter = LONGS(*b, proc) + mutex;
    ARMCI_PutValueLong(ARMCI_GetValueLong(counter, proc) + 1, counter, proc);
}

static void check_counts(const blocks *b, long model[MANY]) {
    ARMCI_Barrier();
    armci_msg_lgop(model, MANY, "+");
    for (int mutex = 0; mutex < MANY; mutex++)
        if ((mutex + mutex % 3) % test_size == test_rank)
            CHECK_EQ(LONGS(*b, test_rank)[mutex], model[mutex]);
}

/* Locks in rising order, which can't deadlock, and unlocks in a random one. */
static void contend(int rounds, int among, int percent) {
    blocks b = blocks_new(MANY * sizeof(long));
    long model[MANY] = {0};
    CHECK_EQ(ARMCI_Create_mutexes(MANY), 0);
    for (int round = 0; round < rounds; round++) {
        int held[MANY], count = 0, first = (int)test_random_int(&test_own_rng, 0, 1) * among / 2;
        for (int mutex = first; mutex < among; mutex++) {
            if (test_random_int(&test_own_rng, 1, 100) > percent) continue;
            ARMCI_Lock(mutex, host_of(mutex));
            held[count++] = mutex;
        }
        while (count) {
            int pick = (int)test_random_int(&test_own_rng, 0, --count), mutex = held[pick];
            held[pick] = held[count];
            count_under(&b, mutex);
            model[mutex]++;
            ARMCI_Unlock(mutex, host_of(mutex));
        }
    }
    check_counts(&b, model);
    CHECK_EQ(ARMCI_Destroy_mutexes(), 0);
    blocks_free(&b);
}

TEST(mutexes_exclude_when_few_are_held) { contend(150, 3, 60); }
TEST(mutexes_exclude_when_many_are_held) { contend(6, MANY, 90); }

/* Ranks that hold many have no queue entry for one more. They queue among those that have. */
TEST(mutexes_mix_waiters_with_and_without_entries) {
    enum { ROUNDS = 40 };
    blocks b = blocks_new(MANY * sizeof(long));
    CHECK_EQ(ARMCI_Create_mutexes(MANY), 0);
    int own = test_rank % 3 ? MANY - 1 : 0;
    for (int mutex = 1; mutex <= own; mutex++) ARMCI_Lock(mutex, test_rank);
    ARMCI_Barrier();
    for (int round = 0; round < ROUNDS; round++) {
        ARMCI_Lock(0, 0);
        count_under(&b, 0);
        ARMCI_Unlock(0, 0);
    }
    for (int mutex = 1; mutex <= own; mutex++) ARMCI_Unlock(mutex, test_rank);
    check_counts(&b, (long[MANY]){ROUNDS});
    CHECK_EQ(ARMCI_Destroy_mutexes(), 0);
    blocks_free(&b);
}

static void expect_missing(int mutex, int proc) {
    EXPECT_FATAL(ARMCI_Lock(mutex, proc), "there is no mutex");
}

TEST(mutexes_of_uneven_hosts_are_checked) {
    for (int more = 0; more < 2; more++) {
        CHECK_EQ(ARMCI_Create_mutexes(test_rank + more), 0);
        for (int proc = 0; proc < test_size; proc++) {
            expect_missing(proc + more, proc);
            if (proc + more == 0) continue;
            ARMCI_Lock(proc + more - 1, proc);
            ARMCI_Unlock(proc + more - 1, proc);
        }
        CHECK_EQ(ARMCI_Destroy_mutexes(), 0);
    }
}
