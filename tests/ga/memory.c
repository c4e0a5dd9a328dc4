/* The account of memory, and arrays that use memory that was made for something else. */
#include "tests/ga/helpers.h"

enum { EACH = 1000 };

TEST(account_follows_the_callers_blocks) {
    size_t before = GA_Inquire_memory();
    int g_a = new_vector(C_DBL, EACH * test_size);
    CHECK_EQ(GA_Inquire_memory() - before, EACH * sizeof(double));
    CHECK(GA_Deallocate(g_a));
    CHECK_EQ(GA_Inquire_memory(), before);
    CHECK(!GA_Valid_handle(g_a));
    CHECK(GA_Allocate(g_a));
    CHECK(GA_Valid_handle(g_a));
    GA_Destroy(g_a);
    CHECK_EQ(GA_Inquire_memory(), before);
    CHECK(!GA_Memory_limited());
    CHECK(GA_Memory_avail() > 0);
    CHECK(!GA_Uses_ma());
}

TEST(overlay_shares_its_parents_memory) {
    int g_parent = new_vector(C_LONG, EACH * test_size);
    GA_Fill(g_parent, &(long){7});
    size_t before = GA_Inquire_memory();
    int g_view = describe_matrix(C_LONG, 10 * test_size, 12 * test_size);
    CHECK(GA_Overlay(g_view, g_parent));
    CHECK_EQ(GA_Inquire_memory(), before);

    long elements = 120L * test_size * test_size;
    CHECK_EQ(GA_Ldot(g_view, g_view), 49 * elements);
    GA_Zero(g_view);
    CHECK_EQ(get_long(g_parent, EACH * next_rank()), 0);
    GA_Destroy(g_view);
    CHECK_EQ(GA_Ldot(g_parent, g_parent), 49 * (EACH * test_size - elements));
    GA_Destroy(g_parent);
}

TEST(overlay_that_is_too_large_on_one_rank_fails_on_all) {
    int g_parent = new_vector(C_LONG, EACH * test_size);
    int g_view = describe_matrix(C_LONG, 10, EACH);
    GA_Set_restricted(g_view, INTS(last_rank()), 1);
    EXPECT_REFUSAL(GA_Overlay(g_view, g_parent), "matrix");
    CHECK(!GA_Valid_handle(g_view));
    GA_Destroy(g_view);
    GA_Destroy(g_parent);
}

TEST(array_is_assembled_on_the_programs_memory) {
    int g_model = new_vector(C_LONG, EACH * test_size);
    long *mine = GA_Getmem(C_LONG, EACH, GA_Pgroup_get_world());
    for (int i = 0; i < EACH; i++) mine[i] = EACH * test_rank + i;
    int g_a = GA_Assemble_duplicate(g_model, "assembled", mine);
    CHECK_EQ(get_long(g_a, EACH * next_rank() + 5), EACH * next_rank() + 5);
    put_long(g_a, EACH * next_rank(), -1);
    GA_Sync();
    CHECK_EQ(mine[0], -1);
    GA_Destroy(g_a);
    CHECK_EQ(mine[1], EACH * test_rank + 1);
    GA_Freemem(mine);
    GA_Destroy(g_model);
}

TEST(property_mistakes_are_reported) {
    int g_a = new_vector(C_LONG, 9);
    EXPECT_ERROR(GA_Set_property(g_a, "read_mostly"), "read_mostly", "read_only");
    GA_Set_property(g_a, "read_only");
    EXPECT_ERROR(NGA_Put(g_a, INTS(8), INTS(8), &(long){1}, NULL), "vector", "read_only");
    EXPECT_ERROR(NGA_Read_inc(g_a, INTS(0), 1), "read_only");
    EXPECT_ERROR(NGA_Scatter_flat(g_a, &(long){1}, INTS(4), 1), "read_only");
    EXPECT_ERROR(GA_Fill(g_a, &(long){1}), "read_only");
    GA_Unset_property(g_a);
    CHECK_EQ(GA_Ldot(g_a, g_a), 0);
    GA_Destroy(g_a);
}
