/* The end of MPI's supply of communicators is an error, wherever it falls. */
#include "tests/collectives/support.h"

enum { MOST = 1 << 16, N = 40, TURNS = 16 };

static bool succeeded(int status) {
    CHECK_MSG(!status || status == GAX_ERR_MEMORY, "%s", GAX_Error_message());
    return !status;
}

/* Windows and ScaLAPACK take communicators too. Tells whether there were enough. */
static bool invert_on(int group) {
    int g;
    if (!succeeded(GAX_Create(group, C_DBL, 2, (int64_t[]){N, N}, NULL, &g))) return false;
    GA_Shift_diagonal(g, &(double){0.5});
    bool inverted = succeeded(GAX_Inverse(g, g));
    if (inverted) CHECK_EQ(GA_Ddot(g, g), 4 * N);
    CHECK_OK(GAX_Destroy(g));
    return inverted;
}

TEST(the_last_communicators) {
    static MPI_Comm taken[MOST];
    MPI_Comm parent;
    int count = 0, group;
    MPI_Comm_dup(MPI_COMM_WORLD, &parent); /* never freed: Open MPI 4 would crash */
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    while (count < MOST && MPI_Comm_dup(parent, &taken[count]) == MPI_SUCCESS) count++;
    if (count == MOST) SKIP("this MPI has more communicators than a test can use up");

    bool worked = false;
    for (int left = 0; left < TURNS; left++, MPI_Comm_free(&taken[--count])) {
        test_context("%d communicators left", left);
        if (!succeeded(GAX_Group_split(GAX_WORLD, 0, &group))) {
            CHECK_CONTAINS(GAX_Error_message(), "no communicator left");
            continue;
        }
        CHECK(left > 0);
        worked = invert_on(group);
        CHECK_OK(GAX_Group_destroy(group));
    }
    CHECK(worked);
    while (count) MPI_Comm_free(&taken[--count]);
}
