/* GAX_Agree_on, and spellings of one call that ranks may mix. */
#include <armci.h>
#include <message.h>
#include <unistd.h>

#include "tests/collectives/support.h"

void ga_sync_(void);
void ga_zero_(const Integer *g);
void ga_dgop_(const Integer *type, double *x, const Integer *n, const char *op, size_t length);

static bool is_last(void) { return test_rank == test_size - 1; }

static int agree(const char *name, uint64_t digest) {
    int64_t values[GAX_MAX_AGREED];
    for (int i = 0; i < GAX_MAX_AGREED; i++) values[i] = i + test_rank;
    int status =
        GAX_Agree_on(GAX_WORLD, &(GAX_Step){name, .digest = digest}, GAX_MAX_AGREED, values);
    for (int i = 0; i < GAX_MAX_AGREED; i++) CHECK_EQ(values[i], i + test_size - 1);
    return status;
}

TEST(steps_that_are_alike_or_unnamed_match) {
    CHECK_OK(agree("add", UINT64_MAX));
    CHECK_OK(agree(NULL, test_rank));
    CHECK_OK(agree(is_last() ? NULL : "add", is_last()));
}

TEST(steps_that_differ_fail_on_all_ranks) {
    if (test_size < 2) SKIP("needs two ranks");
    char both[80];
    snprintf(both, sizeof both, "rank 0 is in add and rank %d in sum", test_size - 1);
    CHECK_EQ(agree(is_last() ? "sum" : "add", 0), GAX_ERR_ARGUMENT);
    CHECK_CONTAINS(GAX_Error_message(), both);
    for (int bit = 0; bit < 64; bit += 21) {
        CHECK_EQ(agree("add", (uint64_t)is_last() << bit), GAX_ERR_ARGUMENT);
        CHECK_CONTAINS(GAX_Error_message(), "in add, with other arguments");
    }
    CHECK_OK(agree("add", 0));
}

/* The last rank comes only after each of the others has told it of its long wait. */
static void tell_last_rank(void *calls) {
    ++*(int *)calls;
    MPI_Send(NULL, 0, MPI_BYTE, test_size - 1, 0, MPI_COMM_WORLD);
}

TEST(a_long_wait_is_told_once) {
    int calls = 0;
    GAX_Step step = {"assign", 0, tell_last_rank, &calls, is_last() ? 1000 : 0.01};
    for (int rank = 0; is_last() && rank < test_rank; rank++)
        MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (is_last()) usleep(50000);
    CHECK_OK(GAX_Agree_on(GAX_WORLD, &step, 0, NULL));
    CHECK_EQ(calls, !is_last());
}

TEST(spellings_of_a_call_match) {
    int g = new_vector("g"), world = GA_Pgroup_get_world();
    for (int turn = 0; turn < 4; turn++) {
        int way = (test_rank + turn) % 4;
        double sum = 1;
        if (way == 0) GA_Sync(), GA_Zero(g), GA_Dgop(&sum, 1, "+");
        if (way == 1) ga_sync_(), ga_zero_(&(Integer){g});
        if (way == 1) ga_dgop_(&(Integer){0}, &sum, &(Integer){1}, "+", 1);
        if (way == 2) GA_Pgroup_sync(world), NGA_Zero(g), GA_Pgroup_dgop(world, &sum, 1, "+");
        if (way == 3) ARMCI_Barrier(), NGA_Zero_patch(g, (int[]){0}, (int[]){99});
        if (way == 3) armci_msg_dgop(&sum, 1, "+");
        CHECK_EQ(sum, test_size);
    }
    GA_Destroy(g);
}

/* Its handles then differ from the other ranks'. */
TEST(arrays_match_after_one_rank_made_its_own) {
    int alone = GA_Pgroup_create(&test_rank, 1);
    int own = is_last() ? NGA_Create_config(C_DBL, 1, (int[]){5}, "own", NULL, alone) : 0;
    int g = new_vector("g");
    GA_Fill(g, &(double){2});
    CHECK_EQ(GA_Ddot(g, g), 400);
    GA_Destroy(g);
    if (own) GA_Destroy(own);
    GA_Pgroup_destroy(alone);
}
