#include "ga/api/tensors.h"

#include "ga/api/matrices.h"
#include "ga/api/views.h"
#include "ga/tensor/contraction.h"
#include "gax.h"

_Static_assert((int)GAX_CONJUGATE_A == IN_A && (int)GAX_CONJUGATE_B == IN_B, "one set of bits");

static GRT_STATUS read_formula(const char *formula, const int axes[TENSORS], contraction *c) {
    GRT_TRY(api_require(formula, "the formula"));
    if (c->conjugates & ~(unsigned)(IN_A | IN_B))
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT,
                        "`conjugate` is %u, but may hold only GAX_CONJUGATE_A and GAX_CONJUGATE_B",
                        c->conjugates);
    return formula_read(formula, axes, c);
}

/* Gives the number of axes. */
static int read_patch(face f, tensor_patch given, view *v, int *status) {
    const array *a = v->array = given_array(given.handle, status);
    if (*status) return 0;
    box patch = layout_whole(&a->layout);
    if (given.lo || given.hi) *status = api_patch(f, a, given.lo, given.hi, &patch);
    if (!*status) *v = view_of_patch(a, &patch);
    return a->layout.ndim;
}

GRT_STATUS api_contract(face f, int status, const char *formula, unsigned conjugate,
                        const void *alpha, tensor_patch a, tensor_patch b, const void *beta,
                        tensor_patch c) {
    contraction call = {.has_b = b.handle != GAX_NO_ARRAY,
                        .alpha = alpha,
                        .beta = beta,
                        .conjugates = conjugate,
                        .face = f};
    const tensor_patch given[] = {a, b, c};
    int axes[TENSORS] = {0};
    for (int t = 0; t < TENSORS; t++)
        if (t != TENSOR_B || call.has_b)
            axes[t] = read_patch(f, given[t], &call.tensor[t].view, &status);
    CHECK_NEXT(&status, read_formula(formula, axes, &call));
    return tensor_contract(status, &call);
}

GRT_STATUS api_contract_views(const char *formula, unsigned conjugate, const void *alpha,
                              const GAX_View *a, const GAX_View *b, const void *beta,
                              const GAX_View *c) {
    static const char *const roles[] = {"the first input", "the second input", "the output"};
    contraction call = {
        .has_b = b, .alpha = alpha, .beta = beta, .conjugates = conjugate, .face = C64_FACE};
    const GAX_View *given[] = {a, b, c};
    int status = 0, axes[TENSORS] = {0};
    for (int t = 0; t < TENSORS; t++) {
        view *v = &call.tensor[t].view;
        if (!status && (t != TENSOR_B || b))
            status = (t == TENSOR_C ? api_array_view : api_view)(given[t], roles[t], v);
        if (!given[t]) continue;
        axes[t] = given[t]->ndim;
        /* After a failure, the arrays still tell which ranks make the call. */
        if (status && !given[t]->data) v->array = given_array(given[t]->array, &status);
    }
    CHECK_NEXT(&status, read_formula(formula, axes, &call));
    return tensor_contract(status, &call);
}

GRT_STATUS api_create_for_contraction(face f, const char *formula, int64_t g_a, int64_t g_b,
                                      const char *name, int *g_c) {
    contraction call = {.has_b = g_b != GAX_NO_ARRAY, .face = f};
    int status = api_require(g_c, "the place for the handle"), axes[] = {0, 0, -1};
    for (int t = TENSOR_A; t < TENSOR_B + call.has_b; t++)
        axes[t] = read_patch(f, (tensor_patch){.handle = t == TENSOR_A ? g_a : g_b},
                             &call.tensor[t].view, &status);
    CHECK_NEXT(&status, read_formula(formula, axes, &call));
    array *made = NULL;
    status = tensor_create_result(status, &call, name ? name : "", &made);
    if (g_c) *g_c = status ? GAX_NO_ARRAY : made->handle;
    return status;
}
