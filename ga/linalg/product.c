/* The matrix product, as the contraction "ik,kj->ij". */
#include "ga/linalg/linalg.h"
#include "ga/tensor/contraction.h"

static void describe(const matrix *m, int row_index, int column_index, tensor *t) {
    view *v = &t->view;
    *v = view_of_array(m->array);
    int64_t span[MAX_AXES];
    bool empty = !m->extent[ROWS] || !m->extent[COLUMNS]; /* and may then lie outside its array */
    for (int d = 0; d < v->loops; d++) {
        span[d] = v->stride[d];
        if (!empty) v->offset += m->origin[d] * span[d];
    }
    v->loops = 2;
    for (int side = ROWS; side <= COLUMNS; side++) {
        v->extent[side] = m->extent[side];
        v->stride[side] = m->axis[side] == NO_AXIS || empty ? 0 : span[m->axis[side]];
        t->index[side] = side == ROWS ? row_index : column_index;
    }
}

GRT_STATUS linalg_product(int status, const void *alpha, matrix a, matrix b, const void *beta,
                          matrix c) {
    enum { ROW, COLUMN, INNER, INDICES };
    contraction product = {.has_b = true,
                           .indices = INDICES,
                           .extent = {c.extent[ROWS], c.extent[COLUMNS], a.extent[COLUMNS]},
                           .alpha = alpha,
                           .beta = beta,
                           .conjugates = (a.conjugate ? IN_A : 0) | (b.conjugate ? IN_B : 0),
                           .face = c.face};
    product.tensor[TENSOR_A].view.array = a.array;
    product.tensor[TENSOR_B].view.array = b.array;
    product.tensor[TENSOR_C].view.array = c.array;
    if (!status) {
        describe(&a, ROW, INNER, &product.tensor[TENSOR_A]);
        describe(&b, INNER, COLUMN, &product.tensor[TENSOR_B]);
        describe(&c, ROW, COLUMN, &product.tensor[TENSOR_C]);
    }
    return tensor_contract(status, &product);
}
