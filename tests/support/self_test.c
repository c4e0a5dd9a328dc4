/* The harness's own tests. */
#include "tests/support/harness.h"

#include <stdlib.h>

static int set_ups;

void suite_set_up(void) { set_ups++; }

TEST(set_up_ran_once) { CHECK_EQ(set_ups, 1); }

TEST(launch_sets_thread_level) {
    CHECK_EQ(test_thread_multiple, getenv("GA_TEST_THREADS") != NULL);
}

static bool same_on_all_ranks(uint64_t value) {
    uint64_t lowest = 0;
    uint64_t highest = 0;
    MPI_Allreduce(&value, &lowest, 1, MPI_UINT64_T, MPI_MIN, MPI_COMM_WORLD);
    MPI_Allreduce(&value, &highest, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    return lowest == highest;
}

TEST(one_stream_is_shared_and_one_is_not) {
    if (test_size < 2) SKIP("needs two ranks");
    CHECK(same_on_all_ranks(test_random_bits(&test_shared_rng)));
    CHECK(!same_on_all_ranks(test_random_bits(&test_own_rng)));
}

TEST(random_integers_include_both_ends) {
    unsigned seen = 0;
    for (int i = 0; i < 200; i++) seen |= 1U << (test_random_int(&test_own_rng, -1, 1) + 2);
    CHECK_EQ(seen, 0xe);
}

TEST(output_is_captured) {
    CAPTURE(stdout, printf("rank %d", 7));
    CHECK_STR_EQ(test_captured(), "rank 7");
}

static void end_the_job(void) {
    fputs("out of cheese\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

TEST(job_survives_an_expected_abort) {
    EXPECT_FATAL(end_the_job(), "cheese");
    CHECK_STR_EQ(test_captured(), "out of cheese\n");
}

TEST_ON_REQUEST(fails_on_one_rank) { CHECK_EQ(test_rank, 0); }
