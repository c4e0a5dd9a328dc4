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

TEST(a_rank_knows_its_number_after_a_stop) {
    GA_Terminate();
    CHECK_EQ(GA_Nodeid(), test_rank);
    CHECK_EQ(GA_Nnodes(), test_size);
    GA_Initialize();
}
