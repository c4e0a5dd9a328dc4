/* The print family. The expected texts are what Global Arrays 5.8.2 prints. */
#include "tests/operations/matrix.h"

/* An array of 1, 2, 3 and so on. */
static int counting(int type, const void *one, int ndim, const int dims[]) {
    int lo[3] = {0}, hi[3], count = 1;
    for (int d = 0; d < ndim; d++) hi[d] = dims[d] - 1, count *= dims[d];
    int flat = NGA_Create(type, 1, &count, "flat", NULL), last = count - 1;
    int g = NGA_Create(type, ndim, dims, "a", NULL);
    GA_Patch_enum(flat, 0, last, one, one);
    NGA_Copy_patch('N', flat, lo, &last, g, lo, hi);
    GA_Destroy(flat);
    return g;
}

/* Checks what rank 0 printed, and that the others printed nothing. Destroys the array. */
static void check_listing(int g, const char *patch, const char *body) {
    char expected[1024];
    snprintf(expected, sizeof expected, "\n global array: a[%s],  handle: %d \n%s", patch, g, body);
    CHECK_STR_EQ(test_captured(), test_rank ? "" : expected);
    GA_Destroy(g);
}

TEST(integers_print_in_tables_of_six_columns) {
    int g = counting(C_INT, &(int){1}, 2, (int[]){7, 1});
    CAPTURE(stdout, GA_Print(g));
    check_listing(g, "1:1,1:7",
                  "\n           1        2        3        4        5        6  \n"
                  "       -------- -------- -------- -------- -------- --------\n"
                  "   1          1        2        3        4        5        6\n"
                  "\n           7  \n"
                  "       --------\n"
                  "   1          7\n");
}

TEST(a_patch_of_three_dimensions_prints_plane_by_plane) {
    int g = counting(C_DBL, &(double){1}, 3, (int[]){3, 2, 2});
    CAPTURE(stdout, NGA_Print_patch(g, (int[]){1, 0, 1}, (int[]){2, 1, 1}, 1));
    check_listing(g, "2:2,1:2,2:3",
                  "\n -- patch: a[2:2,1:2,2]\n"
                  "\n            1           2  \n"
                  "       ----------- -----------\n"
                  "   2       6.00000     8.00000\n"
                  "\n -- patch: a[2:2,1:2,3]\n"
                  "\n            1           2  \n"
                  "       ----------- -----------\n"
                  "   2      10.00000    12.00000\n");
}

TEST(complex_numbers_print_in_pairs) {
    int g = counting(C_DCPL, &(DoubleComplex){1, 2}, 2, (int[]){2, 1});
    CAPTURE(stdout, GA_Print_file(stdout, g));
    check_listing(g, "1:1,1:2",
                  "\n                     1                       2  \n"
                  "       ----------------------- -----------------------\n"
                  "   1       1.00000,    2.00000     2.00000,    4.00000\n");
}

TEST(vectors_and_plain_listings_print_an_element_a_line) {
    int g = counting(C_FLOAT, &(float){1}, 1, (int[]){2});
    CAPTURE(stdout, GA_Print(g));
    check_listing(g, "1:2", "   1       1.00000\n   2       2.00000\n");
    g = counting(C_LONG, &(long){1}, 2, (int[]){2, 8});
    CAPTURE(stdout, GA_Print_patch(g, 0, 1, 1, 2, 0));
    check_listing(g, "2:3,1:2", "a(2,1) = 2\na(3,1) = 3\na(2,2) = 10\na(3,2) = 11\n");
}

TEST(elements_without_arithmetic_print_as_bytes) {
    int type = NGA_Register_type(3), g = NGA_Create(type, 1, (int[]){1}, "a", NULL);
    GA_Fill(g, "AZ\n");
    CAPTURE(stdout, NGA_Print_patch64(g, (int64_t[]){0}, (int64_t[]){0}, 0));
    check_listing(g, "1:1", "a(1) = 0x415a0a\n");
    NGA_Deregister_type(type);
}

TEST(a_distribution_prints_in_the_callers_indices) {
    int g = NGA_Create(C_DBL, 2, (int[]){7, 2}, "a", (int[]){7, 2});
    CAPTURE(stdout, GA_Print_distribution(g));
    char expected[256];
    snprintf(expected, sizeof expected,
             "Array Handle=%d Name:'a' Data Type:double\nArray Dimensions:7x2\n"
             "Process=0\t owns array section: [0:6,0:1] \n",
             g);
    CHECK_STR_EQ(test_captured(), test_rank ? "" : expected);
    GA_Destroy(g);
}
