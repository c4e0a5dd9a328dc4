/* The C entry points of ga-operations.h. */
#include "ga/api/operations.h"
#include "ga.h"

/* An array's parameters are named g_X, Xlo and Xhi. */
#define WHOLE(x) GIVEN_WHOLE(g_##x)
#define PATCH(x) GIVEN_PATCH(g_##x, x##lo, x##hi)

/* ---- Setting and copying ---- */

void GA_Zero(int g_a) { CLASSIC(api_zero(C_FACE, WHOLE(a))); }
ALIAS(NGA_Zero, GA_Zero);
void NGA_Zero_patch(int g_a, const int alo[], const int ahi[]) {
    CLASSIC(api_zero(C_FACE, PATCH(a)));
}
void NGA_Zero_patch64(int g_a, const int64_t alo[], const int64_t ahi[]) {
    CLASSIC(api_zero(C64_FACE, PATCH(a)));
}
void GA_Fill(int g_a, const void *value) { CLASSIC(api_fill(C_FACE, WHOLE(a), value)); }
ALIAS(NGA_Fill, GA_Fill);
void NGA_Fill_patch(int g_a, const int alo[], const int ahi[], const void *value) {
    CLASSIC(api_fill(C_FACE, PATCH(a), value));
}
void NGA_Fill_patch64(int g_a, const int64_t alo[], const int64_t ahi[], const void *value) {
    CLASSIC(api_fill(C64_FACE, PATCH(a), value));
}
void GA_Randomize(int g_a, const void *limit) {
    CLASSIC(api_update(C_FACE, MAP_RANDOMIZE, WHOLE(a), limit));
}
ALIAS(NGA_Randomize, GA_Randomize);
double GA_Rand(int seed) { return ops_random(seed); }
ALIAS(NGA_Rand, GA_Rand);
void GA_Copy(int g_a, int g_b) { CLASSIC(api_copy(C_FACE, g_a, g_b)); }
void NGA_Copy_patch(char trans, int g_a, const int alo[], const int ahi[], int g_b, const int blo[],
                    const int bhi[]) {
    CLASSIC(api_copy_patch(C_FACE, trans, PATCH(a), PATCH(b)));
}
void NGA_Copy_patch64(char trans, int g_a, const int64_t alo[], const int64_t ahi[], int g_b,
                      const int64_t blo[], const int64_t bhi[]) {
    CLASSIC(api_copy_patch(C64_FACE, trans, PATCH(a), PATCH(b)));
}
void GA_Transpose(int g_a, int g_b) { CLASSIC(api_transpose(C_FACE, g_a, g_b)); }
void GA_Symmetrize(int g_a) { CLASSIC(api_symmetrize(C_FACE, g_a)); }

/* ---- Arithmetic ---- */

void GA_Scale(int g_a, const void *alpha) {
    CLASSIC(api_update(C_FACE, MAP_SCALE, WHOLE(a), alpha));
}
void NGA_Scale_patch(int g_a, const int alo[], const int ahi[], const void *alpha) {
    CLASSIC(api_update(C_FACE, MAP_SCALE, PATCH(a), alpha));
}
void NGA_Scale_patch64(int g_a, const int64_t alo[], const int64_t ahi[], const void *alpha) {
    CLASSIC(api_update(C64_FACE, MAP_SCALE, PATCH(a), alpha));
}
void GA_Add_constant(int g_a, const void *alpha) {
    CLASSIC(api_update(C_FACE, MAP_SHIFT, WHOLE(a), alpha));
}
void GA_Add_constant_patch(int g_a, const int alo[], const int ahi[], const void *alpha) {
    CLASSIC(api_update(C_FACE, MAP_SHIFT, PATCH(a), alpha));
}
void GA_Add_constant_patch64(int g_a, const int64_t alo[], const int64_t ahi[], const void *alpha) {
    CLASSIC(api_update(C64_FACE, MAP_SHIFT, PATCH(a), alpha));
}
void GA_Abs_value(int g_a) { CLASSIC(api_update(C_FACE, MAP_ABSOLUTE, WHOLE(a), NULL)); }
void GA_Abs_value_patch(int g_a, const int alo[], const int ahi[]) {
    CLASSIC(api_update(C_FACE, MAP_ABSOLUTE, PATCH(a), NULL));
}
void GA_Abs_value_patch64(int g_a, const int64_t alo[], const int64_t ahi[]) {
    CLASSIC(api_update(C64_FACE, MAP_ABSOLUTE, PATCH(a), NULL));
}
void GA_Recip(int g_a) { CLASSIC(api_update(C_FACE, MAP_RECIPROCAL, WHOLE(a), NULL)); }
void GA_Recip_patch(int g_a, const int alo[], const int ahi[]) {
    CLASSIC(api_update(C_FACE, MAP_RECIPROCAL, PATCH(a), NULL));
}
void GA_Recip_patch64(int g_a, const int64_t alo[], const int64_t ahi[]) {
    CLASSIC(api_update(C64_FACE, MAP_RECIPROCAL, PATCH(a), NULL));
}
void GA_Add(const void *alpha, int g_a, const void *beta, int g_b, int g_c) {
    CLASSIC(api_add(C_FACE, alpha, WHOLE(a), beta, WHOLE(b), WHOLE(c)));
}
void NGA_Add_patch(const void *alpha, int g_a, const int alo[], const int ahi[], const void *beta,
                   int g_b, const int blo[], const int bhi[], int g_c, const int clo[],
                   const int chi[]) {
    CLASSIC(api_add(C_FACE, alpha, PATCH(a), beta, PATCH(b), PATCH(c)));
}
void NGA_Add_patch64(const void *alpha, int g_a, const int64_t alo[], const int64_t ahi[],
                     const void *beta, int g_b, const int64_t blo[], const int64_t bhi[], int g_c,
                     const int64_t clo[], const int64_t chi[]) {
    CLASSIC(api_add(C64_FACE, alpha, PATCH(a), beta, PATCH(b), PATCH(c)));
}

/* Defines the three entry points of an operation on two inputs. */
#define COMBINATION(op, whole, patch, patch64)                                                     \
    void whole(int g_a, int g_b, int g_c) {                                                        \
        CLASSIC(api_combine(C_FACE, op, WHOLE(a), WHOLE(b), WHOLE(c)));                            \
    }                                                                                              \
    void patch(int g_a, const int alo[], const int ahi[], int g_b, const int blo[],                \
               const int bhi[], int g_c, const int clo[], const int chi[]) {                       \
        CLASSIC(api_combine(C_FACE, op, PATCH(a), PATCH(b), PATCH(c)));                            \
    }                                                                                              \
    void patch64(int g_a, const int64_t alo[], const int64_t ahi[], int g_b, const int64_t blo[],  \
                 const int64_t bhi[], int g_c, const int64_t clo[], const int64_t chi[]) {         \
        CLASSIC(api_combine(C64_FACE, op, PATCH(a), PATCH(b), PATCH(c)));                          \
    }

COMBINATION(MAP_MULTIPLY, GA_Elem_multiply, GA_Elem_multiply_patch, GA_Elem_multiply_patch64)
COMBINATION(MAP_DIVIDE, GA_Elem_divide, GA_Elem_divide_patch, GA_Elem_divide_patch64)
COMBINATION(MAP_MAXIMUM, GA_Elem_maximum, GA_Elem_maximum_patch, GA_Elem_maximum_patch64)
COMBINATION(MAP_MINIMUM, GA_Elem_minimum, GA_Elem_minimum_patch, GA_Elem_minimum_patch64)

void GA_Median(int g_a, int g_b, int g_c, int g_m) {
    CLASSIC(api_median(C_FACE, WHOLE(a), WHOLE(b), WHOLE(c), WHOLE(m)));
}
void GA_Median_patch(int g_a, const int alo[], const int ahi[], int g_b, const int blo[],
                     const int bhi[], int g_c, const int clo[], const int chi[], int g_m,
                     const int mlo[], const int mhi[]) {
    CLASSIC(api_median(C_FACE, PATCH(a), PATCH(b), PATCH(c), PATCH(m)));
}
void GA_Median_patch64(int g_a, const int64_t alo[], const int64_t ahi[], int g_b,
                       const int64_t blo[], const int64_t bhi[], int g_c, const int64_t clo[],
                       const int64_t chi[], int g_m, const int64_t mlo[], const int64_t mhi[]) {
    CLASSIC(api_median(C64_FACE, PATCH(a), PATCH(b), PATCH(c), PATCH(m)));
}

/* ---- Reductions ---- */

/* Defines the three entry points of one type's dot product. */
#define DOT(type, code, whole, patch, patch64)                                                     \
    type whole(int g_a, int g_b) {                                                                 \
        type sum = {0};                                                                            \
        CLASSIC(api_dot(C_FACE, code, WHOLE(a), 'N', WHOLE(b), 'N', &sum));                        \
        return sum;                                                                                \
    }                                                                                              \
    type patch(int g_a, char ta, const int alo[], const int ahi[], int g_b, char tb,               \
               const int blo[], const int bhi[]) {                                                 \
        type sum = {0};                                                                            \
        CLASSIC(api_dot(C_FACE, code, PATCH(a), ta, PATCH(b), tb, &sum));                          \
        return sum;                                                                                \
    }                                                                                              \
    type patch64(int g_a, char ta, const int64_t alo[], const int64_t ahi[], int g_b, char tb,     \
                 const int64_t blo[], const int64_t bhi[]) {                                       \
        type sum = {0};                                                                            \
        CLASSIC(api_dot(C64_FACE, code, PATCH(a), ta, PATCH(b), tb, &sum));                        \
        return sum;                                                                                \
    }

DOT(int, C_INT, GA_Idot, NGA_Idot_patch, NGA_Idot_patch64)
DOT(long, C_LONG, GA_Ldot, NGA_Ldot_patch, NGA_Ldot_patch64)
DOT(long long, C_LONGLONG, GA_Lldot, NGA_Lldot_patch, NGA_Lldot_patch64)
DOT(float, C_FLOAT, GA_Fdot, NGA_Fdot_patch, NGA_Fdot_patch64)
DOT(double, C_DBL, GA_Ddot, NGA_Ddot_patch, NGA_Ddot_patch64)
DOT(SingleComplex, C_SCPL, GA_Cdot, NGA_Cdot_patch, NGA_Cdot_patch64)
DOT(DoubleComplex, C_DCPL, GA_Zdot, NGA_Zdot_patch, NGA_Zdot_patch64)

void GA_Norm1(int g_a, double *norm) { CLASSIC(api_norm(C_FACE, NORM_SUM, g_a, norm)); }
void GA_Norm_infinity(int g_a, double *norm) { CLASSIC(api_norm(C_FACE, NORM_LARGEST, g_a, norm)); }
void NGA_Select_elem(int g_a, const char *op, void *value, int subscript[]) {
    CLASSIC(api_select(C_FACE, g_a, op, value, subscript));
}
void NGA_Select_elem64(int g_a, const char *op, void *value, int64_t subscript[]) {
    CLASSIC(api_select(C64_FACE, g_a, op, value, subscript));
}
void GA_Step_max(int g_a, int g_b, void *step) {
    CLASSIC(api_step_max(C_FACE, WHOLE(a), WHOLE(b), step));
}
void GA_Step_max_patch(int g_a, const int alo[], const int ahi[], int g_b, const int blo[],
                       const int bhi[], void *step) {
    CLASSIC(api_step_max(C_FACE, PATCH(a), PATCH(b), step));
}
void GA_Step_max_patch64(int g_a, const int64_t alo[], const int64_t ahi[], int g_b,
                         const int64_t blo[], const int64_t bhi[], void *step) {
    CLASSIC(api_step_max(C64_FACE, PATCH(a), PATCH(b), step));
}
void GA_Step_bound_info(int g_x, int g_v, int g_l, int g_u, void *boundmin, void *wolfemin,
                        void *boundmax) {
    CLASSIC(api_step_bounds(C_FACE, WHOLE(x), WHOLE(v), WHOLE(l), WHOLE(u), boundmin, wolfemin,
                            boundmax));
}
void GA_Step_bound_info_patch(int g_x, const int xlo[], const int xhi[], int g_v, const int vlo[],
                              const int vhi[], int g_l, const int llo[], const int lhi[], int g_u,
                              const int ulo[], const int uhi[], void *boundmin, void *wolfemin,
                              void *boundmax) {
    CLASSIC(api_step_bounds(C_FACE, PATCH(x), PATCH(v), PATCH(l), PATCH(u), boundmin, wolfemin,
                            boundmax));
}
void GA_Step_bound_info_patch64(int g_x, const int64_t xlo[], const int64_t xhi[], int g_v,
                                const int64_t vlo[], const int64_t vhi[], int g_l,
                                const int64_t llo[], const int64_t lhi[], int64_t g_u,
                                const int64_t ulo[], const int64_t uhi[], void *boundmin,
                                void *wolfemin, void *boundmax) {
    CLASSIC(api_step_bounds(C64_FACE, PATCH(x), PATCH(v), PATCH(l), PATCH(u), boundmin, wolfemin,
                            boundmax));
}

/* ---- A matrix and a vector ---- */

void GA_Zero_diagonal(int g_a) { CLASSIC(api_zero_diagonal(C_FACE, g_a)); }
void GA_Shift_diagonal(int g_a, const void *constant) {
    CLASSIC(api_shift_diagonal(C_FACE, g_a, constant));
}
void GA_Set_diagonal(int g_a, int g_v) { CLASSIC(api_diagonal(C_FACE, DIAGONAL_SET, g_a, g_v)); }
void GA_Add_diagonal(int g_a, int g_v) { CLASSIC(api_diagonal(C_FACE, DIAGONAL_ADD, g_a, g_v)); }
void GA_Get_diag(int g_a, int g_v) { CLASSIC(api_diagonal(C_FACE, DIAGONAL_GET, g_a, g_v)); }
void GA_Scale_rows(int g_a, int g_v) { CLASSIC(api_scale_along(C_FACE, g_a, 0, g_v)); }
void GA_Scale_cols(int g_a, int g_v) { CLASSIC(api_scale_along(C_FACE, g_a, 1, g_v)); }

/* ---- Sequences ---- */

void GA_Patch_enum(int g_a, int lo, int hi, const void *start, const void *increment) {
    CLASSIC(api_enumerate(C_FACE, g_a, &lo, &hi, start, increment));
}
void GA_Patch_enum64(int g_a, int64_t lo, int64_t hi, const void *start, const void *increment) {
    CLASSIC(api_enumerate(C64_FACE, g_a, &lo, &hi, start, increment));
}
void GA_Scan_copy(int g_src, int g_dst, int g_mask, int lo, int hi) {
    CLASSIC(api_scan(C_FACE, SCAN_COPY, g_src, g_dst, g_mask, &lo, &hi));
}
void GA_Scan_copy64(int g_src, int g_dst, int g_mask, int64_t lo, int64_t hi) {
    CLASSIC(api_scan(C64_FACE, SCAN_COPY, g_src, g_dst, g_mask, &lo, &hi));
}
void GA_Scan_add(int g_src, int g_dst, int g_mask, int lo, int hi, int exclusive) {
    scan_op op = exclusive ? SCAN_ADD_EXCLUSIVE : SCAN_ADD;
    CLASSIC(api_scan(C_FACE, op, g_src, g_dst, g_mask, &lo, &hi));
}
void GA_Scan_add64(int g_src, int g_dst, int g_mask, int64_t lo, int64_t hi, int exclusive) {
    scan_op op = exclusive ? SCAN_ADD_EXCLUSIVE : SCAN_ADD;
    CLASSIC(api_scan(C64_FACE, op, g_src, g_dst, g_mask, &lo, &hi));
}
void GA_Pack(int g_src, int g_dst, int g_mask, int lo, int hi, int *count) {
    CLASSIC(api_pack(C_FACE, g_src, g_dst, g_mask, &lo, &hi, count));
}
void GA_Pack64(int g_src, int g_dst, int g_mask, int64_t lo, int64_t hi, int64_t *count) {
    CLASSIC(api_pack(C64_FACE, g_src, g_dst, g_mask, &lo, &hi, count));
}
void GA_Unpack(int g_src, int g_dst, int g_mask, int lo, int hi, int *count) {
    CLASSIC(api_unpack(C_FACE, g_src, g_dst, g_mask, &lo, &hi, count));
}
void GA_Unpack64(int g_src, int g_dst, int g_mask, int64_t lo, int64_t hi, int64_t *count) {
    CLASSIC(api_unpack(C64_FACE, g_src, g_dst, g_mask, &lo, &hi, count));
}

/* ---- Mirrored arrays ---- */

void GA_Merge_mirrored(int g_a) { CLASSIC(api_merge_mirrored(C_FACE, g_a)); }
ALIAS(NGA_Merge_mirrored, GA_Merge_mirrored);
void NGA_Merge_distr_patch(int g_a, const int alo[], const int ahi[], int g_b, const int blo[],
                           const int bhi[]) {
    CLASSIC(api_merge_patch(C_FACE, PATCH(a), PATCH(b)));
}
void NGA_Merge_distr_patch64(int g_a, const int64_t alo[], const int64_t ahi[], int g_b,
                             const int64_t blo[], const int64_t bhi[]) {
    CLASSIC(api_merge_patch(C64_FACE, PATCH(a), PATCH(b)));
}

/* ---- Printing ---- */

void GA_Print(int g_a) { CLASSIC(api_print(C_FACE, stdout, WHOLE(a), true)); }
void GA_Print_file(FILE *file, int g_a) { CLASSIC(api_print(C_FACE, file, WHOLE(a), true)); }
void GA_Print_patch(int g_a, int ilo, int ihi, int jlo, int jhi, int pretty) {
    int lo[] = {ilo, jlo}, hi[] = {ihi, jhi};
    CLASSIC(api_print(C_FACE, stdout, GIVEN_AXES(g_a, 2, lo, hi), pretty));
}
void NGA_Print_patch(int g_a, const int alo[], const int ahi[], int pretty) {
    CLASSIC(api_print(C_FACE, stdout, PATCH(a), pretty));
}
void NGA_Print_patch64(int g_a, const int64_t alo[], const int64_t ahi[], int pretty) {
    CLASSIC(api_print(C64_FACE, stdout, PATCH(a), pretty));
}
void GA_Print_distribution(int g_a) { CLASSIC(api_print_distribution(C_FACE, g_a)); }
