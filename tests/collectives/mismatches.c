/* Ranks that disagree end the job with both calls' names. Two ranks each see the other's call, so
 * they can go on to the next case. */
#include <armci.h>
#include <dra.h>
#include <ftw.h>
#include <message.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

TEST(other_groups_of_the_same_ranks) {
    int twins[] = {GA_Pgroup_duplicate(GAX_WORLD), GA_Pgroup_duplicate(GAX_WORLD)}, made;
    EXPECT_FATAL(GA_Pgroup_destroy(twins[test_rank]), "on another group");
    EXPECT_FATAL(GAX_Create(twins[test_rank], C_DBL, 1, (int64_t[]){9}, NULL, &made),
                 "on another group");
}

TEST(other_mutexes) {
    int mutexes[2];
    for (int i = 0; i < 2; i++) CHECK_OK(GAX_Mutex_create(GAX_WORLD, &mutexes[i]));
    EXPECT_FATAL(GAX_Mutex_destroy(mutexes[test_rank]), "in GAX_Mutex_destroy of mutex ");
}

TEST(other_properties) {
    int a = new_vector("a"), b = new_vector("b");
    EXPECT_FATAL(GA_Set_property(test_rank ? a : b, "read_only"), "in GA_Set_property of 'b'");
}

/* ---- files ---- */

static char folder[32];

static void enter_new_folder(void) {
    snprintf(folder, sizeof folder, "/tmp/garray-test-XXXXXX");
    if (test_rank == 0) CHECK(mkdtemp(folder));
    GA_Brdcst(folder, sizeof folder, 0);
    GA_Sync();
    CHECK(!chdir(folder));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void) {
    CHECK(!chdir("/"));
    GA_Sync();
    if (test_rank == 0) CHECK(!nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS));
}

TEST(other_arrays_in_long_lists_and_loads) {
    enum { COUNT = 12 };
    int g[COUNT + 1];
    for (int i = 0; i <= COUNT; i++) g[i] = new_vector((char[]){(char)('a' + i), 0});
    const char *names[COUNT] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};
    enter_new_folder();
    CHECK_OK(GAX_Checkpoint("kept", COUNT, names, g, NULL, 0));
    CHECK_OK(GAX_Save(g[0], "a.npy"));
    EXPECT_FATAL(GAX_Load_into("a.npy", g[test_rank]), "in GAX_Load_into of 'b'");
    g[COUNT - 1] = g[COUNT - test_rank];
    EXPECT_FATAL(GAX_Checkpoint("kept", COUNT, names, g, NULL, 0), "on other arrays");
    EXPECT_FATAL(GAX_Restore("kept", COUNT, names, g, NULL, 0), "on other arrays");
    EXPECT_FATAL(GAX_Rebalance(COUNT, g, 1), "on other arrays");
    remove_folder();
}

TEST(other_checkpoints) {
    int a = new_vector("a"), requests[2], done;
    enter_new_folder();
    CHECK_OK(GAX_Checkpoint_start("one", 1, NULL, &a, NULL, 0, &requests[0]));
    CHECK_OK(GAX_Checkpoint_start("two", 1, NULL, &a, NULL, 0, &requests[1]));
    EXPECT_FATAL(GAX_Checkpoint_test(&requests[test_rank], &done), "GAX_Checkpoint_test of 'two'");
    for (int i = 0; i < 2; i++) CHECK_OK(GAX_Checkpoint_wait(&requests[i]));
    remove_folder();
}

TEST(other_disk_arrays) {
    enum { LENGTH = 100000 }; /* enough to go in the background */
    int a = NGA_Create(C_DBL, 1, (int[]){LENGTH}, "a", NULL), disks[2], requests[2];
    enter_new_folder();
    for (int i = 0; i < 2; i++)
        CHECK_OK(NDRA_Create(C_DBL, 1, (dra_size_t[]){LENGTH}, "d", i ? "two" : "one", DRA_RW, NULL,
                             &disks[i]));
    dra_size_t at = test_rank;
    EXPECT_FATAL(NDRA_Write(a, disks[test_rank], requests), "of 'a', 'two'");
    EXPECT_FATAL(NDRA_Read_section(0, a, (int[]){0}, (int[]){0}, disks[0], &at, &at, requests),
                 "other parts");
    for (int i = 0; i < 2; i++) CHECK_OK(NDRA_Write(a, disks[i], &requests[i]));
    EXPECT_FATAL(DRA_Wait(requests[test_rank]), "of a request on 'two'");
    for (int i = 0; i < 2; i++) CHECK_OK(DRA_Wait(requests[i]));
    EXPECT_FATAL(DRA_Delete(disks[test_rank]), "of 'two'");
    for (int i = 0; i < 2; i++) CHECK_OK(DRA_Delete(disks[i]));
    remove_folder();
}

/* ---- those after which the ranks can't go on ---- */

static void make_a_group_alone(int rank) {
    int all[64];
    for (int i = 0; i < test_size; i++) all[i] = i;
    if (test_rank == rank)
        GA_Pgroup_create(all, test_size);
    else
        GA_Sync();
    FAIL("a rank went on");
}

TEST_ON_REQUEST(the_first_rank_makes_a_group_alone) { make_a_group_alone(0); }
TEST_ON_REQUEST(the_last_rank_makes_a_group_alone) { make_a_group_alone(test_size - 1); }

TEST_ON_REQUEST(the_ranks_list_a_group_differently) {
    int made;
    CHECK_OK(GAX_Group_create(GAX_WORLD, 2, (int[]){test_rank, !test_rank}, &made));
    FAIL("a rank went on");
}

TEST_ON_REQUEST(the_last_rank_is_in_another_call) {
    if (test_rank == test_size - 1)
        GA_Dgop(x, 1, "+");
    else
        GA_Sync();
    FAIL("a rank went on");
}
