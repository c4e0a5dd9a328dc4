/* Draws the arrays and patches that steps work on. One array may be drawn twice. */
#include "tests/ga/sweep/sweep.h"

array *draw_array(void) { return episode.arrays[draw(0, LASTING_ARRAYS - 1)]; }

array *draw_array_shaped_like(const array *a) {
    array *odd_one = episode.arrays[SAME_SHAPE_ARRAYS];
    return a == odd_one ? odd_one : episode.arrays[draw(0, SAME_SHAPE_ARRAYS - 1)];
}

patch whole(array *a) { return (patch){a, a->shape, false}; }

patch draw_patch(array *a) { return (patch){a, draw_box_in(&a->shape), false}; }

/* Deals the prime factors of `count` to random axes that have room for them. */
static bool draw_extents(const box *shape, int64_t count, point *extent) {
    if (count == 0 || box_count(shape) == 0) return false;
    for (int i = 0; i < shape->ndim; i++) extent->at[i] = 1;
    for (int64_t factor = 2; count > 1; factor++) {
        for (; count % factor == 0; count /= factor) {
            int axis = (int)draw(0, shape->ndim - 1);
            int tries = shape->ndim;
            while (tries > 0 && extent->at[axis] * factor > shape->extent.at[axis]) {
                axis = (axis + 1) % shape->ndim;
                tries--;
            }
            if (tries == 0) return false;
            extent->at[axis] *= factor;
        }
    }
    return true;
}

patch draw_patch_matching(const patch *other) {
    array *a = draw_array();
    point extent = {{0}};
    if (one_in(2) && draw_extents(&a->shape, box_count(&other->box), &extent))
        return (patch){a, draw_place_in(&a->shape, extent), false};
    a = draw_array_shaped_like(other->array);
    return (patch){a, one_in(3) ? other->box : draw_place_in(&a->shape, other->box.extent), false};
}

value *patch_at(const patch *operand, int64_t number) {
    const array *a = operand->array;
    if (!operand->transposed)
        return &a->values[box_number(&a->shape, box_point(&operand->box, number))];
    box shape = box_reversed(&a->shape);
    box reversed = box_reversed(&operand->box);
    shape.lo = box_point(&reversed, number);
    return array_at(a, box_reversed(&shape).lo);
}

void note_patch(const patch *operand) {
    note(" %s%s%s", operand->array->name, box_label(&operand->box).text,
         operand->transposed ? "'" : "");
}
