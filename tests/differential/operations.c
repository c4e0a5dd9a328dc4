/* The results of the collective operations. */
#include <stddef.h>

#include "tests/differential/transcript.h"

/* Runs a call on fresh operands, and writes down the array that it changes. */
#define SAY_AFTER(call, result)                                                                    \
    do {                                                                                           \
        numbered(g_a, 37);                                                                         \
        numbered(g_b, 91);                                                                         \
        numbered(g_c, 53);                                                                         \
        call;                                                                                      \
        say_array(#call, result);                                                                  \
    } while (0)

static double alpha = 1.5, beta = -0.25;

static int new_matrix(int rows, int columns) {
    return NGA_Create(C_DBL, 2, INTS(rows, columns), "matrix", NULL);
}

static int new_vector(int length) { return NGA_Create(C_DBL, 1, &length, "vector", NULL); }

static void destroy_all(int g_a, int g_b, int g_c) {
    GA_Destroy(g_a);
    GA_Destroy(g_b);
    GA_Destroy(g_c);
}

static void say_elementwise(void) {
    int g_a = new_matrix(ROWS, COLUMNS);
    int g_b = new_matrix(ROWS, COLUMNS);
    int g_c = new_matrix(ROWS, COLUMNS);
    SAY_AFTER(GA_Add(&alpha, g_a, &beta, g_b, g_a), g_a);
    SAY_AFTER(GA_Add_constant(g_a, &alpha), g_a);
    SAY_AFTER(GA_Abs_value(g_a), g_a);
    SAY_AFTER(GA_Recip(g_a), g_a);
    SAY_AFTER(GA_Elem_multiply(g_a, g_b, g_c), g_c);
    SAY_AFTER(GA_Elem_divide(g_a, g_b, g_c), g_c);
    SAY_AFTER(GA_Elem_maximum(g_a, g_b, g_c), g_c);
    SAY_AFTER(GA_Elem_minimum(g_a, g_b, g_c), g_c);
    SAY_AFTER(GA_Median(g_a, g_b, g_c, g_c), g_c);
    SAY_AFTER(GA_Shift_diagonal(g_a, &alpha), g_a);

    int *lo = INTS(1, 2);
    int *hi = INTS(4, 7);
    int *tall_lo = INTS(0, 5);
    int *tall_hi = INTS(5, 8);
    SAY_AFTER(NGA_Fill_patch(g_a, lo, hi, &alpha), g_a);
    SAY_AFTER(NGA_Scale_patch(g_a, lo, hi, &beta), g_a);
    SAY_AFTER(NGA_Copy_patch('N', g_a, lo, hi, g_b, tall_lo, tall_hi), g_b);
    SAY_AFTER(NGA_Copy_patch('T', g_a, lo, hi, g_b, tall_lo, tall_hi), g_b);
    SAY_AFTER(NGA_Add_patch(&alpha, g_a, tall_lo, tall_hi, &beta, g_b, lo, hi, g_c, lo, hi), g_c);
    SAY(GA_Ddot(g_a, g_b));
    SAY(NGA_Ddot_patch(g_a, 'N', lo, hi, g_b, 'N', tall_lo, tall_hi));
    SAY(NGA_Ddot_patch(g_a, 'N', lo, hi, g_b, 'T', tall_lo, tall_hi));

    double result = 0;
    SAY((GA_Norm1(g_a, &result), result));
    SAY((GA_Norm_infinity(g_a, &result), result));
    int place[2];
    SAY((NGA_Select_elem(g_a, "min", &result, place), result));
    say_ints("at", place, 2);
    destroy_all(g_a, g_b, g_c);
}

static void say_matrices(void) {
    int g_a = new_matrix(ROWS, COLUMNS);
    int g_b = new_matrix(COLUMNS, ROWS);
    int g_c = new_matrix(ROWS, ROWS);
    int g_short = numbered(new_vector(ROWS), 0);
    int g_long = numbered(new_vector(COLUMNS), 0);
    SAY_AFTER(GA_Transpose(g_a, g_b), g_b);
    SAY_AFTER(GA_Symmetrize(g_c), g_c);
    SAY_AFTER(GA_Dgemm('N', 'N', ROWS, ROWS, COLUMNS, alpha, g_a, g_b, beta, g_c), g_c);
    SAY_AFTER(GA_Scale_rows(g_a, g_short), g_a);
    SAY_AFTER(GA_Scale_cols(g_a, g_long), g_a);
    SAY_AFTER(GA_Add_diagonal(g_c, g_short), g_c);
    SAY_AFTER(GA_Get_diag(g_c, g_short), g_short);
    destroy_all(g_a, g_b, g_c);
    GA_Destroy(g_short);
    GA_Destroy(g_long);
}

static void say_sequences(void) {
    enum { LENGTH = 29 };
    int g_a = new_vector(LENGTH);
    int g_b = new_vector(LENGTH);
    int g_c = new_vector(LENGTH);
    int g_mask = NGA_Create(C_INT, 1, INTS(LENGTH), "mask", NULL);
    GA_Zero(g_mask);
    if (GA_Nodeid() == 0) NGA_Scatter_flat(g_mask, INTS(1, 1, 1, 1, 1), INTS(0, 3, 4, 20, 28), 5);
    int count = 0;
    SAY_AFTER(GA_Patch_enum(g_a, 0, LENGTH - 1, &alpha, &beta), g_a);
    SAY_AFTER(GA_Scan_copy(g_a, g_b, g_mask, 0, LENGTH - 1), g_b);
    SAY_AFTER(GA_Scan_add(g_a, g_b, g_mask, 0, LENGTH - 1, 0), g_b);
    SAY_AFTER(GA_Scan_add(g_a, g_b, g_mask, 0, LENGTH - 1, 1), g_b);
    SAY_AFTER(GA_Pack(g_a, g_b, g_mask, 0, LENGTH - 1, &count), g_b);
    SAY_AFTER(GA_Unpack(g_a, g_b, g_mask, 0, LENGTH - 1, &count), g_b);
    SAY(count);
    destroy_all(g_a, g_b, g_c);
    GA_Destroy(g_mask);
}

void transcribe_operations(void) {
    say("== operations\n");
    say_elementwise();
    say_matrices();
    say_sequences();
}
