/* Square systems: LU and Cholesky factors, and what they give. A matrix whose rows lie along the
 * faster axis is factored as its transpose, so that it is copied without being turned. */
#include <inttypes.h>
#include <math.h>

#include "ga/linalg/systems.h"

typedef void getrf(by_int, by_int, LOCAL_MATRIX, blas_int *, blas_int *);
typedef void pgetrf(by_int, by_int, SPREAD_MATRIX, blas_int *, blas_int *);
getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
pgetrf psgetrf_, pdgetrf_, pcgetrf_, pzgetrf_;

typedef void getrs(by_letter, by_int, by_int, LOCAL_MATRIX, by_int, LOCAL_MATRIX, blas_int *,
                   size_t);
typedef void pgetrs(by_letter, by_int, by_int, SPREAD_MATRIX, by_int, SPREAD_MATRIX, blas_int *,
                    size_t);
getrs sgetrs_, dgetrs_, cgetrs_, zgetrs_;
pgetrs psgetrs_, pdgetrs_, pcgetrs_, pzgetrs_;

typedef void getri(by_int, LOCAL_MATRIX, by_int, WORK_ARRAY, blas_int *);
typedef void pgetri(by_int, SPREAD_MATRIX, by_int, WORK_ARRAY, WORK_ARRAY, blas_int *);
getri sgetri_, dgetri_, cgetri_, zgetri_;
pgetri psgetri_, pdgetri_, pcgetri_, pzgetri_;

typedef void potrf(by_letter, by_int, LOCAL_MATRIX, blas_int *, size_t);
typedef void ppotrf(by_letter, by_int, SPREAD_MATRIX, blas_int *, size_t);
potrf spotrf_, dpotrf_, cpotrf_, zpotrf_, spotri_, dpotri_, cpotri_, zpotri_;
ppotrf pspotrf_, pdpotrf_, pcpotrf_, pzpotrf_, pspotri_, pdpotri_, pcpotri_, pzpotri_;

typedef void potrs(by_letter, by_int, by_int, LOCAL_MATRIX, LOCAL_MATRIX, blas_int *, size_t);
typedef void ppotrs(by_letter, by_int, by_int, SPREAD_MATRIX, SPREAD_MATRIX, blas_int *, size_t);
potrs spotrs_, dpotrs_, cpotrs_, zpotrs_;
ppotrs pspotrs_, pdpotrs_, pcpotrs_, pzpotrs_;

static int check_square(const matrix *a, const matrix *result) {
    GRT_TRY(matrix_check_square(a));
    return matrix_check_shape(result, a->extent[ROWS], a->extent[ROWS]);
}

static int check_system(const matrix *a, const matrix *rhs, const matrix *x) {
    GRT_TRY(matrix_check_square(a));
    GRT_TRY(matrix_check_shape(rhs, a->extent[ROWS], rhs->extent[COLUMNS]));
    return matrix_check_shape(x, a->extent[ROWS], rhs->extent[COLUMNS]);
}

/* A copy of `from` that will become `result`. */
static dense load_for(bridge *b, const matrix *from, dense_part part, const matrix *result) {
    dense d = dense_for(b, from->extent[ROWS], from->extent[COLUMNS], result);
    dense_load(b, &d, from, part);
    return d;
}

/* ---- LU ---- */

typedef struct {
    dense factors;
    blas_int *pivots;
} lu_factors;

static lu_factors factor_lu(bridge *b, dense a) {
    lu_factors lu = {a, bridge_allocate(b, a.local[ROWS] + b->block, sizeof(blas_int))};
    if (!bridge_ready(b)) return lu;
    by_int n = INT(a.extent[ROWS]);
    if (b->serial)
        for_type(b->type, sgetrf_, dgetrf_, cgetrf_, zgetrf_)(n, n, LOCAL(&a), lu.pivots, INT(0));
    else
        for_type(b->type, psgetrf_, pdgetrf_, pcgetrf_, pzgetrf_)(n, n, SPREAD(&a), lu.pivots,
                                                                  INT(0));
    return lu;
}

/* ScaLAPACK doesn't report the zero in a matrix of order 1, and a given factor may have one too. */
static void refuse_singular(bridge *b, const dense *factor) {
    for (int64_t i = 0; i < factor->extent[ROWS]; i++) {
        const char *pivot = dense_element(b, factor, i, i);
        if (pivot && number_is_zero(b->type, pivot))
            b->status = ARRAY_FAIL(b->operands.each[0]->array, ARMCIX_ERR_MATRIX,
                                   "it is singular: pivot %" PRId64 " is zero", i + 1);
    }
}

static void solve_by_lu(bridge *b, matrix_op op, dense a, const dense *x) {
    lu_factors lu = factor_lu(b, a);
    refuse_singular(b, &lu.factors);
    if (!bridge_ready(b)) return;
    by_int n = INT(a.extent[ROWS]), columns = INT(x->extent[COLUMNS]);
    if (b->serial)
        for_type(b->type, sgetrs_, dgetrs_, cgetrs_, zgetrs_)(LETTER(op), n, columns, LOCAL(&a),
                                                              lu.pivots, LOCAL(x), INT(0), 1);
    else
        for_type(b->type, psgetrs_, pdgetrs_, pcgetrs_,
                 pzgetrs_)(LETTER(op), n, columns, SPREAD(&a), lu.pivots, SPREAD(x), INT(0), 1);
}

int linalg_solve(int status, matrix_op op, matrix a, matrix rhs, matrix x) {
    if (!status) status = check_system(&a, &rhs, &x);
    if (matrix_by_rows(&a) && op != ADJOINT) {
        a = matrix_transposed(a);
        op = op == AS_IS ? TRANSPOSED : AS_IS;
    }
    bridge b;
    GRT_TRY(bridge_open(&b, LU_PROBLEM, &(matrix_list){2, 3, {&a, &rhs, &x}}, status));
    dense factors = dense_copy_of(&b, &a, EVERYTHING);
    dense solution = load_for(&b, &rhs, EVERYTHING, &x);
    solve_by_lu(&b, op, factors, &solution);
    dense_store(&b, &solution, &x);
    return bridge_close(&b);
}

int linalg_inverse(int status, matrix a, matrix inverse) {
    if (!status) status = check_square(&a, &inverse);
    if (matrix_by_rows(&a)) {
        a = matrix_transposed(a);
        inverse = matrix_transposed(inverse);
    }
    bridge b;
    GRT_TRY(bridge_open(&b, LU_PROBLEM, &(matrix_list){1, 2, {&a, &inverse}}, status));
    lu_factors lu = factor_lu(&b, load_for(&b, &a, EVERYTHING, &inverse));
    refuse_singular(&b, &lu.factors);
    by_int n = INT(a.extent[ROWS]);
    for (workspace w = {.extra[INTEGER_WORK] = *n + b.block}; workspace_turn(&b, &w);)
        if (b.serial)
            for_type(b.type, sgetri_, dgetri_, cgetri_, zgetri_)(n, LOCAL(&lu.factors), lu.pivots,
                                                                 WORK(w, MAIN_WORK), &w.info);
        else
            for_type(b.type, psgetri_, pdgetri_, pcgetri_,
                     pzgetri_)(n, SPREAD(&lu.factors), lu.pivots, WORK(w, MAIN_WORK),
                               WORK(w, INTEGER_WORK), &w.info);
    dense_store(&b, &lu.factors, &inverse);
    return bridge_close(&b);
}

/* fraction * 2^exponent: a product of many pivots soon leaves the range of a double. */
typedef struct {
    double real, imaginary;
    int64_t exponent;
} wide_number;

static wide_number widen(double complex fraction, int64_t exponent) {
    int shift = 0;
    frexp(fmax(fabs(creal(fraction)), fabs(cimag(fraction))), &shift);
    return (wide_number){ldexp(creal(fraction), -shift), ldexp(cimag(fraction), -shift),
                         exponent + shift};
}

static void multiply_wide(void *into, const void *by, int64_t count) {
    (void)count;
    wide_number *x = into;
    const wide_number *y = by;
    *x = widen(complex_of(x->real, x->imaginary) * complex_of(y->real, y->imaginary),
               x->exponent + y->exponent);
}

int linalg_determinant(int status, matrix a, void *value, void *sign, double *logarithm) {
    if (!status) status = matrix_check_square(&a);
    if (matrix_by_rows(&a)) a = matrix_transposed(a);
    bridge b;
    GRT_TRY(bridge_open(&b, LU_PROBLEM, &(matrix_list){1, 1, {&a}}, status));
    lu_factors lu = factor_lu(&b, dense_copy_of(&b, &a, EVERYTHING));
    wide_number all = {1, 0, 0};
    for (int64_t i = 0; i < a.extent[ROWS]; i++) {
        const char *diagonal = dense_element(&b, &lu.factors, i, i);
        if (!diagonal) continue;
        bool swapped = lu.pivots[dense_local_index(&b, ROWS, i)] != i + 1;
        wide_number pivot = widen(number_read(b.type, diagonal) * (swapped ? -1 : 1), 0);
        multiply_wide(&all, &pivot, 1);
    }
    grt_reduce_record(b.team.workers, &all, sizeof all, multiply_wide, 1);
    GRT_TRY(bridge_close(&b));

    double modulus = hypot(all.real, all.imaginary);
    int exponent = (int)grt_max(INT16_MIN, grt_min(all.exponent, INT16_MAX));
    if (modulus == 0) all.real = all.imaginary = 0; /* not -0 */
    if (value)
        number_write(b.type, value,
                     complex_of(ldexp(all.real, exponent), ldexp(all.imaginary, exponent)));
    if (sign)
        number_write(b.type, sign,
                     complex_of(all.real, all.imaginary) / (modulus == 0 ? 1 : modulus));
    if (logarithm) *logarithm = log(modulus) + (double)all.exponent * M_LN2;
    return 0;
}

/* ---- Cholesky ---- */

bool hermitian_as_stored(hermitian *a) {
    if (!matrix_by_rows(&a->matrix)) return false;
    a->matrix = matrix_transposed(a->matrix);
    a->triangle = a->triangle == LOWER ? UPPER : LOWER;
    return true;
}

static problem_kind cholesky_problem(const hermitian *a) {
    return a->triangle == LOWER ? LOWER_CHOLESKY_PROBLEM : UPPER_CHOLESKY_PROBLEM;
}

/* An overflow in the factor of an indefinite matrix makes a pivot NaN, which ScaLAPACK and OpenBLAS
 * take for positive. Collective, unless the bridge is serial. */
static int64_t count_true_pivots(bridge *b, const dense *factor, int64_t accepted) {
    for (int64_t first = 0; first < accepted; first += b->block) {
        const char *corner = dense_element(b, factor, first, first);
        for (int64_t i = 0; corner && i < b->block && first + i < accepted; i++)
            if (!numbers_are_finite(b->type, corner + (i + i * factor->ld) * b->size, 1))
                accepted = first + i;
    }
    return b->serial ? accepted : -bridge_largest(b, -accepted);
}

/* Gives the order of the first leading minor that isn't positive definite, or 0. */
static int64_t try_cholesky(bridge *b, const dense *a, triangle part) {
    int64_t n = a->extent[ROWS];
    blas_int minor = 0;
    if (bridge_ready(b)) {
        if (b->serial)
            for_type(b->type, spotrf_, dpotrf_, cpotrf_, zpotrf_)(LETTER(part), INT(n), LOCAL(a),
                                                                  &minor, 1);
        else
            for_type(b->type, pspotrf_, pdpotrf_, pcpotrf_, pzpotrf_)(LETTER(part), INT(n),
                                                                      SPREAD(a), &minor, 1);
    }
    int64_t positive = count_true_pivots(b, a, minor ? minor - 1 : n);
    return positive < n ? positive + 1 : 0;
}

void factor_cholesky(bridge *b, const dense *d, const hermitian *a) {
    if (a->factored)
        refuse_singular(b, d);
    else
        b->minor = try_cholesky(b, d, a->triangle);
    if (b->minor)
        b->status = ARRAY_FAIL(
            a->matrix.array, ARMCIX_ERR_MATRIX,
            "it is not positive definite: see its leading minor of order %" PRId64, b->minor);
}

static void solve_by_cholesky(bridge *b, const dense *factor, triangle part, const dense *x) {
    if (!bridge_ready(b)) return;
    by_int n = INT(x->extent[ROWS]), columns = INT(x->extent[COLUMNS]);
    if (b->serial)
        for_type(b->type, spotrs_, dpotrs_, cpotrs_, zpotrs_)(LETTER(part), n, columns,
                                                              LOCAL(factor), LOCAL(x), INT(0), 1);
    else
        for_type(b->type, pspotrs_, pdpotrs_, pcpotrs_,
                 pzpotrs_)(LETTER(part), n, columns, SPREAD(factor), SPREAD(x), INT(0), 1);
}

static int close_with_minor(bridge *b, int64_t *minor) {
    int status = bridge_close(b);
    if (minor) *minor = b->minor;
    return status;
}

/* Opens the bridge for a result with A's shape, and factors A in that result's room. */
static int open_and_factor(bridge *b, int status, hermitian *a, matrix *result, dense *factor) {
    if (!status) status = check_square(&a->matrix, result);
    if (hermitian_as_stored(a)) *result = matrix_transposed(*result);
    GRT_TRY(
        bridge_open(b, cholesky_problem(a), &(matrix_list){1, 2, {&a->matrix, result}}, status));
    *factor = load_for(b, &a->matrix, (dense_part)a->triangle, result);
    factor_cholesky(b, factor, a);
    return 0;
}

int linalg_cholesky(int status, hermitian a, matrix factor, int64_t *minor) {
    bridge b;
    dense d;
    GRT_TRY(open_and_factor(&b, status, &a, &factor, &d));
    dense_store_triangle(&b, &d, (dense_part)a.triangle, &factor);
    return close_with_minor(&b, minor);
}

int linalg_positive_inverse(int status, hermitian a, matrix inverse, int64_t *minor) {
    bridge b;
    dense d;
    GRT_TRY(open_and_factor(&b, status, &a, &inverse, &d));
    by_int n = INT(d.extent[ROWS]);
    if (bridge_ready(&b)) {
        if (b.serial)
            for_type(b.type, spotri_, dpotri_, cpotri_, zpotri_)(LETTER(a.triangle), n, LOCAL(&d),
                                                                 INT(0), 1);
        else
            for_type(b.type, pspotri_, pdpotri_, pcpotri_, pzpotri_)(LETTER(a.triangle), n,
                                                                     SPREAD(&d), INT(0), 1);
    }
    dense_store_hermitian(&b, &d, (dense_part)a.triangle, &inverse);
    return close_with_minor(&b, minor);
}

int linalg_positive_solve(int status, hermitian a, matrix rhs, matrix x, int64_t *minor) {
    if (!status) status = check_system(&a.matrix, &rhs, &x);
    bool conjugated = hermitian_as_stored(&a);
    bridge b;
    GRT_TRY(
        bridge_open(&b, cholesky_problem(&a), &(matrix_list){2, 3, {&a.matrix, &rhs, &x}}, status));
    dense factor =
        (a.factored ? dense_view_of : dense_copy_of)(&b, &a.matrix, (dense_part)a.triangle);
    dense solution = load_for(&b, &rhs, EVERYTHING, &x);
    factor_cholesky(&b, &factor, &a);
    if (conjugated) dense_conjugate(&b, &solution);
    solve_by_cholesky(&b, &factor, a.triangle, &solution);
    if (conjugated) dense_conjugate(&b, &solution);
    dense_store(&b, &solution, &x);
    return close_with_minor(&b, minor);
}

int linalg_solve_either_way(int status, matrix a, matrix rhs, matrix x, int64_t *minor) {
    if (!status) status = check_system(&a, &rhs, &x);
    bridge b;
    GRT_TRY(bridge_open(&b, LOWER_CHOLESKY_PROBLEM, &(matrix_list){2, 3, {&a, &rhs, &x}}, status));
    dense factors = dense_copy_of(&b, &a, LOWER_PART);
    dense solution = load_for(&b, &rhs, EVERYTHING, &x);
    bool is_hermitian = dense_mirrors(&b, &factors, &a);
    b.minor = bridge_largest(&b, try_cholesky(&b, &factors, LOWER));
    if (is_hermitian && !b.minor) {
        solve_by_cholesky(&b, &factors, LOWER, &solution);
    } else {
        dense_load(&b, &factors, &a, EVERYTHING);
        solve_by_lu(&b, AS_IS, factors, &solution);
    }
    dense_store(&b, &solution, &x);
    GRT_TRY(bridge_close(&b));
    *minor = b.minor;
    return 0;
}
