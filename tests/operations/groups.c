/* Operands on different groups. */
#include "tests/operations/matrix.h"

/* The inputs lead, so the output is stored from afar. Each group has its own rows of it. */
TEST(inputs_on_a_small_group_write_a_world_array) {
    enum { ROWS = 300, COLUMNS = 500 };
    int group = GA_Pgroup_split_irreg(GA_Pgroup_get_world(), test_rank % 2),
        groups = test_size > 1 ? 2 : 1;
    for (int shape = 1; shape <= 2; shape++) {
        matrix world = doubles(2 * ROWS, COLUMNS);
        matrix a = matrix_create(group, C_DBL, sizeof(double), ROWS * shape, COLUMNS / shape);
        window x = draw_window(&a, ROWS * shape, COLUMNS / shape);
        for (int g = 0; g < groups; g++) {
            window band = {{g * ROWS, 0}, {g * ROWS + ROWS - 1, COLUMNS - 1}};
            double one = 1, two = 2;
            if (g == test_rank % 2)
                NGA_Add_patch(&one, PATCH(world, band), &two, PATCH(a, x), PATCH(world, band));
            for (long k = 0; k < ROWS * COLUMNS; k++) NUMBER(world, band, k) += 2 * NUMBER(a, x, k);
        }
        GA_Sync();
        matrix_finish(&a), matrix_finish(&world);
    }
    GA_Pgroup_destroy(group);
}

TEST(a_mirrored_input_counts_once_beside_a_distributed_one) {
    matrix copies = matrix_create(GA_Pgroup_get_mirror(), C_DBL, sizeof(double), 30, 40);
    matrix spread = doubles(30, 40);
    double dot = 0, squares = 0, *x = copies.model, *y = spread.model;
    for (int k = 0; k < 30 * 40; k++) dot += x[k] * y[k], squares += x[k] * x[k];
    CHECK_NEAR(GA_Ddot(copies.g, spread.g), dot, 0);
    CHECK_NEAR(GA_Ddot(spread.g, copies.g), dot, 0);
    CHECK_NEAR(GA_Ddot(copies.g, copies.g), squares, 0);
    matrix_finish(&copies), matrix_finish(&spread);
}

TEST(an_overlay_is_read_before_its_parent_is_written) {
    enum { N = 12 };
    int n = N * N, parent = NGA_Create(C_INT, 1, &n, "parent", NULL), overlay = GA_Create_handle();
    int before[N * N], after[N * N], first = 0, last = n - 1, one = 1;
    GA_Set_data(overlay, 2, (int[]){N, N}, C_INT);
    GA_Set_chunk(overlay, (int[]){-1, N});
    if (!GA_Overlay(overlay, parent)) FAIL("the overlay doesn't fit");
    GA_Patch_enum(parent, first, last, &first, &one);
    int lo[2] = {0, 0}, hi[2] = {N - 1, N - 1};
    NGA_Get(overlay, lo, hi, before, (int[]){N});
    NGA_Copy_patch('T', overlay, lo, hi, parent, &first, &last);
    NGA_Get(parent, &first, &last, after, NULL);
    for (int k = 0; k < n; k++) CHECK_EQ(after[k], before[k % N * N + k / N]);
    GA_Destroy(overlay), GA_Destroy(parent);
}
