#include "ga/ops/operand.h"

operand operand_transposed(operand o) {
    int order[MAX_AXES];
    for (int l = 0; l < o.loops; l++) order[l] = o.loops - 1 - l;
    o.transposed = !o.transposed;
    return view_permuted(&o, order);
}

void operand_index(const operand *o, int64_t position, int64_t index[]) {
    int64_t counter[MAX_AXES];
    for (int l = 0; l < o->loops; position /= o->extent[l++]) counter[l] = position % o->extent[l];
    array_index_of(o->array, view_offset_at(o, counter), index);
}

GRT_STATUS operands_check_shapes(face f, const operand *a, const operand *b) {
    if (views_conform(a, b)) return 0;
    return ARRAY_FAIL(b->array, ARMCIX_ERR_ARGUMENT, "the shape %s differs from %s of '%s'",
                      view_shape_text(f, b).text, view_shape_text(f, a).text, a->array->name);
}
