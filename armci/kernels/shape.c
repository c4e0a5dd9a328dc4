#include "armci/kernels/shape.h"

#include <stddef.h>

bool grt_shape_simplify(grt_shape *shape) {
    int kept = 0;
    for (int l = 0; l < shape->levels; l++) {
        grt_level level = shape->level[l], *inner = kept ? &shape->level[kept - 1] : NULL;
        if (level.count == 0) return false;
        if (level.count == 1) continue;
        if (!inner && level.local == shape->row && level.remote == shape->row)
            shape->row *= level.count;
        else if (inner && level.local == inner->count * inner->local &&
                 level.remote == inner->count * inner->remote)
            inner->count *= level.count;
        else
            shape->level[kept++] = level;
    }
    shape->levels = kept;
    return shape->row > 0;
}

int64_t shape_bytes(const grt_shape *shape) {
    int64_t bytes = shape->row;
    for (int l = 0; l < shape->levels; l++) bytes *= shape->level[l].count;
    return bytes;
}

int64_t shape_remote_span(const grt_shape *shape) {
    int64_t span = shape->row;
    for (int l = 0; l < shape->levels; l++)
        span += (shape->level[l].count - 1) * shape->level[l].remote;
    return span;
}

grt_shape shape_packing(const grt_shape *shape, shape_side side) {
    grt_shape packing = {.row = shape->row, .levels = shape->levels};
    int64_t packed = shape->row;
    for (int l = 0; l < shape->levels; l++) {
        const grt_level *level = &shape->level[l];
        packing.level[l] =
            (grt_level){level->count, packed, side == SIDE_LOCAL ? level->local : level->remote};
        packed *= level->count;
    }
    grt_shape_simplify(&packing);
    return packing;
}

void shape_pack(const grt_shape *shape, char *local, char *packed, grt_type type,
                const void *scale) {
    grt_shape packing = shape_packing(shape, SIDE_LOCAL);
    if (!scale) {
        shape_copy(&packing, SIDE_LOCAL, packed, local);
        return;
    }
    grt_rows rows = shape_rows(&packing, SIDE_LOCAL);
    shape_walk walk = {0};
    do grt_types[type].scale(packed + walk.local, local + walk.remote, &rows, scale);
    while (shape_advance(&packing, &walk));
}

shape_cut shape_plan_cut(const grt_shape *shape, int64_t limit, int levels) {
    shape_cut cut = {.level = -1, .step = limit};
    int64_t length = shape->row, whole = shape->row; /* whole: bytes in all of the cut level */
    while (whole <= limit && cut.level + 1 < grt_min(levels, shape->levels)) {
        length = shape->level[++cut.level].count;
        cut.step = limit / whole;
        whole *= length;
    }
    cut.pieces = cut.per_level = whole <= limit ? 1 : grt_divide_up(length, cut.step);
    for (int l = cut.level + 1; l < shape->levels; l++) cut.pieces *= shape->level[l].count;
    return cut;
}

void shape_cut_piece(const grt_shape *shape, const shape_cut *cut, int64_t number,
                     shape_piece *piece) {
    int64_t first = number % cut->per_level * cut->step;
    piece->shape.row = shape->row;
    piece->shape.levels = cut->level + 1;
    for (int l = 0; l <= cut->level; l++) piece->shape.level[l] = shape->level[l];
    if (cut->level < 0) {
        piece->shape.row = grt_min(cut->step, shape->row - first);
        piece->local = piece->remote = first;
    } else {
        grt_level *level = &piece->shape.level[cut->level];
        level->count = grt_min(cut->step, level->count - first);
        piece->local = first * level->local;
        piece->remote = first * level->remote;
    }
    number /= cut->per_level;
    for (int l = cut->level + 1; l < shape->levels; l++) {
        int64_t index = number % shape->level[l].count;
        number /= shape->level[l].count;
        piece->local += index * shape->level[l].local;
        piece->remote += index * shape->level[l].remote;
    }
    grt_shape_simplify(&piece->shape);
}
