/* Operations on arrays and patches for Fortran: ga-operations.h describes the calls. A name with a
 * type's letter, such as ga_dscal, is the plain call: the array says what its type is. */
#include "ga/api/operations.h"

#include "ga/api/fortran/fortran.h"

/* The parameters for an array and a patch of any rank. */
#define BOX(g) In g, In g##_lo, In g##_hi

#define WHOLE(g) GIVEN_WHOLE(*(g))
#define PATCH(g) GIVEN_PATCH(*(g), g##_lo, g##_hi)
#define FLAT(g) ((given_patch){CORNERS(g), 0, false})

/* ---- Setting and copying ---- */

EXPORT void ga_zero_(In a) { CLASSIC(api_zero(F, WHOLE(a))); }
EXPORT void ga_zero_patch_(PLANE(a)) { CLASSIC(api_zero(F, FLAT(a))); }
EXPORT void nga_zero_patch_(BOX(a)) { CLASSIC(api_zero(F, PATCH(a))); }

EXPORT void ga_fill_(In a, const void *value) { CLASSIC(api_fill(F, WHOLE(a), value)); }
EXPORT void ga_fill_patch_(PLANE(a), const void *value) { CLASSIC(api_fill(F, FLAT(a), value)); }
EXPORT void nga_fill_patch_(BOX(a), const void *value) { CLASSIC(api_fill(F, PATCH(a), value)); }

EXPORT void ga_randomize_(In a, const void *limit) {
    CLASSIC(api_update(F, MAP_RANDOMIZE, WHOLE(a), limit));
}

EXPORT double ga_rand_(In seed) { return ops_random(*seed); }

EXPORT void ga_copy_(In a, In b) { CLASSIC(api_copy(F, *a, *b)); }

EXPORT void ga_copy_patch_(const char *trans, PLANE(a), PLANE(b)) {
    CLASSIC(api_copy_patch(F, *trans, FLAT(a), FLAT(b)));
}

EXPORT void nga_copy_patch_(const char *trans, BOX(a), BOX(b)) {
    CLASSIC(api_copy_patch(F, *trans, PATCH(a), PATCH(b)));
}

EXPORT void ga_transpose_(In a, In b) { CLASSIC(api_transpose(F, *a, *b)); }
EXPORT void ga_symmetrize_(In a) { CLASSIC(api_symmetrize(F, *a)); }

/* ---- Arithmetic, element by element ---- */

EXPORT void ga_scale_(In a, const void *alpha) {
    CLASSIC(api_update(F, MAP_SCALE, WHOLE(a), alpha));
}

EXPORT void ga_scale_patch_(PLANE(a), const void *alpha) {
    CLASSIC(api_update(F, MAP_SCALE, FLAT(a), alpha));
}

EXPORT void nga_scale_patch_(BOX(a), const void *alpha) {
    CLASSIC(api_update(F, MAP_SCALE, PATCH(a), alpha));
}

EXPORT void ga_add_constant_(In a, const void *alpha) {
    CLASSIC(api_update(F, MAP_SHIFT, WHOLE(a), alpha));
}

EXPORT void ga_add_constant_patch_(BOX(a), const void *alpha) {
    CLASSIC(api_update(F, MAP_SHIFT, PATCH(a), alpha));
}

EXPORT void ga_abs_value_(In a) { CLASSIC(api_update(F, MAP_ABSOLUTE, WHOLE(a), NULL)); }
EXPORT void ga_abs_value_patch_(BOX(a)) { CLASSIC(api_update(F, MAP_ABSOLUTE, PATCH(a), NULL)); }
EXPORT void ga_recip_(In a) { CLASSIC(api_update(F, MAP_RECIPROCAL, WHOLE(a), NULL)); }
EXPORT void ga_recip_patch_(BOX(a)) { CLASSIC(api_update(F, MAP_RECIPROCAL, PATCH(a), NULL)); }

EXPORT void ga_add_(const void *alpha, In a, const void *beta, In b, In c) {
    CLASSIC(api_add(F, alpha, WHOLE(a), beta, WHOLE(b), WHOLE(c)));
}

EXPORT void ga_add_patch_(const void *alpha, PLANE(a), const void *beta, PLANE(b), PLANE(c)) {
    CLASSIC(api_add(F, alpha, FLAT(a), beta, FLAT(b), FLAT(c)));
}

EXPORT void nga_add_patch_(const void *alpha, BOX(a), const void *beta, BOX(b), BOX(c)) {
    CLASSIC(api_add(F, alpha, PATCH(a), beta, PATCH(b), PATCH(c)));
}

#define COMBINATION(whole, patch, op)                                                              \
    EXPORT void whole(In a, In b, In c) {                                                          \
        CLASSIC(api_combine(F, op, WHOLE(a), WHOLE(b), WHOLE(c)));                                 \
    }                                                                                              \
    EXPORT void patch(BOX(a), BOX(b), BOX(c)) {                                                    \
        CLASSIC(api_combine(F, op, PATCH(a), PATCH(b), PATCH(c)));                                 \
    }

COMBINATION(ga_elem_multiply_, ga_elem_multiply_patch_, MAP_MULTIPLY)
COMBINATION(ga_elem_divide_, ga_elem_divide_patch_, MAP_DIVIDE)
COMBINATION(ga_elem_maximum_, ga_elem_maximum_patch_, MAP_MAXIMUM)
COMBINATION(ga_elem_minimum_, ga_elem_minimum_patch_, MAP_MINIMUM)

EXPORT void ga_median_(In a, In b, In c, In m) {
    CLASSIC(api_median(F, WHOLE(a), WHOLE(b), WHOLE(c), WHOLE(m)));
}

EXPORT void ga_median_patch_(BOX(a), BOX(b), BOX(c), BOX(m)) {
    CLASSIC(api_median(F, PATCH(a), PATCH(b), PATCH(c), PATCH(m)));
}

/* ---- Reductions ---- */

#define DOTS(whole, plane, patch, kind, T, code)                                                   \
    FORTRAN_FUNCTION(kind, T, whole, api_dot(F, code, WHOLE(a), 'n', WHOLE(b), 'n', &result),      \
                     In a, In b)                                                                   \
    FORTRAN_FUNCTION(kind, T, plane, api_dot(F, code, FLAT(a), *ta, FLAT(b), *tb, &result), In a,  \
                     const char *ta, In a_ilo, In a_ihi, In a_jlo, In a_jhi, In b, const char *tb, \
                     In b_ilo, In b_ihi, In b_jlo, In b_jhi)                                       \
    FORTRAN_FUNCTION(kind, T, patch, api_dot(F, code, PATCH(a), *ta, PATCH(b), *tb, &result),      \
                     In a, const char *ta, In a_lo, In a_hi, In b, const char *tb, In b_lo,        \
                     In b_hi)

DOTS(ga_idot_, ga_idot_patch_, nga_idot_patch_, PLAIN, Integer, MT_F_INT)
DOTS(ga_sdot_, ga_sdot_patch_, nga_sdot_patch_, REAL, float, MT_F_REAL)
DOTS(ga_ddot_, ga_ddot_patch_, nga_ddot_patch_, PLAIN, double, MT_F_DBL)
DOTS(ga_cdot_, ga_cdot_patch_, nga_cdot_patch_, COMPLEX, float _Complex, MT_F_SCPL)
DOTS(ga_zdot_, ga_zdot_patch_, nga_zdot_patch_, COMPLEX, double _Complex, MT_F_DCPL)

EXPORT void ga_norm1_(In a, double *norm) { CLASSIC(api_norm(F, NORM_SUM, *a, norm)); }
EXPORT void ga_norm_infinity_(In a, double *norm) { CLASSIC(api_norm(F, NORM_LARGEST, *a, norm)); }

EXPORT void nga_select_elem_(In a, const char *op, void *value, Integer *subscript, size_t length) {
    CLASSIC(api_select(F, *a, C_STRING(op, length), value, subscript));
}

EXPORT void ga_step_max_(In x, In v, void *step) {
    CLASSIC(api_step_max(F, WHOLE(x), WHOLE(v), step));
}

EXPORT void ga_step_max_patch_(BOX(x), BOX(v), void *step) {
    CLASSIC(api_step_max(F, PATCH(x), PATCH(v), step));
}

EXPORT void ga_step_bound_info_(In x, In v, In l, In u, void *least, void *wolfe, void *most) {
    CLASSIC(api_step_bounds(F, WHOLE(x), WHOLE(v), WHOLE(l), WHOLE(u), least, wolfe, most));
}

EXPORT void ga_step_bound_info_patch_(BOX(x), BOX(v), BOX(l), BOX(u), void *least, void *wolfe,
                                      void *most) {
    CLASSIC(api_step_bounds(F, PATCH(x), PATCH(v), PATCH(l), PATCH(u), least, wolfe, most));
}

/* ---- A matrix and a vector ---- */

EXPORT void ga_zero_diagonal_(In a) { CLASSIC(api_zero_diagonal(F, *a)); }
EXPORT void ga_shift_diagonal_(In a, const void *by) { CLASSIC(api_shift_diagonal(F, *a, by)); }
EXPORT void ga_set_diagonal_(In a, In v) { CLASSIC(api_diagonal(F, DIAGONAL_SET, *a, *v)); }
EXPORT void ga_add_diagonal_(In a, In v) { CLASSIC(api_diagonal(F, DIAGONAL_ADD, *a, *v)); }
EXPORT void ga_get_diag_(In a, In v) { CLASSIC(api_diagonal(F, DIAGONAL_GET, *a, *v)); }
EXPORT void ga_scale_rows_(In a, In v) { CLASSIC(api_scale_along(F, *a, 0, *v)); }
EXPORT void ga_scale_cols_(In a, In v) { CLASSIC(api_scale_along(F, *a, 1, *v)); }

/* ---- Sequences ---- */

EXPORT void ga_patch_enum_(In a, In lo, In hi, const void *start, const void *increment) {
    CLASSIC(api_enumerate(F, *a, lo, hi, start, increment));
}

EXPORT void ga_scan_copy_(In from, In to, In mask, In lo, In hi) {
    CLASSIC(api_scan(F, SCAN_COPY, *from, *to, *mask, lo, hi));
}

EXPORT void ga_scan_add_(In from, In to, In mask, In lo, In hi, In exclusive) {
    CLASSIC(api_scan(F, *exclusive ? SCAN_ADD_EXCLUSIVE : SCAN_ADD, *from, *to, *mask, lo, hi));
}

EXPORT void ga_pack_(In from, In to, In mask, In lo, In hi, Integer *count) {
    CLASSIC(api_pack(F, *from, *to, *mask, lo, hi, count));
}

EXPORT void ga_unpack_(In from, In to, In mask, In lo, In hi, Integer *count) {
    CLASSIC(api_unpack(F, *from, *to, *mask, lo, hi, count));
}

/* ---- Mirrored arrays, and printing ---- */

EXPORT void ga_merge_mirrored_(In a) { CLASSIC(api_merge_mirrored(F, *a)); }

EXPORT void nga_merge_distr_patch_(BOX(a), BOX(b)) {
    CLASSIC(api_merge_patch(F, PATCH(a), PATCH(b)));
}

EXPORT void ga_print_(In a) { CLASSIC(api_print(F, stdout, WHOLE(a), true)); }
EXPORT void ga_print_patch_(PLANE(a), In table) { CLASSIC(api_print(F, stdout, FLAT(a), *table)); }
EXPORT void nga_print_patch_(BOX(a), In table) { CLASSIC(api_print(F, stdout, PATCH(a), *table)); }
EXPORT void ga_print_distribution_(In a) { CLASSIC(api_print_distribution(F, *a)); }

/* ---- Other names ---- */

ALSO_NAMED(ga_zero_, nga_zero_);
ALSO_NAMED(ga_fill_, nga_fill_);
ALSO_NAMED(ga_fill_patch_, ga_cfill_patch_, ga_dfill_patch_, ga_ifill_patch_, ga_sfill_patch_,
           ga_zfill_patch_);
ALSO_NAMED(nga_fill_patch_, nga_cfill_patch_, nga_dfill_patch_, nga_ifill_patch_, nga_sfill_patch_,
           nga_zfill_patch_);
ALSO_NAMED(ga_randomize_, nga_randomize_);
ALSO_NAMED(ga_rand_, nga_rand_);
ALSO_NAMED(ga_copy_, nga_copy_);
ALSO_NAMED(ga_transpose_, nga_transpose_);
ALSO_NAMED(ga_symmetrize_, nga_symmetrize_);
ALSO_NAMED(ga_scale_, ga_cscal_, ga_cscale_, ga_dscal_, ga_dscale_, ga_iscal_, ga_iscale_,
           ga_sscal_, ga_sscale_, ga_zscal_, ga_zscale_, nga_cscale_, nga_dscale_, nga_iscale_,
           nga_scale_, nga_sscale_, nga_zscale_);
ALSO_NAMED(ga_scale_patch_, ga_cscal_patch_, ga_dscal_patch_, ga_iscal_patch_, ga_sscal_patch_,
           ga_zscal_patch_);
ALSO_NAMED(nga_scale_patch_, nga_cscale_patch_, nga_dscale_patch_, nga_iscale_patch_,
           nga_sscale_patch_, nga_zscale_patch_);
ALSO_NAMED(ga_add_constant_, nga_add_constant_);
ALSO_NAMED(ga_add_constant_patch_, nga_add_constant_patch_);
ALSO_NAMED(ga_abs_value_, nga_abs_value_);
ALSO_NAMED(ga_abs_value_patch_, nga_abs_value_patch_);
ALSO_NAMED(ga_recip_patch_, nga_recip_patch_);
ALSO_NAMED(ga_add_, ga_cadd_, ga_dadd_, ga_iadd_, ga_sadd_, ga_zadd_, nga_add_, nga_cadd_,
           nga_dadd_, nga_iadd_, nga_sadd_, nga_zadd_);
ALSO_NAMED(ga_add_patch_, ga_cadd_patch_, ga_dadd_patch_, ga_iadd_patch_, ga_sadd_patch_,
           ga_zadd_patch_);
ALSO_NAMED(nga_add_patch_, nga_cadd_patch_, nga_dadd_patch_, nga_iadd_patch_, nga_sadd_patch_,
           nga_zadd_patch_);
ALSO_NAMED(ga_elem_multiply_, nga_elem_multiply_);
ALSO_NAMED(ga_elem_multiply_patch_, nga_elem_multiply_patch_);
ALSO_NAMED(ga_elem_divide_, nga_elem_divide_);
ALSO_NAMED(ga_elem_divide_patch_, nga_elem_divide_patch_);
ALSO_NAMED(ga_elem_maximum_, nga_elem_maximum_);
ALSO_NAMED(ga_elem_maximum_patch_, nga_elem_maximum_patch_);
ALSO_NAMED(ga_elem_minimum_, nga_elem_minimum_);
ALSO_NAMED(ga_elem_minimum_patch_, nga_elem_minimum_patch_);
ALSO_NAMED(ga_median_, nga_median_);
ALSO_NAMED(ga_median_patch_, nga_median_patch_);
ALSO_NAMED(ga_idot_, nga_idot_);
ALSO_NAMED(ga_sdot_, nga_sdot_);
ALSO_NAMED(ga_ddot_, nga_ddot_);
ALSO_NAMED(ga_cdot_, nga_cdot_);
ALSO_NAMED(ga_zdot_, nga_zdot_);
ALSO_NAMED(ga_norm1_, nga_norm1_);
ALSO_NAMED(ga_norm_infinity_, nga_norm_infinity_);
ALSO_NAMED(ga_step_max_, nga_step_max_);
ALSO_NAMED(ga_step_max_patch_, nga_step_max_patch_);
ALSO_NAMED(ga_step_bound_info_, nga_step_bound_info_);
ALSO_NAMED(ga_step_bound_info_patch_, nga_step_bound_info_patch_);
ALSO_NAMED(ga_zero_diagonal_, nga_zero_diagonal_);
ALSO_NAMED(ga_shift_diagonal_, nga_shift_diagonal_);
ALSO_NAMED(ga_set_diagonal_, nga_set_diagonal_);
ALSO_NAMED(ga_add_diagonal_, nga_add_diagonal_);
ALSO_NAMED(ga_get_diag_, nga_get_diag_);
ALSO_NAMED(ga_scale_rows_, nga_scale_rows_);
ALSO_NAMED(ga_scale_cols_, nga_scale_cols_);
ALSO_NAMED(ga_patch_enum_, nga_patch_enum_);
ALSO_NAMED(ga_scan_copy_, nga_scan_copy_);
ALSO_NAMED(ga_scan_add_, nga_scan_add_);
ALSO_NAMED(ga_pack_, nga_pack_);
ALSO_NAMED(ga_unpack_, nga_unpack_);
ALSO_NAMED(ga_merge_mirrored_, nga_merge_mirrored_);
ALSO_NAMED(ga_print_, nga_print_);
ALSO_NAMED(ga_print_distribution_, nga_print_distribution_);
