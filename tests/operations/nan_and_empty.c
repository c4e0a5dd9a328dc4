/* NaN, wherever it lies; and empty patches, wherever they lie. */
#include <math.h>

#include "tests/operations/matrix.h"

enum { LENGTH = 203 };

static const int floating_types[] = {C_FLOAT, C_DBL, C_LDBL, C_SCPL, C_DCPL};

typedef union {
    float single[2];
    double twice[2];
    long double extended;
} number;

static number number_of(int type, double real, double imaginary) {
    if (type == C_LDBL) return (number){.extended = real};
    if (type == C_FLOAT || type == C_SCPL)
        return (number){.single = {(float)real, (float)imaginary}};
    return (number){.twice = {real, imaginary}};
}

static bool is_nan(int type, number x) {
    if (type == C_LDBL) return isnan(x.extended);
    if (type == C_FLOAT || type == C_SCPL)
        return isnan(x.single[0]) || (type == C_SCPL && isnan(x.single[1]));
    return isnan(x.twice[0]) || (type == C_DCPL && isnan(x.twice[1]));
}

static void set(int g, int lo, int hi, number value) { NGA_Fill_patch(g, &lo, &hi, &value); }

static int filled(int type, double value) {
    int g = GA_Create_handle();
    GA_Set_data(g, 1, (int[]){LENGTH}, type);
    if (draw(0, 1)) GA_Set_block_cyclic(g, (int[]){draw(1, 70)});
    CHECK(GA_Allocate(g));
    set(g, 0, LENGTH - 1, number_of(type, value, 0));
    return g;
}

static void check_only_nan(int type, int g, int at) {
    number x = {0};
    for (int i = 0; i < LENGTH; i += i < at && at < i + 50 ? at - i : 50) {
        NGA_Get(g, &i, &i, &x, NULL);
        CHECK_EQ(is_nan(type, x), i == at);
    }
    GA_Sync();
}

TEST(nan_wins_every_extreme) {
    for (int trial = 0; trial < 20; trial++) {
        int type = floating_types[trial % 5], at = trial < 5 ? 0 : draw(0, LENGTH - 1), found;
        test_context("type %d, NaN at %d", type, at);
        int a = filled(type, 2), b = filled(type, 1), c = filled(type, 3), out = filled(type, 0);
        bool beside_infinity = (type == C_SCPL || type == C_DCPL) && draw(0, 1);
        number nan = beside_infinity ? number_of(type, INFINITY, NAN) : number_of(type, NAN, 0), x;
        int other = draw(0, LENGTH - 1);
        set(a, other, other, number_of(type, INFINITY, 0));
        set(a, at, at, nan);
        for (int turn = 0; turn < 3; turn++) {
            int g[] = {a, b, c, a, b};
            GA_Median(g[turn], g[turn + 1], g[turn + 2], out);
            check_only_nan(type, out, at);
            if (turn == 1) continue;
            GA_Elem_maximum(g[turn], g[turn + 1], out);
            check_only_nan(type, out, at);
            GA_Elem_minimum(g[turn], g[turn + 1], out);
            check_only_nan(type, out, at);
        }
        for (int turn = 0; turn < 2; turn++) { /* one NaN, then a later one too */
            double sum = 0, largest = 0;
            GA_Norm1(a, &sum);
            GA_Norm_infinity(a, &largest);
            CHECK(isnan(sum) && isnan(largest));
            NGA_Select_elem(a, "max", &x, &found);
            CHECK(is_nan(type, x) && found == at);
            NGA_Select_elem(a, "min", &x, &found);
            CHECK(is_nan(type, x) && found == at);
            set(a, LENGTH - 1, LENGTH - 1, nan);
        }
        GA_Destroy(a), GA_Destroy(b), GA_Destroy(c), GA_Destroy(out);
    }
}

TEST(nan_in_any_operand_of_a_step) {
    for (int trial = 0; trial < 36; trial++) {
        int type = floating_types[trial % 3], spoiled = trial / 3 % 4, at = draw(0, LENGTH - 1);
        int direction = trial / 12 - 1;
        test_context("type %d, direction %d, NaN at %d of operand %d", type, direction, at,
                     spoiled);
        int g[] = {filled(type, 2), filled(type, direction), filled(type, 1), filled(type, 3)};
        set(g[spoiled], at, at, number_of(type, NAN, 0));
        number steps[3];
        GA_Step_max(g[0], g[1], steps);
        CHECK_EQ(is_nan(type, steps[0]), spoiled < 2);
        GA_Step_bound_info(g[0], g[1], g[2], g[3], steps, steps + 1, steps + 2);
        for (int i = 0; i < 3; i++) CHECK(is_nan(type, steps[i]));
        for (int i = 0; i < 4; i++) GA_Destroy(g[i]);
    }
}

/* ---- empty patches ---- */

typedef struct {
    int lo[3], hi[3];
} bounds;

/* Empty along one axis at least. The others may be anything that doesn't run backwards. */
static bounds draw_empty(int ndim) {
    bounds b;
    for (int d = 0; d < ndim; d++) {
        b.lo[d] = draw(-3, 12);
        b.hi[d] = b.lo[d] + draw(-1, 12);
    }
    int d = draw(0, ndim - 1);
    b.hi[d] = b.lo[d] - 1;
    return b;
}

/* To a collective operation, so is a range that runs backwards by any length. */
static bounds draw_backwards(int ndim) {
    bounds b = draw_empty(ndim);
    for (int d = 0; d < ndim; d++) b.hi[d] -= draw(0, 1) * draw(0, 5);
    return b;
}

#define ON(g, b) g, (b).lo, (b).hi

static void operate_on_nothing(int g, int mirrored, int ndim) {
    bounds a = draw_backwards(ndim), b = draw_backwards(ndim), c = draw_backwards(ndim),
           d = draw_backwards(ndim);
    double two = 2, steps[3];
    char op = "NT"[draw(0, 1)];
    NGA_Zero_patch(ON(g, a));
    NGA_Fill_patch(ON(g, a), &two);
    NGA_Scale_patch(ON(g, a), &two);
    GA_Add_constant_patch(ON(g, a), &two);
    GA_Abs_value_patch(ON(g, a));
    GA_Recip_patch(ON(g, a));
    NGA_Copy_patch(op, ON(g, a), ON(g, b));
    NGA_Add_patch(&two, ON(g, a), &two, ON(g, b), ON(g, c));
    GA_Elem_multiply_patch(ON(g, a), ON(g, b), ON(g, c));
    GA_Elem_divide_patch(ON(g, a), ON(g, b), ON(g, c));
    GA_Elem_maximum_patch(ON(g, a), ON(g, b), ON(g, c));
    GA_Elem_minimum_patch(ON(g, a), ON(g, b), ON(g, c));
    GA_Median_patch(ON(g, a), ON(g, b), ON(g, c), ON(g, d));
    NGA_Matmul_patch(op, 'N', &two, &two, ON(g, a), ON(g, b), ON(g, c));
    NGA_Merge_distr_patch(ON(mirrored, a), ON(g, b));
    CHECK(NGA_Ddot_patch(g, op, a.lo, a.hi, g, 'N', b.lo, b.hi) == 0);
    GA_Step_max_patch(ON(g, a), ON(g, b), steps);
    CHECK(steps[0] == 1e307);
    GA_Step_bound_info_patch(ON(g, a), ON(g, b), ON(g, c), ON(g, d), steps, steps + 1, steps + 2);
    CHECK(steps[0] == 1e307);
    CAPTURE(stdout, NGA_Print_patch(ON(g, a), draw(0, 1)));
    if (ndim > 1) return;
    int packed = -1, unpacked = -1;
    GA_Patch_enum(g, a.lo[0], a.hi[0], &two, &two);
    GA_Scan_copy(g, g, g, a.lo[0], a.hi[0]);
    GA_Scan_add(g, g, g, a.lo[0], a.hi[0], 0);
    GA_Pack(g, g, g, a.lo[0], a.hi[0], &packed);
    GA_Unpack(g, g, g, a.lo[0], a.hi[0], &unpacked);
    CHECK(packed == 0 && unpacked == 0);
}

static void transfer_nothing(int g, int ndim) {
    bounds a = draw_empty(ndim);
    int ld[] = {13, 13}, skip[] = {2, 2, 2};
    double value = 5;
    ga_nbhdl_t request;
    NGA_Put(ON(g, a), &value, ld);
    NGA_Acc(ON(g, a), &value, ld, &value);
    NGA_Get(ON(g, a), &value, ld);
    NGA_NbGet(ON(g, a), &value, ld, &request);
    NGA_NbWait(&request);
    NGA_Strided_put(ON(g, a), skip, &value, ld);
    NGA_Periodic_put(ON(g, a), &value, ld);
    NGA_Periodic_get(ON(g, a), &value, ld);
    NGA_Get_ghost_block(ON(g, a), &value, ld);
    double *address = NULL;
    NGA_Access(ON(g, a), &address, ld);
    NGA_Release_update(ON(g, a));
    CHECK(value == 5 && NGA_Locate_nnodes(ON(g, a)) == 0);
}

TEST(empty_patches_lie_anywhere) {
    for (int ndim = 1; ndim <= 3; ndim++) {
        int dims[] = {7, 5, 6}, g = NGA_Create(C_DBL, ndim, dims, "kept", NULL);
        int mirrored = NGA_Create_config(C_DBL, ndim, dims, "copies", NULL, GA_Pgroup_get_mirror());
        double before, after;
        GA_Fill(g, &(double){-3});
        before = GA_Ddot(g, g);
        for (int trial = 0; trial < 8; trial++) {
            test_context("%d dimensions, trial %d", ndim, trial);
            operate_on_nothing(g, mirrored, ndim);
            transfer_nothing(g, ndim);
        }
        NGA_Select_elem(g, "max", &after, dims);
        CHECK(after == -3 && GA_Ddot(g, g) == before);
        GA_Destroy(g), GA_Destroy(mirrored);
    }
}

TEST(a_product_over_an_empty_range_only_scales) {
    int small = NGA_Create(C_DBL, 2, (int[]){40, 40}, "factor", NULL);
    int c = NGA_Create(C_DBL, 2, (int[]){90, 70}, "product", NULL);
    double two = 2, norm;
    GA_Fill(small, &(double){NAN});
    for (int trial = 0; trial < 8; trial++) {
        int k = draw(-3, 50), shift = draw(-50, 50);
        GA_Fill(c, &(double){1});
        NGA_Matmul_patch(
            "NT"[trial % 2], "NT" [trial / 2 % 2], &two, &two, small, (int[]) { shift, k },
            (int[]){shift + 89, k - 1}, small, (int[]){k, 0}, (int[]){k - 1, 69}, c, (int[]){0, 0},
            (int[]){89, 69});
        /* No rows of C: that leaves B as the only patch with elements. */
        GA_Matmul_patch('N', 'N', &two, &two, small, k, k - 1, 0, 4, small, 0, 4, 0, 2, c, k, k - 1,
                        0, 2);
        GA_Norm1(c, &norm);
        CHECK(norm == 2 * 90 * 70);
    }
    GA_Destroy(small), GA_Destroy(c);
}

TEST(norms_of_nothing) {
    int g = NGA_Create(C_DCPL, 2, (int[]){3, 0}, "nothing", NULL);
    double sum = -1, largest = -1;
    GA_Norm1(g, &sum);
    GA_Norm_infinity(g, &largest);
    CHECK(sum == 0 && largest == 0);
    GA_Destroy(g);
}
