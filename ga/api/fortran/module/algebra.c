/* The C side of the module garray: operations, linear algebra and files. */
#include <complex.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ga/api/files.h"
#include "ga/api/fortran/module/arguments.h"
#include "ga/api/linalg.h"
#include "ga/api/operations.h"

#define M MODULE_FACE

/* Runs `work` if this rank's own `checks` pass. Otherwise the other ranks of `a` fail too. */
#define CHECKED(a, checks, work) MODULE((status = (checks)) ? fail_together(a, status) : (work))

/* ---- Operations ---- */

int garray_fill(int a, const number *value) {
    grt_number scalar;
    int status;
    return CHECKED(a, read_scalar(value, "value", 0, a, &scalar),
                   api_fill(M, GIVEN_WHOLE(a), &scalar));
}

int garray_scale(int a, const number *alpha) {
    grt_number scalar;
    int status;
    return CHECKED(a, read_scalar(alpha, "alpha", 1, a, &scalar),
                   api_update(M, MAP_SCALE, GIVEN_WHOLE(a), &scalar));
}

static GRT_STATUS read_factors(int a, const number *alpha, const number *beta, double usual_beta,
                               grt_number factors[2]) {
    GRT_TRY(read_scalar(alpha, "alpha", 1, a, &factors[0]));
    return read_scalar(beta, "beta", usual_beta, a, &factors[1]);
}

int garray_add(const number *alpha, int a, const number *beta, int b, int c) {
    grt_number by[2];
    int status;
    return CHECKED(c, read_factors(c, alpha, beta, 1, by),
                   api_add(M, &by[0], GIVEN_WHOLE(a), &by[1], GIVEN_WHOLE(b), GIVEN_WHOLE(c)));
}

int garray_copy(int from, int to) { return MODULE(api_copy(M, from, to)); }
int garray_transpose(int from, int to) { return MODULE(api_transpose(M, from, to)); }

int garray_dot(int a, int b, const descriptor *result) {
    array *found;
    int status;
    return CHECKED(
        a, find_typed(a, result, &found),
        api_dot(M, result->code, GIVEN_WHOLE(a), 'n', GIVEN_WHOLE(b), 'n', result->first));
}

/* ---- Linear algebra ---- */

int garray_matmul(char op_a, char op_b, const number *alpha, int a, int b, const number *beta,
                  int c) {
    grt_number by[2];
    int status;
    return CHECKED(c, read_factors(c, alpha, beta, 0, by),
                   api_matmul(M, op_a, op_b, &by[0], a, b, &by[1], c));
}

int garray_solve(char op, int a, int b, int x) { return MODULE(api_solve_into(M, op, a, b, x)); }
int garray_inverse(int a, int inverse) { return MODULE(api_inverse(M, a, inverse)); }
int garray_qr(int a, int q, int r) { return MODULE(api_qr(M, a, q, r)); }

int garray_cholesky(char uplo, int a, int factor) {
    return MODULE(api_cholesky(M, uplo, a, factor));
}

int garray_cholesky_solve(char uplo, int factor, int b, int x) {
    return MODULE(api_cholesky_solve(M, uplo, factor, b, x));
}

int garray_determinant(int a, const descriptor *result) {
    array *found;
    int status;
    return CHECKED(a, find_typed(a, result, &found), api_determinant(M, a, result->first));
}

static GRT_STATUS read_cutoff(const number *given, double *cutoff) {
    if (given->code == CODE_UNKNOWN || cimag(given->value) != 0)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "cutoff must be a real number");
    *cutoff = given->code == CODE_ABSENT ? -1 : creal(given->value);
    return 0;
}

int garray_least_squares(int a, int b, int x, const number *cutoff, int64_t *rank) {
    double level = 0;
    int status;
    return CHECKED(a, read_cutoff(cutoff, &level), api_least_squares(M, a, b, x, level, rank));
}

/* Eigenvalues and singular values are reals of the matrix's precision. */
static GRT_STATUS check_values(int handle, const descriptor *values, bool all_singular) {
    array *a;
    element_type given;
    GRT_TRY(array_find(handle, &a));
    GRT_TRY(element_type_find(values->code, &given));
    if (a->type.number == GRT_OPAQUE || grt_types[a->type.number].part != given.number)
        return ARRAY_FAIL(a, ARMCIX_ERR_TYPE, "it holds %s, but the values are %s",
                          spell_type(&a->type), spell_type(&given));
    const layout *l = &a->layout;
    int64_t needed = grt_min(l->axis[0].extent, l->ndim > 1 ? l->axis[1].extent : 1);
    if (!all_singular || values->extent[0] >= needed) return 0;
    return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT,
                      "it has %" PRId64 " values, but there is room for %" PRId64, needed,
                      values->extent[0]);
}

int garray_eigh(char uplo, int a, int b, const descriptor *values, int vectors) {
    int status;
    return CHECKED(a, check_values(a, values, false),
                   api_eigh(M, uplo, a, b, values->extent[0], values->first, vectors));
}

int garray_svd(int a, int u, const descriptor *values, int vh) {
    int status;
    return CHECKED(a, check_values(a, values, true), api_svd(M, a, u, values->first, vh));
}

/* ---- Files ---- */

int garray_save(int a, const char *path) { return MODULE(api_save(M, a, NULL, NULL, path)); }

int garray_load(int *a, const char *path) {
    io_name file = {.path = path};
    return MODULE(*a ? api_load_into(M, file, NULL, *a, NULL, NULL) : api_load(M, file, a));
}

/* `joined` has the names one after another. Without any, `*names` is NULL; or else free it. */
static GRT_STATUS split_names(int name_count, const char *joined, int count, const char ***names) {
    *names = NULL;
    if (name_count == ABSENT) return 0;
    if (name_count != count)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "there are %d names for %d arrays", name_count, count);
    *names = grt_new(count, sizeof **names);
    for (int i = 0; i < count; i++, joined += strlen(joined) + 1) (*names)[i] = joined;
    return 0;
}

int garray_checkpoint(const char *folder, int name_count, const char *joined, int count,
                      const int arrays[], const number *step) {
    const char **names;
    int64_t state = 0;
    int status = split_names(name_count, joined, count, &names);
    if (!status) status = read_whole(step, "step", &state);
    if (!status) status = GAX_Checkpoint(folder, count, names, arrays, &state, sizeof state);
    free(names);
    return module_leave(__func__, status);
}

int garray_restore(const char *folder, int name_count, const char *joined, int count, int arrays[],
                   int64_t *step) {
    const char **names;
    int status = split_names(name_count, joined, count, &names);
    if (!status) status = GAX_Restore(folder, count, names, arrays, step, sizeof *step);
    free(names);
    return module_leave(__func__, status);
}
