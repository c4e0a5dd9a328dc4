/* Facts about arrays that existing programs rely on: default layouts, handles and type codes. */
#include <string.h>

#include "tests/ga/helpers.h"

static void check_grid(int ranks, int ndim, const int dims[], const int chunk[], const int grid[]) {
    if (ranks > test_size) return;
    int g_a = GA_Create_handle();
    GA_Set_data(g_a, ndim, dims, C_CHAR);
    GA_Set_restricted_range(g_a, 0, ranks - 1);
    if (chunk) GA_Set_chunk(g_a, chunk);
    CHECK(GA_Allocate(g_a));
    int nblock[3];
    GA_Nblock(g_a, nblock);
    test_context("%d ranks, %d axes, the first of extent %d", ranks, ndim, dims[0]);
    for (int i = 0; i < ndim; i++) CHECK_EQ(nblock[i], grid[i]);
    GA_Destroy(g_a);
}

TEST(default_grid_cuts_the_longest_axis) {
    check_grid(1, 2, INTS(9, 9), NULL, INTS(1, 1));
    check_grid(2, 2, INTS(100, 100), NULL, INTS(2, 1));
    check_grid(3, 2, INTS(10, 1000), NULL, INTS(1, 3));
    check_grid(4, 2, INTS(100, 100), NULL, INTS(2, 2));
    check_grid(4, 3, INTS(30, 30, 30), NULL, INTS(2, 2, 1));
    check_grid(4, 2, INTS(1, 9), NULL, INTS(1, 4));
    check_grid(4, 1, INTS(1), NULL, INTS(1));
    check_grid(4, 1, INTS(5), NULL, INTS(4));
    check_grid(4, 1, INTS(10), INTS(4), INTS(3));
    check_grid(4, 2, INTS(100, 60), INTS(100, -1), INTS(1, 4));
    check_grid(4, 2, INTS(100, 60), INTS(0, 60), INTS(4, 1));
}

TEST(equal_shapes_get_equal_layouts) {
    int g_a = new_matrix(C_DBL, 31, 17);
    int g_same = NGA_Create(C_INT, 2, INTS(31, 17), "same", INTS(-1, 0));
    int g_other = new_matrix(C_DBL, 31, 18);
    CHECK_EQ(GA_Compare_distr(g_a, g_same), 0);
    CHECK_EQ(GA_Compare_distr(g_a, g_other), 1);
    GA_Destroy(g_a);
    GA_Destroy(g_same);
    GA_Destroy(g_other);
}

TEST(handle_is_valid_only_while_allocated) {
    int g_a = describe_matrix(C_INT, 3, 4);
    CHECK(g_a != 0);
    CHECK(!GA_Valid_handle(g_a));
    CHECK_EQ(GA_Get_dimension(g_a), 2);
    GA_Set_irreg_flag(g_a, 0);
    GA_Set_memory_dev(g_a, "dram");
    CHECK(GA_Allocate(g_a));
    CHECK(GA_Valid_handle(g_a) && GA_Verify_handle(g_a));
    GA_Check_handle(g_a, "here");
    GA_Destroy(g_a);
    CHECK(!GA_Valid_handle(g_a) && !GA_Verify_handle(g_a));
    CHECK(!GA_Valid_handle(0) && !GA_Valid_handle(INT32_MIN) && !GA_Valid_handle(INT32_MAX));
}

TEST(fortran_type_codes_become_c_ones) {
    int integer = sizeof(Integer) == sizeof(int) ? C_INT : C_LONG;
    const int codes[][2] = {{MT_F_INT, integer},
                            {MT_F_REAL, C_FLOAT},
                            {MT_F_DBL, C_DBL},
                            {MT_F_SCPL, C_SCPL},
                            {MT_F_DCPL, C_DCPL}};
    for (int i = 0; i < 5; i++) {
        int g_a = new_vector(codes[i][0], 3);
        int type = 0;
        NGA_Inquire(g_a, &type, INTS(0), INTS(0));
        CHECK_EQ(type, codes[i][1]);
        GA_Destroy(g_a);
    }
}

TEST(registered_slots_are_reused) {
    int first = NGA_Register_type(3);
    int second = NGA_Register_type(100);
    CHECK(first > C_LONGLONG && second != first);
    CHECK_EQ(NGA_Deregister_type(first), 0);
    EXPECT_ERROR(NGA_Create(first, 1, INTS(4), "orphan", NULL), "type");
    CHECK_EQ(NGA_Register_type(5), first);
    CHECK_EQ(NGA_Deregister_type(first), 0);
    CHECK_EQ(NGA_Deregister_type(second), 0);
    CHECK(NGA_Deregister_type(C_INT) != 0);
}

/* One element is larger than any buffer that the library might pack it into. */
TEST(huge_elements_move_whole_and_by_field) {
    enum { BYTES = 300007 };
    static char sent[2][BYTES];
    static char received[2][BYTES];
    for (int i = 0; i < BYTES; i++) sent[0][i] = (char)(sent[1][BYTES - 1 - i] = (char)(i % 127));
    int type = NGA_Register_type(BYTES);
    int g_a = new_vector(type, 2 * test_size);
    int places[] = {2 * next_rank() + 1, 2 * next_rank()};
    NGA_Scatter_flat(g_a, sent, places, 2);
    NGA_Put_field(g_a, places, places, 1001, 5, "field", NULL);
    memcpy(&sent[0][1001], "field", 5);
    NGA_Gather_flat(g_a, received, places, 2);
    CHECK(memcmp(sent, received, sizeof sent) == 0);
    GA_Destroy(g_a);
    NGA_Deregister_type(type);
}

TEST(updating_ghosts_of_an_array_without_any_only_syncs) {
    int g_a = new_vector(C_LONG, test_size);
    put_long(g_a, next_rank(), 5);
    GA_Update_ghosts(g_a);
    CHECK_EQ(get_long(g_a, test_rank), 5);
    GA_Destroy(g_a);
}

TEST(long_names_are_kept_whole) {
    char name[300];
    memset(name, 'n', sizeof name);
    memcpy(name + sizeof name - 6, "%s %n", 6);
    int g_a = NGA_Create(C_INT, 1, INTS(3), name, NULL);
    CHECK_STR_EQ(GA_Inquire_name(g_a), name);
    EXPECT_ERROR(NGA_Read_inc(g_a, INTS(77), 1), "77");
    GA_Destroy(g_a);
}

TEST(debug_flag_and_clock_work) {
    CHECK(!GA_Get_debug() && !GA_Uses_fapi());
    GA_Set_debug(1);
    CHECK(GA_Get_debug());
    GA_Set_debug(0);
    double start = GA_Wtime();
    GA_Sync();
    CHECK(GA_Wtime() >= start);
}
