/* The entry points of ga-sparse.h. */
#include "ga/api/sparse.h"

#include "ga-sparse.h"

int NGA_Sprs_array_create(int idim, int jdim, int type) {
    RETURN_HANDLE(api_sparse_create(C_FACE, 0, NULL, type, idim, jdim, NULL, &made));
}

int NGA_Sprs_array_create64(int64_t idim, int64_t jdim, int type) {
    RETURN_HANDLE(api_sparse_create(C64_FACE, 0, NULL, type, idim, jdim, NULL, &made));
}

void NGA_Sprs_array_add_element(int s, int i, int j, const void *value) {
    LOCAL(api_sparse_add_one(s, i, j, value));
}

void NGA_Sprs_array_add_element64(int s, int64_t i, int64_t j, const void *value) {
    LOCAL(api_sparse_add_one(s, i, j, value));
}

int NGA_Sprs_array_assemble(int s) { return CLASSIC_SUCCEEDS(api_sparse_assemble(s)); }
int NGA_Sprs_array_duplicate(int s) { RETURN_HANDLE(api_sparse_copy('N', s, &made)); }
int NGA_Sprs_array_destroy(int s) { return CLASSIC_SUCCEEDS(api_sparse_destroy(s)); }

/* ---- rows and blocks ---- */

void NGA_Sprs_array_row_distribution(int s, int rank, int *lo, int *hi) {
    LOCAL(api_sparse_range(C_FACE, s, ROWS, rank, lo, hi));
}

void NGA_Sprs_array_row_distribution64(int s, int rank, int64_t *lo, int64_t *hi) {
    LOCAL(api_sparse_range(C64_FACE, s, ROWS, rank, lo, hi));
}

void NGA_Sprs_array_column_distribution(int s, int rank, int *lo, int *hi) {
    LOCAL(api_sparse_range(C_FACE, s, COLUMNS, rank, lo, hi));
}

void NGA_Sprs_array_column_distribution64(int s, int rank, int64_t *lo, int64_t *hi) {
    LOCAL(api_sparse_range(C64_FACE, s, COLUMNS, rank, lo, hi));
}

void NGA_Sprs_array_col_block_list(int s, int **blocks, int *count) {
    LOCAL(api_sparse_block_list(s, blocks, count));
}

void NGA_Sprs_array_access_col_block(int s, int block, int **idx, int **jdx, void *val) {
    LOCAL(api_sparse_access_block(C_FACE, s, block, idx, jdx, val));
}

void NGA_Sprs_array_access_col_block64(int s, int block, int64_t **idx, int64_t **jdx, void *val) {
    LOCAL(api_sparse_access_block(C64_FACE, s, block, idx, jdx, val));
}

int NGA_Sprs_array_get_block(int s, int irow, int icol, int **idx, int **jdx, void **data, int *ilo,
                             int *ihi, int *jlo, int *jhi) {
    void *const bounds[] = {ilo, ihi, jlo, jhi};
    RETURN_ANSWER(int,
                  api_sparse_get_block(C_FACE, s, irow, icol, idx, jdx, data, bounds, &answer));
}

int NGA_Sprs_array_get_block64(int s, int64_t irow, int64_t icol, int64_t **idx, int64_t **jdx,
                               void **data, int64_t *ilo, int64_t *ihi, int64_t *jlo,
                               int64_t *jhi) {
    void *const bounds[] = {ilo, ihi, jlo, jhi};
    RETURN_ANSWER(int,
                  api_sparse_get_block(C64_FACE, s, irow, icol, idx, jdx, data, bounds, &answer));
}

/* ---- arithmetic ---- */

int NGA_Sprs_array_get_column(int s, int icol) {
    RETURN_HANDLE(api_sparse_line(s, &(int64_t){icol}, &made));
}
int NGA_Sprs_array_get_column64(int s, int64_t icol) {
    RETURN_HANDLE(api_sparse_line(s, &icol, &made));
}
void NGA_Sprs_array_get_diag(int s, int *g) { CLASSIC(api_sparse_line(s, NULL, g)); }

void NGA_Sprs_array_diag_left_multiply(int s, int g) {
    CLASSIC(api_sparse_scale_side(C_FACE, s, ROWS, g));
}

void NGA_Sprs_array_diag_right_multiply(int s, int g) {
    CLASSIC(api_sparse_scale_side(C_FACE, s, COLUMNS, g));
}

void NGA_Sprs_array_scale(int s, const void *factor) {
    CLASSIC(api_sparse_scale(C_FACE, s, api_require(factor, "the factor"), factor, 0, 0));
}

void NGA_Sprs_array_shift_diag(int s, const void *shift) {
    CLASSIC(api_sparse_shift_diagonal(s, shift));
}

void NGA_Sprs_array_matvec_multiply(int s, int g_a, int g_v) {
    CLASSIC(api_sparse_multiply(C_FACE, 'N', s, g_a, g_v));
}

int NGA_Sprs_array_matmat_multiply(int s_a, int s_b) {
    RETURN_HANDLE(api_sparse_matmul(s_a, s_b, &made));
}

int NGA_Sprs_array_sprsdns_multiply(int s, int g) {
    RETURN_HANDLE(api_sparse_times_dense(C_FACE, s, g, false, &made));
}

int NGA_Sprs_array_dnssprs_multiply(int g, int s) {
    RETURN_HANDLE(api_sparse_times_dense(C_FACE, s, g, true, &made));
}

int NGA_Sprs_array_create_from_dense(int g) {
    RETURN_HANDLE(api_sparse_from_dense(C_FACE, g, true, &made));
}
int NGA_Sprs_array_create_from_dense64(int g) {
    RETURN_HANDLE(api_sparse_from_dense(C64_FACE, g, true, &made));
}
int NGA_Sprs_array_create_from_sparse(int s) {
    RETURN_HANDLE(api_sparse_to_dense(C_FACE, s, &made));
}

int NGA_Sprs_array_count_sketch(int s, int k, int *g_k, int *g_w) {
    RETURN_HANDLE(api_sparse_count_sketch(C_FACE, s, k, &made, g_k, g_w));
}

void NGA_Sprs_array_export(int s, const char *file) { CLASSIC(api_sparse_write(s, file, 0)); }
