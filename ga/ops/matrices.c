/* Operations on matrices. Each is a copy or a map, whose operands take their elements in a special
 * order. Checks here depend on shapes alone, so all ranks reach the same verdict. */
#include <inttypes.h>

#include "ga/ops/operations.h"

static int64_t extent_of(const array *a, int axis) { return a->layout.axis[axis].extent; }

static GRT_STATUS check_matrix(const array *a) {
    if (a->layout.ndim == 2) return 0;
    return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "it has %d dimensions, but this call needs 2",
                      a->layout.ndim);
}

static GRT_STATUS check_vector(face f, const array *vector, int64_t length, const array *matrix) {
    box shape = layout_whole(&vector->layout);
    if (shape.ndim == 1 && shape.hi[0] == length) return 0;
    return ARRAY_FAIL(vector, ARMCIX_ERR_ARGUMENT,
                      "its shape is %s, but '%s' needs a vector of %" PRId64,
                      face_shape_text(f, &shape).text, matrix->name, length);
}

GRT_STATUS ops_transpose(face f, const array *to, const array *from) {
    GRT_TRY(check_matrix(from));
    GRT_TRY(check_matrix(to));
    box corner = {.ndim = 2, .hi = {extent_of(from, 1), extent_of(from, 0)}},
        room = layout_whole(&to->layout);
    if (corner.hi[0] > room.hi[0] || corner.hi[1] > room.hi[1])
        return ARRAY_FAIL(
            to, ARMCIX_ERR_ARGUMENT, "its shape is %s, but the transpose of '%s' needs %s",
            face_shape_text(f, &room).text, from->name, face_shape_text(f, &corner).text);
    return ops_copy(f, view_of_patch(to, &corner), operand_transposed(view_of_array(from)));
}

GRT_STATUS ops_symmetrize(face f, const array *a) {
    operand plain = view_of_array(a), swapped = plain;
    int last = plain.loops - 1;
    if (last < 1 || plain.extent[last] != plain.extent[last - 1])
        return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "its shape is %s, which isn't square",
                          view_shape_text(f, &plain).text);
    swapped.stride[last] = plain.stride[last - 1];
    swapped.stride[last - 1] = plain.stride[last];
    return ops_map(f, MAP_MEAN, (operand[]){plain, plain, swapped}, NULL, NULL);
}

static GRT_STATUS diagonal_of(const array *matrix, operand *diagonal) {
    GRT_TRY(check_matrix(matrix));
    int64_t length = grt_min(extent_of(matrix, 0), extent_of(matrix, 1));
    *diagonal = view_of_patch(matrix, &(box){.ndim = 2, .hi = {length, length}});
    diagonal->loops = 1;
    diagonal->stride[0] += diagonal->stride[1];
    return 0;
}

GRT_STATUS ops_diagonal(face f, diagonal_op op, const array *matrix, const array *vector) {
    operand diagonal, values = view_of_array(vector);
    GRT_TRY(diagonal_of(matrix, &diagonal));
    GRT_TRY(check_vector(f, vector, diagonal.extent[0], matrix));
    if (op == DIAGONAL_GET) return ops_copy(f, values, diagonal);
    if (op == DIAGONAL_SET) return ops_copy(f, diagonal, values);
    return ops_map(f, MAP_SUM, (operand[]){diagonal, diagonal, values}, NULL, NULL);
}

GRT_STATUS ops_zero_diagonal(face f, const array *matrix) {
    operand diagonal;
    GRT_TRY(diagonal_of(matrix, &diagonal));
    return ops_fill(f, diagonal, NULL);
}

GRT_STATUS ops_shift_diagonal(face f, const array *matrix, const void *constant) {
    operand diagonal;
    GRT_TRY(diagonal_of(matrix, &diagonal));
    return ops_map(f, MAP_SHIFT, (operand[]){diagonal, diagonal}, constant, NULL);
}

GRT_STATUS ops_scale_along(face f, const array *matrix, int axis, const array *vector) {
    GRT_TRY(check_matrix(matrix));
    GRT_TRY(check_vector(f, vector, extent_of(matrix, axis), matrix));
    operand elements = view_of_array(matrix), factors = elements;
    factors.array = vector;
    factors.type = vector->type;
    factors.stride[axis] = 1;
    factors.stride[1 - axis] = 0;
    return ops_map(f, MAP_MULTIPLY, (operand[]){elements, elements, factors}, NULL, NULL);
}
