/* The classic calls on sparse arrays. Unlike those on dense ones, they count indices from 0. */
#include "ga/api/sparse.h"

#include "ga/api/fortran/fortran.h"
#include "ga/companions/ma.h"

#define FROM_0 ((face){sizeof(Integer), 0, false})

EXPORT Integer nga_sprs_array_create_(In idim, In jdim, In type) {
    RETURN_HANDLE(api_sparse_create(FROM_0, 0, NULL, *type, *idim, *jdim, NULL, &made));
}

EXPORT void nga_sprs_array_add_element_(In s, In i, In j, const void *value) {
    LOCAL(api_sparse_add_one(*s, *i, *j, value));
}

EXPORT Logical nga_sprs_array_assemble_(In s) { return CLASSIC_SUCCEEDS(api_sparse_assemble(*s)); }
EXPORT Integer nga_sprs_array_duplicate_(In s) { RETURN_HANDLE(api_sparse_copy('N', *s, &made)); }
EXPORT Logical nga_sprs_array_destroy_(In s) { return CLASSIC_SUCCEEDS(api_sparse_destroy(*s)); }

/* ---- rows and blocks ---- */

EXPORT void nga_sprs_array_row_distribution_(In s, In rank, Integer *lo, Integer *hi) {
    LOCAL(api_sparse_range(FROM_0, *s, ROWS, *rank, lo, hi));
}

EXPORT void nga_sprs_array_column_distribution_(In s, In rank, Integer *lo, Integer *hi) {
    LOCAL(api_sparse_range(FROM_0, *s, COLUMNS, *rank, lo, hi));
}

static GRT_STATUS list_blocks(int64_t s, Integer blocks[], Integer *room) {
    int *list, count;
    GRT_TRY(api_sparse_block_list(s, &list, &count));
    for (int i = 0; count <= *room && i < count; i++) blocks[i] = list[i];
    free(list);
    if (count > *room)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT,
                        "there are %d column blocks, but n gives room for %lld", count,
                        (long long)*room);
    *room = count;
    return 0;
}

EXPORT void nga_sprs_array_col_block_list_(In s, Integer blocks[], Integer *n) {
    LOCAL(list_blocks(*s, blocks, n));
}

/* An address as an offset into the base array of a type, such as dbl_mb. */
static GRT_STATUS offset_in_base(int code, const void *address, MA_AccessIndex *offset) {
    const ma_type *type = ma_find_type(code);
    intptr_t distance = type ? (intptr_t)address - (intptr_t)type->base : 0;
    if (!type || distance & ((1 << type->size_shift) - 1))
        return GRT_FAIL(ARMCIX_ERR_TYPE,
                        "Fortran has no aligned base array for the elements' type");
    *offset = distance >> type->size_shift;
    return 0;
}

static GRT_STATUS access_block(int64_t handle, int64_t number, MA_AccessIndex *idx,
                               MA_AccessIndex *jdx, MA_AccessIndex *vdx) {
    classic_block block;
    sparse *s;
    GRT_TRY(api_sparse_access_block(FROM_0, handle, number, &block.offsets, &block.columns,
                                    &block.values));
    GRT_TRY(sparse_find(handle, &s));
    *idx = *jdx = *vdx = 0;
    if (!block.values) return 0;
    GRT_TRY(offset_in_base(MT_F_INT, block.offsets, idx));
    GRT_TRY(offset_in_base(MT_F_INT, block.columns, jdx));
    ++*idx;
    return offset_in_base((int)fortran_type(s->type.code), block.values, vdx);
}

/* As in GA, only `idx` counts from 1: the first offset is int_mb(idx), but the first column is
 * int_mb(jdx + 1), and the first value dbl_mb(vdx + 1). All three are 0 for an empty block. */
EXPORT void nga_sprs_array_access_col_block_(In s, In block, MA_AccessIndex *idx,
                                             MA_AccessIndex *jdx, MA_AccessIndex *vdx) {
    LOCAL(access_block(*s, *block, idx, jdx, vdx));
}

/* ---- arithmetic ---- */

EXPORT void nga_sprs_array_get_diag_(In s, Integer *g) {
    int made = 0;
    CLASSIC(api_sparse_line(*s, NULL, &made));
    *g = made;
}

EXPORT void nga_sprs_array_diag_left_multiply_(In s, In g) {
    CLASSIC(api_sparse_scale_side(F, *s, ROWS, *g));
}
EXPORT void nga_sprs_array_diag_right_multiply_(In s, In g) {
    CLASSIC(api_sparse_scale_side(F, *s, COLUMNS, *g));
}
EXPORT void nga_sprs_array_scale_(In s, const void *factor) {
    CLASSIC(api_sparse_scale(F, *s, 0, factor, 0, 0));
}
EXPORT void nga_sprs_array_shift_diag_(In s, const void *shift) {
    CLASSIC(api_sparse_shift_diagonal(*s, shift));
}

EXPORT void nga_sprs_array_matvec_multiply_(In s, In g_a, In g_v) {
    CLASSIC(api_sparse_multiply(F, 'N', *s, *g_a, *g_v));
}

EXPORT Integer nga_sprs_array_matmat_multiply_(In s_a, In s_b) {
    RETURN_HANDLE(api_sparse_matmul(*s_a, *s_b, &made));
}

EXPORT Integer nga_sprs_array_sprsdns_multiply_(In s, In g) {
    RETURN_HANDLE(api_sparse_times_dense(F, *s, *g, false, &made));
}

EXPORT Integer nga_sprs_array_dnssprs_multiply_(In g, In s) {
    RETURN_HANDLE(api_sparse_times_dense(F, *s, *g, true, &made));
}

EXPORT Integer nga_sprs_array_create_from_dense_(In g) {
    RETURN_HANDLE(api_sparse_from_dense(F, *g, true, &made));
}
EXPORT Integer nga_sprs_array_create_from_sparse_(In s) {
    RETURN_HANDLE(api_sparse_to_dense(F, *s, &made));
}

EXPORT Integer nga_sprs_array_count_sketch_(In s, In k, Integer *g_k, Integer *g_w) {
    int made = 0, rows = 0, signs = 0;
    if (!CLASSIC_SUCCEEDS(api_sparse_count_sketch(F, *s, *k, &made, &rows, &signs))) return 0;
    *g_k = rows;
    *g_w = signs;
    return made;
}

EXPORT void nga_sprs_array_export_(In s, const char *file, size_t length) {
    CLASSIC(api_sparse_write(*s, C_STRING(file, length), 0));
}
