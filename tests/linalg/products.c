/* Products. Their elements are small integers, so every result is exact. */
#include "tests/linalg/trials.h"

static double complex pick_scalar(void) { return pick(0, 3) ? small_integers(1, 1).at[0] : 0; }

/* What must be stored for op() to give `m`. */
static model stored(char op, model m) { return applied(op, m); }

static void check_product(int m, int n, int k, int (*place)(model)) {
    char op_a = pick_letter("NTCntc"), op_b = pick_letter("NTC");
    double complex alpha = pick_scalar(), beta = pick_scalar();
    bool forget_c = beta == 0 && trial_type != C_INT && trial_type != C_LONG;
    test_context("type %d, %c%c, %d x %d x %d", trial_type, op_a, op_b, m, n, k);
    model a = small_integers(m, k), b = small_integers(k, n), c = small_integers(m, n);
    if (forget_c) c = combined(NAN, c, 0, c);
    int g_a = place(stored(op_a, a)), g_b = place(stored(op_b, b)), g_c = place(c);
    CHECK_OK(GAX_Matmul(op_a, op_b, element_of(alpha), g_a, g_b, element_of(beta), g_c));
    CHECK_SAME(read_array(g_c), combined(alpha, times(a, b), beta, c));
}

static int regular_array(model m) { return array_laid_out(m, REGULAR); }

void product_trial(int order) {
    int m = pick(0, order), n = pick(1, order);
    check_product(m, n, pick(0, order), array_of);
}

TEST(product_on_every_layout) {
    for (int i = 0; i < 48; i++) {
        trial_start(i);
        product_trial(i % 3 ? 9 : 70);
    }
}

TEST(product_of_integers) {
    for (int i = 0; i < 8; i++) {
        trial_start(i);
        trial_type = i % 2 ? C_INT : C_LONG;
        check_product(pick(1, 20), 3 + i, i < 4 ? 40 : 900, array_of);
    }
}

TEST(product_of_tall_flat_and_thin_shapes) {
    static const int shapes[][3] = {{5, 7, 3000},  {1, 1, 999},   {3000, 5, 6},  {6, 3000, 5},
                                    {300, 1, 400}, {1, 300, 400}, {200, 300, 1}, {20, 3, 2000}};
    for (int i = 0; i < 16; i++) {
        trial_start(i + i / 8);
        const int *shape = shapes[i % 8];
        check_product(shape[0], shape[1], shape[2], i < 8 ? regular_array : array_of);
    }
}

/* Too large for the model's product, so C is checked by its product with a vector. */
static void check_large_product(int m, int n, int k, test_layout inputs, test_layout output) {
    test_context("%d x %d x %d, layouts %d and %d", m, n, k, inputs, output);
    model a = small_integers(m, k), b = small_integers(k, n), c = small_integers(m, n);
    int g_a = array_laid_out(a, inputs), g_b = array_laid_out(applied('C', b), inputs);
    int g_c = array_laid_out(c, output);
    CHECK_OK(GAX_Matmul('N', 'C', NULL, g_a, g_b, element_of(2), g_c));
    model probe = small_integers(n, 1);
    CHECK_SAME(times(read_array(g_c), probe),
               combined(1, times(a, times(b, probe)), 2, times(c, probe)));
}

TEST(product_in_many_steps) {
    trial_start(1);
    check_large_product(1100, 60, 700, CYCLIC, REGULAR);
    trial_start(1);
    check_large_product(300, 280, 600, REGULAR, REGULAR);
    if (test_size > 2) return; /* the tiles of C below pass their bound only on few ranks */
    trial_start(1);
    check_large_product(600, 1000, 20, REGULAR, SCALAPACK);
}

TEST(product_with_vectors) {
    for (int i = 0; i < 8; i++) {
        trial_start(i);
        int m = pick(2, 50), n = pick(2, 50);
        model a = small_integers(m, n), x = small_integers(n, 1), y = small_integers(m, 1);
        int g_a = array_of(a), g_x = vector_of(x), g_y = vector_of(y);
        int dot = vector_of(zeros(1, 1));
        CHECK_OK(GAX_Matmul('C', 'N', NULL, g_x, g_x, NULL, dot));
        CHECK_SAME(read_array(dot), times(applied('C', x), x));
        CHECK_OK(GAX_Matmul('N', 'N', NULL, g_a, g_x, element_of(-1), g_y));
        y = combined(1, times(a, x), -1, y);
        CHECK_SAME(read_array(g_y), y);
        char op = pick_letter("NC");
        CHECK_OK(
            GAX_Matmul('N', op, NULL, g_y, op == 'N' ? g_a : array_of(applied(op, a)), NULL, g_x));
        CHECK_SAME(read_array(g_x), times(applied('T', a), y));
    }
}

TEST(product_whose_output_is_an_input) {
    for (int i = 0; i < 12; i++) {
        trial_start(i);
        int n = pick(1, 60);
        model a = small_integers(n, n), b = small_integers(n, n);
        int g_a = array_of(a), g_b = i % 3 ? array_of(b) : g_a;
        if (g_b == g_a) b = a;
        double complex beta = pick_scalar();
        bool left = i % 3 == 1;
        CHECK_OK(GAX_Matmul('T', 'N', NULL, g_a, g_b, element_of(beta), left ? g_a : g_b));
        CHECK_SAME(read_array(left ? g_a : g_b),
                   combined(1, times(applied('T', a), b), beta, left ? a : b));
    }
}

TEST(product_into_an_overlay_of_an_input) {
    trial_start(0);
    model a = small_integers(40, 40);
    int g_a = regular_array(a), overlay = GA_Create_handle();
    GA_Set_data(overlay, 2, (int[]){40, 40}, trial_type);
    CHECK(GA_Overlay(overlay, g_a));
    CHECK_OK(GAX_Matmul('N', 'N', NULL, g_a, g_a, NULL, overlay));
    CHECK_SAME(read_array(overlay), times(a, a));
    GA_Destroy(overlay);
}

static void classic_gemm(char op_a, char op_b, const int size[3], double complex alpha, int g_a,
                         int g_b, double complex beta, int g_c, bool wide) {
    void *x = element_of(alpha), *y = element_of(beta);
#define CALL(name, type)                                                                           \
    (wide ? name##64(op_a, op_b, size[0], size[1], size[2], *(type *)x, g_a, g_b, *(type *)y, g_c) \
          : name(op_a, op_b, size[0], size[1], size[2], *(type *)x, g_a, g_b, *(type *)y, g_c))
    switch (trial_type) {
    case C_FLOAT: CALL(GA_Sgemm, float); break;
    case C_DBL: CALL(GA_Dgemm, double); break;
    case C_SCPL: CALL(GA_Cgemm, SingleComplex); break;
    default: CALL(GA_Zgemm, DoubleComplex);
    }
#undef CALL
}

static void paste(model into, int row, int column, model part) {
    for (int i = 0; i < part.rows; i++)
        for (int j = 0; j < part.columns; j++) AT(into, row + i, column + j) = AT(part, i, j);
}

TEST(gemm_on_the_first_rows_and_columns) {
    for (int i = 0; i < 16; i++) {
        trial_start(i);
        int m = pick(1, 30), n = pick(1, 30), k = pick(0, 30);
        char op_a = pick_letter("NTC"), op_b = pick_letter("ntc");
        model a = small_integers(m + 2, k + 1), b = small_integers(k + 3, n),
              c = small_integers(m, n + 4);
        int g_a = array_of(stored(op_a, a)), g_b = array_of(stored(op_b, b)), g_c = array_of(c);
        classic_gemm(op_a, op_b, (int[]){m, n, k}, 2, g_a, g_b, -3, g_c, i >= 8);
        model product = times(part_of(a, 0, m, 0, k), part_of(b, 0, k, 0, n));
        paste(c, 0, 0, combined(2, product, -3, part_of(c, 0, m, 0, n)));
        CHECK_SAME(read_array(g_c), c);
    }
}

/* A matrix somewhere in an array of SIDE elements along each of 2 or 3 axes. */
enum { SIDE = 14 };
typedef struct {
    int handle, lo[3], hi[3];
    int64_t lo64[3], hi64[3];
    int first, row_step, column_step; /* in the model, after op() */
    model all;
} patch;

static patch pick_patch(int rows, int columns, char op, int ndim) {
    patch p = {.all = small_integers(SIDE, ndim == 2 ? SIDE : SIDE * SIDE)};
    p.handle = array_shaped(ndim, (int[]){SIDE, SIDE, SIDE}, pick(0, LAYOUT_COUNT - 1));
    write_array(p.handle, p.all);
    /* A vector pairs with its neighbour, and one element lies on the two fastest axes. */
    int fixed = ndim == 2                 ? -1
                : rows > 1 && columns > 1 ? pick(0, 2)
                : rows * columns > 1      ? 2 * pick(0, 1)
                                          : 0;
    int row_axis = fixed == 0, column_axis = fixed == 2 ? 1 : ndim - 1;
    int steps[] = {SIDE * SIDE, SIDE, 1}, *step = steps + 3 - ndim;
    p.row_step = step[op == 'N' ? row_axis : column_axis];
    p.column_step = step[op == 'N' ? column_axis : row_axis];
    for (int d = 0; d < ndim; d++) {
        int extent = d == row_axis ? rows : d == column_axis ? columns : 1;
        p.lo64[d] = p.lo[d] = pick(0, SIDE - extent);
        p.hi64[d] = p.hi[d] = p.lo[d] + extent - 1;
        p.first += p.lo[d] * (d == row_axis      ? p.row_step
                              : d == column_axis ? p.column_step
                                                 : step[d]);
    }
    return p;
}

static double complex *patch_element(const patch *p, int i, int j) {
    return &p->all.at[p->first + i * p->row_step + j * p->column_step];
}

TEST(matmul_patch_in_two_and_three_dimensions) {
    for (int trial = 0; trial < 32; trial++) {
        trial_start(trial);
        int longest = trial % 3 ? 12 : 2, m = pick(1, longest), n = pick(1, longest),
            k = pick(1, longest);
        char op_a = pick_letter("NT"), op_b = pick_letter("NT");
        test_context("trial %d, %c%c, %d x %d x %d", trial, op_a, op_b, m, n, k);
        patch a = pick_patch(m, k, op_a, pick(2, 3)), b = pick_patch(k, n, op_b, pick(2, 3));
        patch c = pick_patch(m, n, 'N', pick(2, 3));
        void *one = element_of(1);
        if (trial % 2)
            NGA_Matmul_patch(op_a, op_b, one, one, a.handle, a.lo, a.hi, b.handle, b.lo, b.hi,
                             c.handle, c.lo, c.hi);
        else
            NGA_Matmul_patch64(op_a, op_b, one, one, a.handle, a.lo64, a.hi64, b.handle, b.lo64,
                               b.hi64, c.handle, c.lo64, c.hi64);
        for (int i = 0; i < m; i++)
            for (int j = 0; j < n; j++)
                for (int l = 0; l < k; l++)
                    *patch_element(&c, i, j) += *patch_element(&a, i, l) * *patch_element(&b, l, j);
        CHECK_SAME(read_array(c.handle), c.all);
    }
}

TEST(matmul_patch_within_one_array) {
    for (int overlap = 0; overlap < 2; overlap++) {
        trial_start(overlap);
        model all = small_integers(50, 60);
        int g = array_of(all), row = overlap ? 10 : 25;
        NGA_Matmul_patch('N', 'N', element_of(1), element_of(0), g, (int[]){0, 0}, (int[]){19, 9},
                         g, (int[]){5, 20}, (int[]){14, 49}, g, (int[]){row, 3},
                         (int[]){row + 19, 32});
        paste(all, row, 3, times(part_of(all, 0, 20, 0, 10), part_of(all, 5, 10, 20, 30)));
        CHECK_SAME(read_array(g), all);
    }
}

TEST(matmul_patch_with_i_and_j_sees_arrays_as_fortran_does) {
    for (int wide = 0; wide < 2; wide++) {
        trial_start(wide);
        model a = small_integers(9, 8), b = small_integers(7, 10), c = small_integers(6, 11);
        int g_a = array_of(a), g_b = array_of(applied('T', b)), g_c = array_of(applied('T', c));
        void *one = element_of(1), *zero = element_of(0);
        if (wide)
            GA_Matmul_patch64('T', 'N', one, zero, g_a, 1, 3, 2, 5, g_b, 3, 6, 4, 8, g_c, 2, 4, 5,
                              9);
        else
            GA_Matmul_patch('T', 'N', one, zero, g_a, 1, 3, 2, 5, g_b, 3, 6, 4, 8, g_c, 2, 4, 5, 9);
        paste(c, 2, 5, times(part_of(a, 1, 3, 2, 4), part_of(b, 3, 4, 4, 5)));
        CHECK_SAME(read_array(g_c), applied('T', c));
    }
}
