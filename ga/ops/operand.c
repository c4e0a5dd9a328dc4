#include "ga/ops/operand.h"

#include <string.h>

operand operand_patch(const array *a, const box *patch) {
    operand o = {.array = a, .box = *patch, .loops = patch->ndim};
    for (int d = 0; d < patch->ndim; d++) {
        o.extent[d] = box_extent(patch, d);
        o.axes[d] = 1U << d;
    }
    return o;
}

operand operand_whole(const array *a) {
    box whole = layout_whole(&a->layout);
    return operand_patch(a, &whole);
}

operand operand_transposed(operand o) {
    operand reversed = o;
    for (int k = 0; k < o.loops; k++) {
        reversed.extent[k] = o.extent[o.loops - 1 - k];
        reversed.axes[k] = o.axes[o.loops - 1 - k];
    }
    return reversed;
}

int64_t operand_count(const operand *o) {
    int64_t count = 1;
    for (int k = 0; k < o->loops; k++) count *= o->extent[k];
    return count;
}

void operand_index(const operand *o, int64_t position, int64_t index[]) {
    memcpy(index, o->box.lo, (size_t)o->box.ndim * sizeof *index);
    for (int k = 0; k < o->loops; k++) {
        for (int d = 0; d < o->box.ndim; d++)
            if (operand_moves(o, k, d)) index[d] += position % o->extent[k];
        position /= o->extent[k];
    }
}

void operand_simplify(operand *o) {
    int kept = 0;
    for (int k = 0; k < o->loops; k++) {
        if (o->extent[k] == 1) continue;
        o->extent[kept] = o->extent[k];
        o->axes[kept++] = o->axes[k];
    }
    o->loops = kept ? kept : 1;
}

bool operands_conform(const operand *a, const operand *b) {
    bool same = a->loops == b->loops;
    for (int k = 0; same && k < a->loops; k++) same = a->extent[k] == b->extent[k];
    return same;
}

int operands_check_shapes(face f, const operand *a, const operand *b) {
    if (operands_conform(a, b)) return 0;
    return ARRAY_FAIL(b->array, ARMCIX_ERR_ARGUMENT, "the shape %s differs from %s of '%s'",
                      face_shape_text(f, &b->box).text, face_shape_text(f, &a->box).text,
                      a->array->name);
}

box operand_region(const operand *o, const box *range) {
    box region = o->box;
    for (int k = 0; k < o->loops; k++) {
        for (int d = 0; d < o->box.ndim; d++) {
            if (!operand_moves(o, k, d)) continue;
            region.lo[d] = o->box.lo[d] + range->lo[k];
            region.hi[d] = o->box.lo[d] + range->hi[k];
        }
    }
    return region;
}

bool operand_clip(const operand *o, const box *region, box *range) {
    for (int k = 0; k < o->loops; k++) {
        for (int d = 0; d < o->box.ndim; d++) {
            if (!operand_moves(o, k, d)) continue;
            range->lo[k] = grt_max(range->lo[k], region->lo[d] - o->box.lo[d]);
            range->hi[k] = grt_min(range->hi[k], region->hi[d] - o->box.lo[d]);
        }
        if (range->lo[k] >= range->hi[k]) return false;
    }
    return true;
}
