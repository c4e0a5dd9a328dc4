/* Bad input gets one line that names the call, the array, the wrong value and the allowed ones. */
#include <limits.h>

#include "tests/ga/helpers.h"

static double buffer[200];
static const double one = 1;

TEST(stale_handles_are_reported) {
    int g_live = new_matrix(C_DBL, 10, 13);
    int g_dead = new_matrix(C_DBL, 10, 13);
    GA_Destroy(g_dead);
    char handle[16];
    snprintf(handle, sizeof handle, "%d", g_dead);
    EXPECT_ERROR(NGA_Get(g_dead, INTS(0, 0), INTS(0, 0), buffer, INTS(1)), handle);
    EXPECT_ERROR(NGA_Gather_flat(g_dead, buffer, INTS(0, 0), 1), handle);
    EXPECT_ERROR(GA_Ndim(g_dead), handle);
    EXPECT_ERROR(GA_Destroy(g_dead), handle);
    EXPECT_ERROR(GA_Zero(g_dead), handle);
    EXPECT_ERROR(GA_Copy(g_live, g_dead), handle);
    EXPECT_ERROR(GA_Duplicate(g_dead, "copy"), handle);
    EXPECT_ERROR(GA_Check_handle(g_dead, "in the solver"), handle, "in the solver");
    EXPECT_ERROR(GA_Update_ghosts(INT_MIN), "-2147483648");
    EXPECT_ERROR(NGA_Read_inc(0, INTS(0), 1), "0");
    GA_Destroy(g_live);
}

TEST(handles_in_the_wrong_state_are_reported) {
    int g_a = GA_Create_handle();
    EXPECT_ERROR(GA_Set_chunk(g_a, INTS(1, 1)), "Set_data");
    EXPECT_ERROR(GA_Allocate(g_a), "Set_data");
    GA_Set_data(g_a, 2, INTS(10, 13), C_DBL);
    EXPECT_ERROR(NGA_Get(g_a, INTS(0, 0), INTS(0, 0), buffer, INTS(1)), "llocate");
    CHECK(GA_Allocate(g_a));
    EXPECT_ERROR(GA_Allocate(g_a), "llocated");
    EXPECT_ERROR(GA_Set_ghosts(g_a, INTS(1, 1)), "llocated");
    GA_Destroy(g_a);
}

/* The messages use the caller's indices: zero-based, inclusive, and in C's order of axes. */
TEST(patches_out_of_range_are_reported) {
    int g_a = new_matrix(C_DBL, 10, 13);
    int *ld = INTS(20);
    ga_nbhdl_t request;
    EXPECT_ERROR(NGA_Get(g_a, INTS(2, 5), INTS(3, 13), buffer, ld), "matrix", "[2:3, 5:13]",
                 "0:12");
    EXPECT_ERROR(NGA_Put(g_a, INTS(-1, 5), INTS(3, 6), buffer, ld), "matrix", "[-1:3, 5:6]", "0:9");
    EXPECT_ERROR(NGA_Acc(g_a, INTS(7, 5), INTS(3, 6), buffer, ld, &one), "[7:3, 5:6]");
    EXPECT_ERROR(NGA_NbGet(g_a, INTS(0, 0), INTS(INT_MAX, 0), buffer, ld, &request), "2147483647");
    EXPECT_ERROR(NGA_Get64(g_a, INT64S(0, 0), INT64S(INT64_MAX, 0), buffer, INT64S(1)), "matrix");
    EXPECT_ERROR(NGA_Get64(g_a, INT64S(INT64_MIN, 0), INT64S(0, 0), buffer, INT64S(1)), "matrix");
    EXPECT_ERROR(NGA_Strided_get(g_a, INTS(0, 0), INTS(10, 1), INTS(2, 1), buffer, ld), "0:10");
    EXPECT_ERROR(NGA_Periodic_get(g_a, INTS(7, 5), INTS(3, 6), buffer, ld), "[7:3, 5:6]");
    EXPECT_ERROR(NGA_Fill_patch(g_a, INTS(2, 5), INTS(3, 13), &one), "matrix", "[2:3, 5:13]");
    EXPECT_ERROR(NGA_Locate_region(g_a, INTS(2, 5), INTS(3, 13), ld, ld), "[2:3, 5:13]");
    EXPECT_ERROR(NGA_Access(g_a, INTS(2, 5), INTS(3, 13), &ld, ld), "[2:3, 5:13]");
    CHECK_NEAR(GA_Ddot(g_a, g_a), 0, 0);
    GA_Destroy(g_a);
}

TEST(bad_subscript_is_reported_before_anything_is_written) {
    int g_a = new_matrix(C_LONG, 10, 13);
    long values[] = {1, 2, 3};
    int *places = INTS(0, 0, 9, 12, 4, 13);
    EXPECT_ERROR(NGA_Scatter_flat(g_a, values, places, 3), "matrix", "[4, 13]");
    EXPECT_ERROR(NGA_Scatter_acc_flat(g_a, values, places, 3, values), "[4, 13]");
    EXPECT_ERROR(NGA_Gather_flat(g_a, values, places, 3), "[4, 13]");
    EXPECT_ERROR(NGA_Gather_flat(g_a, values, places, -3), "-3");
    EXPECT_ERROR(NGA_Read_inc(g_a, INTS(10, 2), 1), "matrix", "10");
    CHECK_EQ(GA_Ldot(g_a, g_a), 0);
    GA_Destroy(g_a);
}

TEST(bad_buffers_are_reported) {
    int g_a = new_matrix(C_DBL, 10, 13);
    int *lo = INTS(0, 0);
    int *hi = INTS(2, 10);
    EXPECT_ERROR(NGA_Get(g_a, lo, hi, buffer, INTS(7)), "matrix", "ld", "7", "11");
    EXPECT_ERROR(NGA_Put(g_a, lo, hi, buffer, INTS(-20)), "ld", "-20");
    EXPECT_ERROR(NGA_Periodic_put(g_a, lo, hi, buffer, INTS(7)), "ld", "7");
    EXPECT_ERROR(NGA_Strided_put(g_a, lo, hi, INTS(1, 2), buffer, INTS(5)), "ld", "5", "6");
    EXPECT_ERROR(NGA_Strided_get(g_a, lo, hi, INTS(1, 0), buffer, INTS(11)), "skip", "0");
    EXPECT_ERROR(NGA_Get_field(g_a, lo, hi, 5, 4, buffer, INTS(11)), "5", "4", "8");
    EXPECT_ERROR(NGA_Get(g_a, lo, hi, NULL, INTS(11)), "null");
    EXPECT_ERROR(NGA_Get(g_a, lo, hi, buffer, NULL), "ld");
    EXPECT_ERROR(NGA_Acc(g_a, lo, hi, buffer, INTS(11), NULL), "null");
    GA_Destroy(g_a);
}

TEST(wrong_types_are_reported) {
    int g_real = new_vector(C_DBL, 5);
    int letter = NGA_Register_type(1);
    int g_text = new_vector(letter, 5);
    int g_int = new_vector(C_INT, 5);
    EXPECT_ERROR(NGA_Read_inc(g_real, INTS(0), 1), "vector", "C_DBL");
    EXPECT_ERROR(NGA_Acc(g_text, INTS(0), INTS(1), "ab", NULL, "c"), "vector", "registered");
    EXPECT_ERROR(NGA_Scatter_acc_flat(g_text, "a", INTS(0), 1, "c"), "vector", "registered");
    EXPECT_ERROR(NGA_Read_inc(g_int, INTS(0), 1L << 40), "1099511627776");
    EXPECT_ERROR(GA_Copy(g_real, g_int), "C_DBL", "C_INT");
    GA_Destroy(g_real);
    GA_Destroy(g_text);
    GA_Destroy(g_int);
    NGA_Deregister_type(letter);
}

TEST(bad_ranks_and_blocks_are_reported) {
    int g_a = new_matrix(C_DBL, 10, 13);
    int g_cyclic = describe_matrix(C_DBL, 10, 13);
    GA_Set_block_cyclic(g_cyclic, INTS(5, 5));
    CHECK(GA_Allocate(g_cyclic));
    int list[2];
    double *first = NULL;
    EXPECT_ERROR(NGA_Proc_topology(g_a, 99, list), "99");
    EXPECT_ERROR(NGA_Distribution(g_cyclic, 6, list, list), "6", "5");
    EXPECT_ERROR(NGA_Access_block(g_cyclic, 6, &first, list), "6");
    EXPECT_ERROR(NGA_Access_block_grid(g_cyclic, INTS(1, 3), &first, list), "3");
    EXPECT_ERROR(NGA_Access_block_segment(g_cyclic, 99, &first, list), "99");
    if (test_size > 1) EXPECT_ERROR(NGA_Access(g_a, INTS(0, 0), INTS(9, 12), &first, list), "0:9");
    GA_Destroy(g_cyclic);
    GA_Destroy(g_a);
}

TEST(bad_ghost_arguments_are_reported) {
    int g_a = NGA_Create_ghosts(C_DBL, 2, INTS(10, 13), INTS(1, 2), "field", NULL);
    ga_nbhdl_t request;
    double *first = NULL;
    EXPECT_ERROR(NGA_Update_ghost_dir(g_a, 2, 1, 0), "field", "2");
    EXPECT_ERROR(NGA_Update_ghost_dir(g_a, 0, 5, 0), "5");
    EXPECT_ERROR(NGA_NbGet_ghost_dir(g_a, INTS(0, 3), &request), "3");
    EXPECT_ERROR(NGA_Access_ghost_element(g_a, &first, INTS(0, 40), INTS(0)), "40");
    GA_Destroy(g_a);
}

TEST(bad_shapes_are_reported) {
    int *dims = INTS(10, 13, 1, 1, 1, 1, 1, 1);
    EXPECT_ERROR(NGA_Create(C_DBL, 8, dims, "new", NULL), "8", "7");
    EXPECT_ERROR(NGA_Create(C_DBL, 0, dims, "new", NULL), "0");
    EXPECT_ERROR(NGA_Create(55, 2, dims, "new", NULL), "55");
    EXPECT_ERROR(NGA_Create(C_DBL, 2, INTS(3, -4), "new", NULL), "new", "-4");
    EXPECT_ERROR(NGA_Create_config(C_DBL, 2, dims, "new", NULL, 4321), "4321");
    EXPECT_ERROR(NGA_Create_ghosts(C_DBL, 2, dims, INTS(1, -2), "new", NULL), "-2");
    EXPECT_ERROR(NGA_Create_irreg(C_DBL, 1, dims, "new", INTS(1), INTS(3)), "new", "3");
    EXPECT_ERROR(NGA_Create_irreg(C_DBL, 1, dims, "new", INTS(-6), INTS(0)), "-6");
    if (test_size < 3) {
        EXPECT_ERROR(NGA_Create_irreg(C_DBL, 1, dims, "new", INTS(3), INTS(0, 2, 4)), "3");
    } else {
        EXPECT_ERROR(NGA_Create_irreg(C_DBL, 1, dims, "new", INTS(3), INTS(0, 7, 4)), "4");
        EXPECT_ERROR(NGA_Create_irreg(C_DBL, 1, dims, "new", INTS(3), INTS(0, 4, 11)), "11");
    }
}

/* The mistake may be found by the Set call or by GA_Allocate. */
#define EXPECT_BAD_LAYOUT(set, part)                                                               \
    do {                                                                                           \
        int g_a = describe_matrix(C_DBL, 10, 13);                                                  \
        EXPECT_FATAL((set, GA_Allocate(g_a)), part);                                               \
        GA_Destroy(g_a);                                                                           \
    } while (0)

TEST(bad_layouts_are_reported) {
    EXPECT_BAD_LAYOUT(GA_Set_block_cyclic(g_a, INTS(2, -7)), "-7");
    EXPECT_BAD_LAYOUT(GA_Set_block_cyclic_proc_grid(g_a, INTS(2, 2), INTS(9, 11)), "99");
    EXPECT_BAD_LAYOUT(GA_Set_tiled_proc_grid(g_a, INTS(2, 2), INTS(-1, -1)), "-1");
    EXPECT_BAD_LAYOUT(GA_Set_restricted(g_a, INTS(99), 1), "99");
    EXPECT_BAD_LAYOUT(GA_Set_restricted(g_a, INTS(0, 0), 2), "matrix");
    EXPECT_BAD_LAYOUT(GA_Set_restricted_range(g_a, 0, 99), "matrix");
    EXPECT_BAD_LAYOUT(GA_Set_pgroup(g_a, 4321), "4321");
}

TEST(ranks_that_disagree_at_creation_all_fail) {
    if (test_size < 2) SKIP("needs two ranks");
    int odd = test_rank == last_rank();
    int *dims = INTS(10, 13);
    EXPECT_ERROR(NGA_Create(C_DBL, 2, INTS(10, 13 + odd), "new", NULL), "new", "ranks");
    EXPECT_ERROR(NGA_Create(odd ? C_LONG : C_DBL, 2, dims, "new", NULL), "ranks");
    EXPECT_ERROR(NGA_Create(C_DBL, 1 + odd, dims, "new", NULL), "ranks");
    EXPECT_ERROR(NGA_Create_ghosts(C_DBL, 2, dims, INTS(1, odd), "new", NULL), "ranks");
    EXPECT_ERROR(NGA_Create_irreg(C_DBL, 1, dims, "new", INTS(2), INTS(0, 4 + odd)), "ranks");
    EXPECT_BAD_LAYOUT(GA_Set_block_cyclic(g_a, INTS(2, 2 + odd)), "ranks");
    EXPECT_BAD_LAYOUT(GA_Set_restricted(g_a, &odd, 1), "ranks");
}

TEST(one_ranks_mistake_fails_a_creation_on_all) {
    int odd = test_rank == last_rank();
    EXPECT_ERROR(NGA_Create(C_DBL, 1, INTS(odd ? -5 : 5), "new", NULL), "");
    EXPECT_ERROR(NGA_Create(odd ? 55 : C_DBL, 1, INTS(5), "new", NULL), "");
}

/* The second extent is zero, so the array costs nothing. */
TEST(value_past_32_bits_names_the_64_bit_call) {
    int g_a = NGA_Create64(C_CHAR, 2, INT64S(5000000000, 0), "tall", NULL);
    int type = 0;
    int ndim = 0;
    int64_t dims[2];
    EXPECT_ERROR(NGA_Inquire(g_a, &type, &ndim, INTS(0, 0)), "5000000000", "NGA_Inquire64");
    NGA_Inquire64(g_a, &type, &ndim, dims);
    CHECK_EQ(dims[0], 5000000000);
    GA_Destroy(g_a);
}

TEST(programs_own_error_ends_the_job_even_with_code_zero) {
    EXPECT_FATAL(GA_Error("100% wrong %s", 42), "100% wrong %s");
    CHECK_CONTAINS(test_captured(), "42");
    EXPECT_FATAL(GA_Error("no code", 0), "no code");
    EXPECT_FATAL(GA_Error("a multiple of 256", 512), "512");
}
