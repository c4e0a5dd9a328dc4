/* The calls of gax-tensors.h. */
#include "ga/api/tensors.h"
#include "gax-tensors.h"

static tensor_patch all_of(int g) { return (tensor_patch){g, NULL, NULL}; }

int GAX_Contract(const char *formula, const void *alpha, int g_a, int g_b, const void *beta,
                 int g_c) {
    return OBSERVED(
        api_contract(C64_FACE, 0, formula, 0, alpha, all_of(g_a), all_of(g_b), beta, all_of(g_c)));
}

int GAX_Contract_conjugate(const char *formula, unsigned conjugate, const void *alpha, int g_a,
                           int g_b, const void *beta, int g_c) {
    return OBSERVED(api_contract(C64_FACE, 0, formula, conjugate, alpha, all_of(g_a), all_of(g_b),
                                 beta, all_of(g_c)));
}

int GAX_Contract_patch(const char *formula, unsigned conjugate, const void *alpha, int g_a,
                       const int64_t alo[], const int64_t ahi[], int g_b, const int64_t blo[],
                       const int64_t bhi[], const void *beta, int g_c, const int64_t clo[],
                       const int64_t chi[]) {
    return OBSERVED(api_contract(C64_FACE, 0, formula, conjugate, alpha,
                                 (tensor_patch){g_a, alo, ahi}, (tensor_patch){g_b, blo, bhi}, beta,
                                 (tensor_patch){g_c, clo, chi}));
}

int GAX_Contract_views(const char *formula, unsigned conjugate, const void *alpha,
                       const GAX_View *a, const GAX_View *b, const void *beta, const GAX_View *c) {
    return OBSERVED(api_contract_views(formula, conjugate, alpha, a, b, beta, c));
}

int GAX_Create_for_contraction(const char *formula, int g_a, int g_b, const char *name, int *g_c) {
    return OBSERVED(api_create_for_contraction(C64_FACE, formula, g_a, g_b, name, g_c));
}
