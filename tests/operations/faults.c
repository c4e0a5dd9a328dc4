/* Values and operands that an operation can't take, and the edges of those that it can. */
#include <limits.h>
#include <math.h>

#include "tests/operations/matrix.h"

static int vector(int type, const char *name, int length, const void *values) {
    int g = NGA_Create(type, 1, &length, name, NULL), lo = 0, hi = length - 1;
    if (test_rank == 0) NGA_Put(g, &lo, &hi, values, NULL);
    GA_Sync();
    return g;
}

TEST(an_unfit_element_is_named_on_every_rank) {
    int g = NGA_Create(C_INT, 2, (int[]){5, 9}, "grid", NULL), at[2] = {3, 7}, step;
    GA_Fill(g, &(int){1});
    NGA_Zero_patch(g, at, at);
    EXPECT_FATAL(GA_Elem_divide(g, g, g), "element [3, 7] is zero");
    EXPECT_FATAL(GA_Recip(g), "element [3, 7] is zero");
    NGA_Fill_patch(g, at, at, &(int){-1});
    EXPECT_FATAL(GA_Step_max(g, g, &step), "element [3, 7] is negative");
    GA_Destroy(g);
}

TEST(operands_that_dont_fit_together_are_reported) {
    int a = NGA_Create(C_DBL, 2, (int[]){2, 3}, "a", NULL), count;
    int v = vector(C_DBL, "v", 4, (double[]){1, 2, 3, 4}),
        w = vector(C_DBL, "w", 2, (double[]){1, 2});
    int lo[2] = {0, 0}, hi[2] = {1, 2};
    EXPECT_FATAL(GA_Elem_multiply(a, v, a), "has 4 elements");
    EXPECT_FATAL(GA_Copy(v, a), "the shape 4 differs from 2 x 3");
    EXPECT_FATAL(GA_Transpose(a, a), "needs 3 x 2");
    EXPECT_FATAL(GA_Symmetrize(a), "isn't square");
    EXPECT_FATAL(GA_Scale_cols(a, v), "needs a vector of 3");
    EXPECT_FATAL(GA_Zero_diagonal(v), "needs 2");
    EXPECT_FATAL(GA_Scan_copy(a, v, v, 0, 1), "needs 1");
    EXPECT_FATAL(GA_Pack(v, w, v, 0, 3, &count), "it has 2 elements, but the mask selects 4");
    EXPECT_FATAL(NGA_Copy_patch('x', a, lo, hi, a, lo, hi), "must be 'N' or 'T'");
    EXPECT_FATAL(NGA_Select_elem(a, "top", &(double){0}, lo), "\"min\" or \"max\"");
    EXPECT_FATAL(GA_Scale(a, NULL), "null pointer");
    GA_Destroy(a), GA_Destroy(v), GA_Destroy(w);
}

TEST(the_lowest_integer_wraps_around) {
    int a = vector(C_INT, "a", 1, &(int){INT_MIN}), b = vector(C_INT, "b", 1, &(int){-1}), value,
        at;
    GA_Elem_divide(a, b, a);
    GA_Abs_value(a);
    NGA_Select_elem(a, "max", &value, &at);
    CHECK_EQ(value, INT_MIN);
    GA_Destroy(a), GA_Destroy(b);
}

TEST(selection_tells_large_integers_apart) {
    int g = vector(C_LONG, "a", 3, (long[]){LONG_MAX - 1, LONG_MAX - 2, LONG_MAX}), at;
    long value;
    NGA_Select_elem(g, "max", &value, &at);
    CHECK(value == LONG_MAX && at == 2);
    GA_Destroy(g);
}

TEST(a_modulus_survives_squares_that_dont) {
    for (int exponent = -600; exponent <= 600; exponent += 600) {
        double unit = ldexp(1, exponent), norm;
        int g = vector(C_DCPL, "a", 1, &(DoubleComplex){3 * unit, -4 * unit});
        GA_Norm1(g, &norm);
        CHECK_NEAR(norm, 5 * unit, 0);
        GA_Destroy(g);
    }
}

TEST(complex_numbers_are_ordered_where_their_squares_leave_the_range) {
    for (int exponent = -600; exponent <= 600; exponent += 600) {
        double u = ldexp(1, exponent);
        DoubleComplex values[] = {{3 * u, -4 * u},
                                  {0, 6 * u},
                                  {2 * u, 2 * u},
                                  {-6 * u, 0},
                                  {5 * u, u}},
                      found;
        int a = vector(C_DCPL, "a", 5, values), b = GA_Duplicate(a, "b"), at;
        NGA_Select_elem(a, "max", &found, &at);
        CHECK_EQ(at, 1);
        NGA_Select_elem(a, "min", &found, &at);
        CHECK_EQ(at, 2);
        GA_Fill(b, &(DoubleComplex){0, 5.5 * u});
        GA_Elem_maximum(a, b, b);
        for (at = 0; at < 5; at++) {
            NGA_Get(b, &at, &at, &found, NULL);
            CHECK_NEAR(found.imag, at % 2 ? values[at].imag : 5.5 * u, 0);
        }
        NGA_Zero_patch(a, &(int){3}, &(int){4});
        NGA_Select_elem(a, "min", &found, &at);
        CHECK_EQ(at, 3);
        GA_Destroy(a), GA_Destroy(b);
    }
}

TEST(random_numbers_are_even) {
    double sum = 0;
    for (int i = 0; i < 10000; i++) {
        double x = GA_Rand(0);
        CHECK(x >= 0 && x < 1);
        sum += x;
    }
    CHECK_NEAR(sum / 10000, 0.5, 0.02);
}
