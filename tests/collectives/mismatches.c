/* Ranks that disagree end the job with both calls' names. Two ranks each see the other's call, so
 * they can go on to the next case. */
#include <armci.h>
#include <message.h>

#include "tests/collectives/support.h"

#define EXPECT_MISMATCH(on_first, on_second, first_words, second_words)                            \
    do {                                                                                           \
        if (test_rank == 0)                                                                        \
            EXPECT_FATAL(on_first, "rank 0 is in " first_words " and rank 1 in " second_words);    \
        else                                                                                       \
            EXPECT_FATAL(on_second, "rank 1 is in " second_words " and rank 0 in " first_words);   \
    } while (0)

#define SUM_OF(count) "GA_Dgop (a reduction of " #count " double values by +)"

static double x[2];

TEST(other_calls) {
    int a = new_vector("a");
    EXPECT_MISMATCH(GA_Sync(), GA_Dgop(x, 1, "+"), "GA_Sync", SUM_OF(1));
    EXPECT_MISMATCH(GA_Sync(), GA_Zero(a), "GA_Sync", "GA_Zero of 'a'");
    EXPECT_MISMATCH(GA_Fill(a, x), GA_Scale(a, x), "GA_Fill of 'a'", "GA_Scale of 'a'");
    EXPECT_MISMATCH(armci_msg_barrier(), GA_Destroy(a), "armci_msg_barrier", "GA_Destroy of 'a'");
}

TEST(other_arrays) {
    int a = new_vector("a"), b = new_vector("b"), twin = new_vector("a");
    EXPECT_MISMATCH(GA_Destroy(a), GA_Destroy(b), "GA_Destroy of 'a'", "GA_Destroy of 'b'");
    EXPECT_FATAL(test_rank ? GA_Copy(a, b) : GA_Copy(b, a), "in GA_Copy of 'b', 'a'");
    EXPECT_FATAL(GA_Zero(test_rank ? a : twin), "on other arrays of those names");
}

TEST(other_reductions) {
    EXPECT_MISMATCH(GA_Dgop(x, 1, "+"), GA_Dgop(x, 2, "+"), SUM_OF(1), SUM_OF(2));
    EXPECT_FATAL(GA_Dgop(x, 1, test_rank ? "max" : "+"), "values by max");
    EXPECT_FATAL(test_rank ? GA_Lgop((long[]){0}, 1, "+") : GA_Dgop(x, 1, "+"), "in GA_Lgop");
}

TEST(other_groups) {
    int reversed;
    CHECK_OK(GAX_Group_create(GAX_WORLD, 2, (int[]){1, 0}, &reversed));
    int group = GA_Pgroup_create((int[]){0, 1}, 2);
    EXPECT_FATAL(GA_Pgroup_sync(test_rank ? group : reversed), "on another group");
}

TEST_ON_REQUEST(the_last_rank_is_in_another_call) {
    if (test_rank == test_size - 1)
        GA_Dgop(x, 1, "+");
    else
        GA_Sync();
    FAIL("a rank went on");
}
