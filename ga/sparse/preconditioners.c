/* Jacobi and block ILU, of sparse and dense operators. */
#include "ga/core/view_transfer.h"
#include "ga/sparse/solver.h"

static void fetch_dense_diagonal(const solver *s, const matrix *m, char *to) {
    view diagonal = view_of_array(m->array);
    grt_request request = {0};
    diagonal.loops = 1;
    diagonal.extent[0] = s->rows.extent;
    diagonal.stride[0] = s->rows.extent + 1;
    if (s->count)
        view_transfer_run(&diagonal, GRT_GET, partition_start(&s->rows, s->group->rank), s->count,
                          to, &request);
    grt_wait(request);
}

static GRT_STATUS make_jacobi(solver *s, const given_operator *source) {
    int status = 0;
    char *diagonal = s->m.jacobi = sparse_allocate(s->count, s->size, &status);
    if (status) return status;
    if (source->sparse)
        sparse_own_diagonal(source->sparse, diagonal);
    else
        fetch_dense_diagonal(s, &source->dense, diagonal);
    s->kernels->invert(s->count, diagonal);
    return 0;
}

/* Copies the diagonal block, with a zero wherever its diagonal has no entry. */
static void copy_block(const row_list *block, int64_t first, ilu_factors *f) {
    int64_t to = 0, size = block->size;
    for (int64_t i = 0, run = 0; i < f->order; i++) {
        bool stored = run < block->runs && block->row[run] == first + i;
        int64_t at = stored ? block->start[run] : 0, end = stored ? block->start[++run] : 0;
        f->start[i] = to;
        f->diagonal[i] = -1;
        for (; at < end || f->diagonal[i] < 0; to++) {
            int64_t column = at < end ? index_at(block->column, at) - first : f->order;
            bool missing = column > i && f->diagonal[i] < 0;
            if (missing || column == i) f->diagonal[i] = to;
            f->column[to] = (int32_t)(missing ? i : column);
            value_copy((char *)f->value + to * size,
                       missing ? (const char *)&number_zero : rows_value(block, at++), size);
        }
    }
    f->start[f->order] = to;
}

static GRT_STATUS factor_own_block(solver *s, const sparse *a, bool definite) {
    if (s->count >= INT32_MAX)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "block ILU takes fewer than 2^31 rows on a rank");
    int own = sparse_find_block(a, s->group->rank), status = 0;
    row_list block = own < 0 ? rows_like(&a->stored) : sparse_block(a, own).rows;
    int64_t room = s->count + (own < 0 ? 0 : rows_end(&block) - block.start[0]);
    ilu_factors *f = &s->m.ilu;
    *f = (ilu_factors){s->count, sparse_allocate(s->count + 1, sizeof *f->start, &status),
                       sparse_allocate(s->count, sizeof *f->diagonal, &status),
                       sparse_allocate(room, sizeof *f->column, &status),
                       sparse_allocate(room, s->size, &status)};
    int64_t *places = sparse_allocate_zeros(s->count, sizeof *places, &status);
    if (status) return status;
    copy_block(&block, a->own[ROWS].lo, f);
    s->kernels->ilu_factor(f, definite, places);
    free(places);
    return 0;
}

static GRT_STATUS factor_dense(solver *s, const matrix *m, bool definite) {
    sparse *entries;
    const array *x = s->x->array;
    GRT_TRY(sparse_fill_from_dense(
        sparse_new(x->group_handle, s->group, &x->type, s->rows, s->rows), m, false, &entries));
    int status = grt_agree(s->group, factor_own_block(s, entries, definite));
    sparse_destroy(entries);
    return status;
}

GRT_STATUS preconditioner_make(solver *s, const linear_operator *source, bool definite) {
    const given_operator *given = &source->given;
    if (s->options.preconditioner == GAX_JACOBI) return grt_agree(s->group, make_jacobi(s, given));
    if (!given->sparse) return factor_dense(s, &given->dense, definite);
    return grt_agree(s->group, factor_own_block(s, given->sparse, definite));
}

void preconditioner_free(linear_operator *m) {
    free(m->jacobi);
    free(m->ilu.start);
    free(m->ilu.diagonal);
    free(m->ilu.column);
    free(m->ilu.value);
}
