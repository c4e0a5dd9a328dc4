/* What programs written for Global Arrays do, though its manual doesn't say that they may. */
#include <unistd.h>

#include "tests/operations/matrix.h"

/* The last rank writes late, so a copy without its opening sync would miss that. */
TEST(a_mask_is_used_up_by_a_reduction_or_a_broadcast) {
    int n = test_size, first = 0, a = NGA_Create(C_INT, 1, &n, "a", NULL), b = GA_Duplicate(a, "b");
    for (int call = 1; call <= 2; call++) {
        int value = 0;
        GA_Mask_sync(0, 0);
        if (call == 1) GA_Igop(&value, 1, "+");
        if (call == 2) GA_Brdcst(&value, sizeof value, 0);
        if (test_rank == test_size - 1) {
            usleep(20000);
            NGA_Put(a, &first, &first, &call, NULL);
        }
        GA_Copy(a, b);
        NGA_Get(b, &first, &first, &value, NULL);
        CHECK_EQ(value, call);
    }
    GA_Destroy(a), GA_Destroy(b);
}

TEST(each_node_cuts_a_mirrored_array_in_its_own_way) {
    int node = GA_Cluster_nodeid(), ranks = GA_Cluster_nprocs(node),
        mirror = GA_Pgroup_get_mirror();
    int n = 100, map[100] = {0}, last = n - 1, value = 0;
    for (int k = 1; k < ranks; k++) map[k] = k + node;
    int g = NGA_Create_irreg_config(C_INT, 1, &n, "copies", &ranks, map, mirror);
    GA_Fill(g, &(int){1});
    GA_Merge_mirrored(g);
    NGA_Get(g, &last, &last, &value, NULL);
    CHECK_EQ(value, GA_Cluster_nnodes());
    GA_Destroy(g);

    if (GA_Cluster_nprocs(0) < 2) return;
    map[ranks - 1] += test_rank == 0;
    EXPECT_FATAL(NGA_Create_irreg_config(C_INT, 1, &n, "copies", &ranks, map, mirror),
                 "disagree on its layout");
}

TEST(tiles_differ_from_blocks_that_are_stored_as_one_array) {
    int g[2] = {GA_Create_handle(), GA_Create_handle()}, block[2] = {2, 3},
        grid[2] = {1, test_size};
    for (int i = 0; i < 2; i++) {
        GA_Set_data(g[i], 2, (int[]){8, 30}, C_DBL);
        (i ? GA_Set_tiled_proc_grid : GA_Set_block_cyclic_proc_grid)(g[i], block, grid);
        CHECK(GA_Allocate(g[i]));
    }
    CHECK_EQ(GA_Compare_distr(g[0], g[1]), 1);
    GA_Destroy(g[0]), GA_Destroy(g[1]);
}

TEST(a_description_does_not_keep_its_group_alive) {
    int group = GA_Pgroup_duplicate(GA_Pgroup_get_world());
    int g = NGA_Create_config(C_INT, 1, &(int){10}, "idle", NULL, group);
    GA_Deallocate(g);
    CHECK(GA_Pgroup_destroy(group));
    EXPECT_FATAL(GA_Allocate(g), "has been destroyed");
    GA_Set_pgroup(g, GA_Pgroup_get_world());
    CHECK(GA_Allocate(g));
    GA_Destroy(g);
}

TEST(groups_keep_their_handles_while_more_are_made) {
    int groups[9];
    for (int i = 0; i < 9; i++) groups[i] = GA_Pgroup_create(&(int){i % test_size}, 1);
    for (int i = 0; i < 9; i++) {
        CHECK_EQ(GA_Pgroup_absolute_id(groups[i], 0), i % test_size);
        GA_Pgroup_destroy(groups[i]);
    }
}

TEST(an_access_sees_the_callers_own_accumulates) {
    int n = 4 * test_size, lo, hi, one = 1, copy, *element;
    int g = NGA_Create_ghosts(C_INT, 1, &n, &one, "own", NULL);
    NGA_Distribution(g, test_rank, &lo, &hi);
    for (int round = 1; round < 40; round += 2) {
        NGA_Acc(g, &lo, &lo, &one, NULL, &one);
        NGA_Access(g, &lo, &lo, &element, NULL);
        CHECK_EQ(*element, round);
        NGA_Acc(g, &lo, &lo, &one, NULL, &one);
        NGA_Get_ghost_block(g, &lo, &lo, &copy, NULL);
        CHECK_EQ(copy, round + 1);
    }
    GA_Destroy(g);
}

TEST(operations_work_with_the_memory_limit_reached) {
    int dims[2] = {9, 9}, g = NGA_Create(C_DBL, 2, dims, "full", NULL);
    int copies = NGA_Create_config(C_DBL, 2, dims, "copies", NULL, GA_Pgroup_get_mirror());
    GA_Set_memory_limit(GA_Inquire_memory());
    GA_Fill(copies, &(double){1});
    GA_Merge_mirrored(copies);
    GA_Copy(copies, g);
    GA_Symmetrize(g);
    GA_Dgemm('N', 'N', 9, 9, 9, 1, g, g, 0, g);
    double largest;
    GA_Norm_infinity(g, &largest);
    CHECK_NEAR(largest, 9 * GA_Cluster_nnodes() * GA_Cluster_nnodes(), 0);
    GA_Set_memory_limit(SIZE_MAX);
    GA_Destroy(g), GA_Destroy(copies);
}

TEST(a_name_with_its_line_ending_leaves_a_message_on_one_line) {
    int g = NGA_Create(C_INT, 1, &(int){3}, "typed\r\n", NULL);
    EXPECT_FATAL(GA_Zero_diagonal(g), "array \"typed??\": it has");
    GA_Destroy(g);
}
