/* Sizes past 2^31, where a stray int would show. Rank 0 calls, and the last rank owns the data. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/ga/helpers.h"

static const int64_t past_31_bits = (1LL << 31) + 12345;

static bool machine_is_large_enough(void) {
    return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) > 3 * past_31_bits;
}

static int new_on_last_rank(int type, int ndim, const int64_t dims[]) {
    int g_a = GA_Create_handle();
    GA_Set_data64(g_a, ndim, dims, type);
    GA_Set_restricted_range(g_a, last_rank(), last_rank());
    CHECK(GA_Allocate(g_a));
    return g_a;
}

/* The put is one run of bytes. The accumulate and the get leave out the last column. */
TEST_ON_REQUEST(huge_transfers) {
    if (!machine_is_large_enough()) SKIP("needs 6 GiB of memory");
    const int64_t columns = 100003;
    const int64_t rows = past_31_bits / (int64_t)sizeof(long) / (columns - 1) + 1;
    int g_a = new_on_last_rank(C_LONG, 2, INT64S(rows, columns));
    if (test_rank == 0) {
        int64_t *lo = INT64S(0, 0);
        int64_t *most = INT64S(rows - 1, columns - 2);
        long *buffer = malloc(rows * columns * sizeof *buffer);
        CHECK(buffer != NULL);
        for (int64_t k = 0; k < rows * columns; k++) buffer[k] = k;
        NGA_Put64(g_a, lo, INT64S(rows - 1, columns - 1), buffer, &columns);
        NGA_Acc64(g_a, lo, most, buffer, &columns, &(long){2});
        NGA_Get64(g_a, lo, most, buffer, &columns);
        for (int64_t i = 0, k = 0; i < rows; i++)
            for (int64_t j = 0; j < columns; j++, k++)
                if (buffer[k] != (j < columns - 1 ? 3 * k : k))
                    FAIL("element %ld is wrong", (long)k);
        free(buffer);
    }
    GA_Destroy(g_a);
}

TEST_ON_REQUEST(huge_array_has_more_than_31_bits_of_elements) {
    if (!machine_is_large_enough()) SKIP("needs 6 GiB of memory");
    int64_t last = past_31_bits - 1;
    int g_a = new_on_last_rank(C_CHAR, 1, &past_31_bits);
    GA_Fill(g_a, ".");
    NGA_Fill_patch64(g_a, INT64S(last - 7), INT64S(last - 6), "f");
    if (test_rank == 0) {
        NGA_Put64(g_a, INT64S(0), INT64S(1), "cc", NULL);
        NGA_Scatter_flat64(g_a, "sS", INT64S(last - 2, last), 2);
    }
    NGA_Copy_patch64('N', g_a, INT64S(0), INT64S(1), g_a, INT64S(last - 4), INT64S(last - 3));

    char tail[12] = "";
    NGA_Periodic_get64(g_a, INT64S(last - 8), INT64S(last + 1), tail, NULL);
    CHECK_STR_EQ(tail, ".ff.ccs.Sc");
    CHECK_EQ(NGA_Locate64(g_a, &last), last_rank());
    int64_t bounds[2];
    NGA_Distribution64(g_a, last_rank(), &bounds[0], &bounds[1]);
    CHECK_EQ(bounds[1], last);
    EXPECT_ERROR(NGA_Distribution(g_a, last_rank(), INTS(0), INTS(0)), "NGA_Distribution64");

    if (test_rank == 0) {
        char *all = malloc(past_31_bits + 1);
        CHECK(all != NULL);
        all[past_31_bits] = '\0';
        NGA_Get64(g_a, INT64S(0), &last, all, NULL);
        CHECK_EQ(strspn(all + 2, "."), past_31_bits - 10);
        CHECK_STR_EQ(all + last - 7, "ff.ccs.S");
        free(all);
    }
    GA_Destroy(g_a);
}
