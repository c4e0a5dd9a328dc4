#include "ga/api/matrices.h"

#include <ctype.h>

const array *given_array(int64_t handle, int *status) {
    array *a = NULL;
    if (!*status) return (*status = array_find(handle, &a)) ? NULL : a;
    a = array_lookup(handle);
    return a && a->segment ? a : NULL;
}

matrix given_columns(face f, int64_t handle, int *status) {
    const array *a = given_array(handle, status);
    if (!a) return (matrix){0};
    if (a->layout.ndim > 2)
        CHECK_NEXT(status, ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT,
                                      "it has %d dimensions, but a matrix has 2 and a vector 1",
                                      a->layout.ndim));
    return matrix_of(a, f);
}

matrix given_matrix(face f, int64_t handle, int *status) {
    matrix m = given_columns(f, handle, status);
    return f.reversed && m.axis[COLUMNS] != NO_AXIS ? matrix_transposed(m) : m;
}

static GRT_STATUS refuse_letter(const char *what, unsigned char letter, const char *allowed) {
    if (isprint(letter))
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the %s is '%c', but must be %s", what, letter,
                        allowed);
    return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the %s has the code %d, but must be %s", what, letter,
                    allowed);
}

matrix_op given_op(char letter, int *status) {
    int op = toupper((unsigned char)letter);
    if (op == AS_IS || op == TRANSPOSED || op == ADJOINT) return op;
    CHECK_NEXT(status, refuse_letter("transposition", letter, "'N', 'T' or 'C'"));
    return AS_IS;
}

triangle given_triangle(char letter, int *status) {
    int part = toupper((unsigned char)letter);
    if (part == LOWER || part == UPPER) return part;
    CHECK_NEXT(status, refuse_letter("triangle", letter, "'L' or 'U'"));
    return LOWER;
}
