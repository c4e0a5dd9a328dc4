/* The C side of tensors.f90. */
#include "ga/api/tensors.h"

#include "ga/api/fortran/module/arguments.h"

/* A bound that is left out is that of the array. */
static GRT_STATUS read_bounds(int handle, char name, const integers given[2],
                              int64_t bounds[2][MAX_AXES], tensor_patch *patch) {
    if (given[0].count == ABSENT && given[1].count == ABSENT) return 0;
    array *a;
    GRT_TRY(array_find(handle, &a));
    for (int end = 0; end < 2; end++) {
        char word[] = {name, '_', end ? 'h' : 'l', end ? 'i' : 'o', 0};
        GRT_TRY(api_blame(a, check_integers(&given[end], word, a->layout.ndim)));
        for (int d = 0; d < a->layout.ndim; d++)
            bounds[end][d] = given[end].count != ABSENT ? given[end].value[d]
                             : end                      ? a->layout.axis[d].extent
                                                        : 1;
    }
    patch->lo = bounds[0];
    patch->hi = bounds[1];
    return 0;
}

static GRT_STATUS contract(const char *formula, int conjugate, const number *alpha,
                           const number *beta, const int arrays[3], const integers given[3][2]) {
    grt_number by[2];
    int64_t bounds[3][2][MAX_AXES];
    tensor_patch patch[3];
    int status = read_scalar(alpha, "alpha", 1, arrays[2], &by[0]);
    if (!status) status = read_scalar(beta, "beta", 0, arrays[2], &by[1]);
    if (!status && conjugate < 0)
        status = GRT_FAIL(ARMCIX_ERR_ARGUMENT, "conjugate_a and conjugate_b must be logical");
    for (int t = 0; t < 3; t++) {
        patch[t] = (tensor_patch){.handle = arrays[t]};
        if (!status) status = read_bounds(arrays[t], "abc"[t], given[t], bounds[t], &patch[t]);
    }
    return api_contract(MODULE_FACE, status, formula, (unsigned)conjugate, &by[0], patch[0],
                        patch[1], &by[1], patch[2]);
}

int garray_contract_patches(const char *formula, int conjugate, const number *alpha,
                            const number *beta, const int arrays[3], const integers bounds[3][2]) {
    return module_leave("garray_contract",
                        OBSERVED(contract(formula, conjugate, alpha, beta, arrays, bounds)));
}

int garray_create_result(int *c, const char *formula, int a, int b, const char *name) {
    return module_leave("garray_create_for_contraction",
                        OBSERVED(api_create_for_contraction(MODULE_FACE, formula, a, b, name, c)));
}
