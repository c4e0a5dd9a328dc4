/* Groups of ranks, the default group, and the nodes that ranks live on. */
#include "tests/ga/helpers.h"

enum { MAX_RANKS = 64 };

static int world(void) { return GA_Pgroup_get_world(); }

/* Lists the even ranks from the last down, and returns how many there are. */
static int list_even_ranks(int ranks[MAX_RANKS]) {
    int count = 0;
    for (int rank = last_rank(); rank >= 0; rank--)
        if (rank % 2 == 0) ranks[count++] = rank;
    return count;
}

static void check_members(int group, int first, int stride, int count) {
    CHECK_EQ(GA_Pgroup_nnodes(group), count);
    CHECK_EQ(GA_Get_pgroup_size(group), count);
    CHECK_EQ(GA_Pgroup_nodeid(group), (test_rank - first) / stride);
    int by_library[MAX_RANKS] = {0};
    by_library[GA_Pgroup_nodeid(group)] = test_rank;
    GA_Pgroup_igop(group, by_library, count, "+");
    int by_mpi[MAX_RANKS];
    MPI_Allgather(&test_rank, 1, MPI_INT, by_mpi, 1, MPI_INT, GA_MPI_Comm_pgroup(group));
    for (int i = 0; i < count; i++) {
        CHECK_EQ(GA_Pgroup_absolute_id(group, i), first + stride * i);
        CHECK_EQ(by_library[i], first + stride * i);
        CHECK_EQ(by_mpi[i], first + stride * i);
    }
}

TEST(standard_groups_have_their_classic_handles) {
    CHECK_EQ(world(), -1);
    CHECK_EQ(GA_Pgroup_get_mirror(), 0);
    CHECK_EQ(GA_Pgroup_get_default(), world());
    check_members(world(), 0, 1, test_size);
}

TEST(group_is_created_by_its_members_alone_and_sorted) {
    int ranks[MAX_RANKS];
    int count = list_even_ranks(ranks);
    if (test_rank % 2) return;
    int group = GA_Pgroup_create(ranks, count);
    check_members(group, 0, 2, count);
    CHECK(GA_Pgroup_destroy(group));
}

TEST(group_is_created_by_all_ranks) {
    int ranks[MAX_RANKS];
    int count = list_even_ranks(ranks);
    int group = GA_Pgroup_create(ranks, count);
    if (test_rank % 2 == 0) check_members(group, 0, 2, count);
    if (test_rank % 2) CHECK_EQ(GA_Pgroup_nodeid(group), -1);
    CHECK_EQ(GA_Pgroup_nnodes(group), count);
    CHECK(GA_Pgroup_destroy(group));
}

TEST(split_makes_runs_of_consecutive_ranks) {
    for (int parts = 1; parts <= test_size; parts++) {
        int group = GA_Pgroup_split(world(), parts);
        int size = (test_size + parts - 1) / parts;
        int first = test_rank / size * size;
        check_members(group, first, 1, first + size > test_size ? test_size - first : size);
        CHECK(GA_Pgroup_destroy(group));
    }
}

TEST(self_and_duplicate_are_groups_of_their_own) {
    int self = GA_Pgroup_self();
    int twin = GA_Pgroup_duplicate(world());
    CHECK(twin != world() && twin != self);
    check_members(self, test_rank, 1, 1);
    check_members(twin, 0, 1, test_size);
    CHECK(GA_Pgroup_destroy(twin));
    CHECK(GA_Pgroup_destroy(self));
}

TEST(calls_without_a_group_follow_the_default) {
    int parity = test_rank % 2;
    int count = (test_size + 1 - parity) / 2;
    int group = GA_Pgroup_split_irreg(world(), 7 * parity);
    check_members(group, parity, 2, count);
    GA_Pgroup_set_default(group);
    CHECK_EQ(GA_Nodeid(), test_rank / 2);
    CHECK_EQ(GA_Nnodes(), count);
    CHECK(GA_MPI_Comm_pgroup_default() == GA_MPI_Comm_pgroup(group));

    int last = test_rank;
    GA_Brdcst(&last, sizeof last, count - 1);
    CHECK_EQ(last, parity + 2 * (count - 1));
    double members = 1;
    GA_Dgop(&members, 1, "+");
    CHECK_NEAR(members, count, 0);
    if (parity) GA_Sync();

    int g_a = new_vector(C_LONG, 10 + parity);
    CHECK_EQ(GA_Get_pgroup(g_a), group);
    GA_Destroy(g_a);

    if (GA_Nodeid() == count - 1) {
        int nested = GA_Pgroup_create(INTS(count - 1), 1);
        check_members(nested, test_rank, 1, 1);
        CHECK(GA_Pgroup_destroy(nested));
    }
    GA_Pgroup_set_default(world());
    CHECK(GA_Pgroup_destroy(group));
}

TEST(each_group_copies_from_and_to_a_world_array) {
    enum { LENGTH = 23 };
    int parity = test_rank % 2;
    int group = GA_Pgroup_split_irreg(world(), parity);
    int g_world = new_vector(C_LONG, 2 * LENGTH);
    int g_part = NGA_Create_config(C_LONG, 1, INTS(LENGTH), "part", NULL, group);
    GA_Patch_enum(g_world, 0, 2 * LENGTH - 1, &(long){0}, &(long){1});

    int lo = parity * LENGTH;
    int hi = lo + LENGTH - 1;
    NGA_Copy_patch('N', g_world, &lo, &hi, g_part, INTS(0), INTS(LENGTH - 1));
    GA_Scale(g_part, &(long){-1});
    NGA_Copy_patch('N', g_part, INTS(0), INTS(LENGTH - 1), g_world, &lo, &hi);
    GA_Sync();
    for (int i = 0; i < 2 * LENGTH; i++)
        CHECK_EQ(get_long(g_world, i), i < LENGTH || test_size > 1 ? -i : i);
    GA_Destroy(g_part);
    GA_Destroy(g_world);
    CHECK(GA_Pgroup_destroy(group));
}

TEST(restriction_may_come_before_the_group) {
    int group = GA_Pgroup_split_irreg(world(), test_rank % 2);
    int last = GA_Pgroup_nnodes(group) - 1;
    int g_a = describe_matrix(C_INT, 5, 7);
    GA_Set_restricted_range(g_a, last, last);
    GA_Set_pgroup(g_a, group);
    CHECK(GA_Allocate(g_a));
    CHECK_EQ(NGA_Locate(g_a, INTS(0, 0)), last);
    CHECK_EQ(NGA_Locate(g_a, INTS(4, 6)), last);
    GA_Destroy(g_a);
    CHECK(GA_Pgroup_destroy(group));
}

TEST(nodes_list_every_rank_once) {
    int listed = 0;
    for (int node = 0; node < GA_Cluster_nnodes(); node++) {
        for (int i = 0; i < GA_Cluster_nprocs(node); i++, listed++) {
            int rank = GA_Cluster_procid(node, i);
            CHECK_EQ(GA_Cluster_proc_nodeid(rank), node);
            CHECK(i == 0 || rank > GA_Cluster_procid(node, i - 1));
        }
    }
    CHECK_EQ(listed, test_size);
    CHECK_EQ(GA_Cluster_nodeid(), GA_Cluster_proc_nodeid(test_rank));
    int ranks[MAX_RANKS];
    GA_List_nodeid(ranks, test_size);
    for (int rank = 0; rank < test_size; rank++) CHECK_EQ(ranks[rank], rank);
}

TEST(group_mistakes_are_reported) {
    EXPECT_ERROR(GA_Pgroup_sync(4321), "4321");
    EXPECT_ERROR(GA_Pgroup_set_default(4321), "4321");
    EXPECT_ERROR(GA_Pgroup_create(INTS(99), 1), "99");
    EXPECT_ERROR(GA_Pgroup_create(INTS(test_rank, test_rank), 2), "");
    EXPECT_ERROR(GA_Pgroup_split(world(), -3), "-3");
    EXPECT_ERROR(GA_Pgroup_absolute_id(world(), 99), "99");
    EXPECT_ERROR(GA_Cluster_nprocs(99), "99");
    EXPECT_ERROR(GA_Cluster_procid(0, 99), "99");
    EXPECT_ERROR(GA_Cluster_proc_nodeid(99), "99");

    int group = GA_Pgroup_duplicate(world());
    int g_a = NGA_Create_config(C_INT, 1, INTS(5), "tenant", NULL, group);
    EXPECT_ERROR(GA_Pgroup_destroy(group), "array");
    GA_Destroy(g_a);
    CHECK(GA_Pgroup_destroy(group));
    EXPECT_ERROR(GA_Pgroup_sync(group), "group");
}
