/* Mirrored arrays: each node has a copy, spread over its own ranks. */
#include "tests/ga/helpers.h"

enum { LENGTH = 29 };

static int new_mirrored(void) {
    return NGA_Create_config(C_LONG, 1, INTS(LENGTH), "mirrored", NULL, GA_Pgroup_get_mirror());
}

/* Each rank adds i + 1 to element i of its node's copy. */
static void contribute(int g_a) {
    for (int i = 0; i < LENGTH; i++) add_long(g_a, i, i + 1);
    GA_Sync();
}

static void check_multiples(int g_a, long factor) {
    for (int i = 0; i < LENGTH; i++) CHECK_EQ(get_long(g_a, i), factor * (i + 1));
    GA_Sync();
}

TEST(mirrored_copies_are_separate_until_merged) {
    int g_a = new_mirrored();
    CHECK(GA_Is_mirrored(g_a));
    CHECK_EQ(GA_Get_pgroup(g_a), GA_Pgroup_get_mirror());
    contribute(g_a);
    int neighbours = GA_Cluster_nprocs(GA_Cluster_nodeid());
    check_multiples(g_a, neighbours);
    GA_Scale(g_a, &(long){2});
    check_multiples(g_a, 2L * neighbours);
    GA_Merge_mirrored(g_a);
    check_multiples(g_a, 2L * test_size);

    int g_twin = GA_Duplicate(g_a, "twin");
    CHECK(GA_Is_mirrored(g_twin));
    GA_Add(&(long){1}, g_a, &(long){2}, g_a, g_twin);
    check_multiples(g_twin, 6L * test_size);
    GA_Destroy(g_twin);
    GA_Destroy(g_a);
}

TEST(mirrored_copy_is_spread_over_the_nodes_ranks) {
    int g_a = new_mirrored();
    int covered = 0;
    for (int rank = 0; rank < GA_Pgroup_nnodes(GA_Pgroup_get_mirror()); rank++) {
        int lo = 0;
        int hi = 0;
        NGA_Distribution(g_a, rank, &lo, &hi);
        CHECK_EQ(lo, covered);
        CHECK_EQ(NGA_Locate(g_a, &hi), rank);
        covered = hi + 1;
    }
    CHECK_EQ(covered, LENGTH);
    GA_Destroy(g_a);
}

TEST(mirrored_copies_merge_into_a_distributed_patch) {
    int g_a = new_mirrored();
    int g_b = new_vector(C_LONG, LENGTH);
    GA_Fill(g_b, &(long){-1});
    contribute(g_a);
    NGA_Merge_distr_patch(g_a, INTS(2), INTS(11), g_b, INTS(15), INTS(24));
    NGA_Merge_distr_patch64(g_a, INT64S(0), INT64S(0), g_b, INT64S(0), INT64S(0));
    CHECK_EQ(get_long(g_b, 0), test_size);
    for (int i = 1; i < LENGTH; i++)
        CHECK_EQ(get_long(g_b, i), i < 15 || i > 24 ? -1 : (i - 12) * test_size);
    GA_Destroy(g_b);
    GA_Destroy(g_a);
}

TEST(mirrored_and_distributed_arrays_copy_both_ways) {
    int g_a = new_mirrored();
    int g_b = new_vector(C_LONG, LENGTH);
    contribute(g_b);
    GA_Copy(g_b, g_a);
    check_multiples(g_a, test_size);
    GA_Zero(g_b);
    GA_Copy(g_a, g_b);
    check_multiples(g_b, test_size);
    GA_Destroy(g_b);
    GA_Destroy(g_a);
}
