/* Operations on matrices: transposes, diagonals, and the scaling of rows and columns. */
#include <math.h>

#include "tests/ga/sweep/sweep.h"

enum { MOST_ELEMENTS = 600 };

static int64_t rows(const array *a) { return a->shape.extent.at[0]; }
static int64_t columns(const array *a) { return a->shape.extent.at[1]; }
static value *entry(const array *a, int64_t i, int64_t j) { return &a->values[i * columns(a) + j]; }

static array *scratch_matrix(int64_t row_count, int64_t column_count) {
    return scratch_array(episode.type, (box){.ndim = 2, .extent = {{row_count, column_count}}});
}

static array *scratch_vector(int64_t length) {
    return scratch_array(episode.type, (box){.ndim = 1, .extent = {{length}}});
}

static array *draw_matrix(void) {
    array *a = draw_array();
    if (a->shape.ndim != 2) a = scratch_array(episode.type, draw_shape(2, MOST_ELEMENTS));
    note(" %s", a->name);
    return a;
}

static array *scratch_square(void) {
    int64_t order = draw(0, one_in(10) ? 150 : 20);
    return scratch_matrix(order, order);
}

static void transpose(const void *unused) {
    (void)unused;
    array *a = draw_matrix();
    array *b = scratch_matrix(columns(a), rows(a));
    draw_sync_mask();
    GA_Transpose(a->handle, b->handle);
    for (int64_t i = 0; i < rows(a); i++)
        for (int64_t j = 0; j < columns(a); j++) *entry(b, j, i) = *entry(a, i, j);
}

static void transpose_in_place(const void *unused) {
    (void)unused;
    array *a = scratch_square();
    draw_sync_mask();
    GA_Transpose(a->handle, a->handle);
    for (int64_t i = 0; i < rows(a); i++) {
        for (int64_t j = 0; j < i; j++) {
            value below = *entry(a, i, j);
            *entry(a, i, j) = *entry(a, j, i);
            *entry(a, j, i) = below;
        }
    }
}

static void symmetrize(const void *unused) {
    (void)unused;
    array *a = scratch_square();
    draw_sync_mask();
    GA_Symmetrize(a->handle);
    for (int64_t i = 0; i < rows(a); i++) {
        for (int64_t j = 0; j < i; j++) {
            value mean = (*entry(a, i, j) + *entry(a, j, i)) / 2;
            if (a->type->class == INTEGER) mean = trunc(creal(mean));
            *entry(a, i, j) = *entry(a, j, i) = mean;
        }
    }
}

typedef enum { ZERO, SHIFT, SET, ADD, GET } diagonal_call;

static void on_diagonal(const void *variant) {
    diagonal_call call = *(const diagonal_call *)variant;
    array *a = draw_matrix();
    array *v = scratch_vector(smaller(rows(a), columns(a)));
    value shift = draw_value(a->type);
    scalar constant = to_scalar(a->type, shift);
    draw_sync_mask();
    switch (call) {
    case ZERO: GA_Zero_diagonal(a->handle); break;
    case SHIFT: GA_Shift_diagonal(a->handle, &constant); break;
    case SET: GA_Set_diagonal(a->handle, v->handle); break;
    case ADD: GA_Add_diagonal(a->handle, v->handle); break;
    case GET: GA_Get_diag(a->handle, v->handle); break;
    }
    for (int64_t i = 0; i < rows(v); i++) {
        switch (call) {
        case ZERO: *entry(a, i, i) = 0; break;
        case SHIFT: *entry(a, i, i) += shift; break;
        case SET: *entry(a, i, i) = v->values[i]; break;
        case ADD: *entry(a, i, i) += v->values[i]; break;
        case GET: v->values[i] = *entry(a, i, i); break;
        }
    }
}

static void scale_along(const void *variant) {
    int axis = *(const int *)variant;
    array *a = draw_matrix();
    array *v = scratch_vector(a->shape.extent.at[axis]);
    draw_sync_mask();
    (axis == 0 ? GA_Scale_rows : GA_Scale_cols)(a->handle, v->handle);
    for (int64_t i = 0; i < rows(a); i++)
        for (int64_t j = 0; j < columns(a); j++) *entry(a, i, j) *= v->values[axis == 0 ? i : j];
}

const step matrix_steps[] = {
    {"Transpose", ANY_TYPE, transpose, NULL},
    {"Transpose in place", ANY_TYPE, transpose_in_place, NULL},
    {"Symmetrize", NUMERIC, symmetrize, NULL},
    {"Zero_diagonal", ANY_TYPE, on_diagonal, &(const diagonal_call){ZERO}},
    {"Shift_diagonal", NUMERIC, on_diagonal, &(const diagonal_call){SHIFT}},
    {"Set_diagonal", ANY_TYPE, on_diagonal, &(const diagonal_call){SET}},
    {"Add_diagonal", NUMERIC, on_diagonal, &(const diagonal_call){ADD}},
    {"Get_diag", ANY_TYPE, on_diagonal, &(const diagonal_call){GET}},
    {"Scale_rows", NUMERIC, scale_along, &(const int){0}},
    {"Scale_cols", NUMERIC, scale_along, &(const int){1}},
    {0},
};
