#include "ga/linalg/systems.h"

#include <inttypes.h>

GRT_STATUS check_square(const matrix *a, const matrix *result) {
    GRT_TRY(matrix_check_square(a));
    return matrix_check_shape(result, a->extent[ROWS], a->extent[ROWS]);
}

GRT_STATUS check_system(const matrix *a, const matrix *rhs, const matrix *x) {
    GRT_TRY(matrix_check_square(a));
    GRT_TRY(matrix_check_shape(rhs, a->extent[ROWS], rhs->extent[COLUMNS]));
    return matrix_check_shape(x, a->extent[ROWS], rhs->extent[COLUMNS]);
}

void refuse_singular(bridge *b, int64_t pivot) {
    b->status = ARRAY_FAIL(b->operands.each[0]->array, ARMCIX_ERR_MATRIX,
                           "it is singular: pivot %" PRId64 " is zero", pivot + 1);
}
