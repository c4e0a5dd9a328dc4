/* The owner and storage rules of layouts, and the walk over the pieces of a patch. */
#include "ga/core/layout.h"

box layout_whole(const layout *l) {
    box whole = {.ndim = l->ndim};
    for (int d = 0; d < l->ndim; d++) whole.hi[d] = l->axis[d].extent;
    return whole;
}

int64_t layout_block_count(const layout *l) {
    int64_t count = 1;
    for (int d = 0; d < l->ndim; d++) count *= l->axis[d].blocks;
    return count;
}

bool layout_has_ghosts(const layout *l) {
    for (int d = 0; d < l->ndim; d++)
        if (l->axis[d].ghosts) return true;
    return false;
}

int layout_slot_of(const layout *l, int rank) {
    int slot = l->slot_of ? l->slot_of[rank] : rank;
    return slot < l->slots ? slot : -1;
}

void layout_grid_position(const layout *l, int slot, int64_t position[]) {
    for (int d = 0; d < l->ndim; d++) {
        position[d] = slot % l->axis[d].grid;
        slot /= (int)l->axis[d].grid;
    }
}

/* The first number from `from` on that falls to `position`, when `grid` take turns. */
static int64_t next_turn(int64_t from, int64_t position, int64_t grid) {
    return from + (position - from % grid + grid) % grid;
}

/* Along one axis of a grid: the elements that a block's owner holds before it, and in all. */
static int64_t held_before(const layout_axis *axis, int64_t block) {
    return axis->before ? axis->before[block] : block / axis->grid * axis->step;
}

static int64_t held_by(const layout_axis *axis, int64_t position) {
    if (position >= axis->blocks) return 0;
    int64_t last = next_turn(axis->blocks, position, axis->grid) - axis->grid;
    return held_before(axis, last) + axis_cut(axis, last + 1) - axis_cut(axis, last);
}

static int64_t full_tile(const layout *l) {
    int64_t volume = 1;
    for (int d = 0; d < l->ndim; d++) volume *= axis_cut(&l->axis[d], 1);
    return volume;
}

/* Each rule gives a block's slot, and sets its offset and strides. */

static int64_t place_alone(const layout *l, piece *block) {
    int64_t stride = 1;
    for (int d = 0; d < l->ndim; d++) {
        block->stride[d] = stride;
        block->offset += l->axis[d].ghosts * stride;
        stride *= box_extent(&block->box, d) + 2 * l->axis[d].ghosts;
    }
    return block->block;
}

static int64_t place_by_number(const layout *l, piece *block) {
    box_packed_strides(&block->box, 1, block->stride);
    block->offset =
        l->tile_offsets ? l->tile_offsets[block->block] : block->block / l->slots * full_tile(l);
    return block->block % l->slots;
}

static int64_t place_on_grid(const layout *l, const int64_t coordinates[], piece *block) {
    bool tiled = l->kind == LAYOUT_TILED;
    int64_t slot = 0, slots = 1, held = 1; /* over the faster axes */
    for (int d = 0; d < l->ndim; d++) {
        const layout_axis *axis = &l->axis[d];
        int64_t position = coordinates[d] % axis->grid;
        /* Earlier tiles in this layer are as thick as this one. */
        if (tiled) block->offset *= box_extent(&block->box, d);
        block->offset += held_before(axis, coordinates[d]) * held;
        block->stride[d] = held;
        held *= held_by(axis, position);
        slot += position * slots;
        slots *= axis->grid;
    }
    if (tiled) box_packed_strides(&block->box, 1, block->stride);
    return slot;
}

void layout_block_at(const layout *l, const int64_t coordinates[], piece *block) {
    block->box.ndim = l->ndim;
    block->block = block->offset = 0;
    for (int d = l->ndim - 1; d >= 0; d--) {
        block->box.lo[d] = axis_cut(&l->axis[d], coordinates[d]);
        block->box.hi[d] = axis_cut(&l->axis[d], coordinates[d] + 1);
        block->block = block->block * l->axis[d].blocks + coordinates[d];
    }
    block->rank =
        layout_rank_in(l, layout_one_block_each(l)   ? place_alone(l, block)
                          : l->kind == LAYOUT_CYCLIC ? place_by_number(l, block)
                                                     : place_on_grid(l, coordinates, block));
}

void layout_block_numbered(const layout *l, int64_t number, piece *block) {
    int64_t coordinates[MAX_AXES] = {0};
    for (int d = 0; d < l->ndim; d++) {
        coordinates[d] = number % l->axis[d].blocks;
        number /= l->axis[d].blocks;
    }
    layout_block_at(l, coordinates, block);
}

int64_t layout_stored(const layout *l, int rank) {
    int slot = layout_slot_of(l, rank);
    int64_t blocks = layout_block_count(l), position[MAX_AXES], stored = 1;
    piece last;
    if (slot < 0 || (l->kind == LAYOUT_CYCLIC && slot >= blocks)) return 0;
    if (l->kind == LAYOUT_CYCLIC) {
        layout_block_numbered(l, next_turn(blocks, slot, l->slots) - l->slots, &last);
        return last.offset + box_volume(&last.box);
    }
    layout_grid_position(l, slot, position);
    for (int d = 0; d < l->ndim; d++) {
        int64_t held = held_by(&l->axis[d], position[d]);
        stored *= held ? held + 2 * l->axis[d].ghosts : 0;
    }
    return stored;
}

/* ---- single elements ---- */

static int locate_in_any(const layout *l, const int64_t index[], int64_t *offset) {
    int64_t coordinates[MAX_AXES] = {0};
    piece block;
    for (int d = 0; d < l->ndim; d++) coordinates[d] = axis_block_of(&l->axis[d], index[d]);
    layout_block_at(l, coordinates, &block);
    *offset = block.offset;
    for (int d = 0; d < l->ndim; d++) *offset += (index[d] - block.box.lo[d]) * block.stride[d];
    return block.rank;
}

GRT_INLINE void locate_in_single_blocks(const layout *restrict l, int ndim, const int64_t indices[],
                                        int count, int *restrict ranks, int64_t *restrict offsets) {
    for (int i = 0; i < count; i++, indices += ndim) {
        block_cursor at = BLOCK_CURSOR_START;
        for (int d = 0; d < ndim; d++) block_cursor_step(&at, &l->axis[d], indices[d]);
        ranks[i] = layout_rank_in(l, at.slot);
        offsets[i] = at.offset;
    }
}

void layout_locate_many(const layout *l, const int64_t indices[], int count, int ranks[],
                        int64_t offsets[]) {
    if (!layout_one_block_each(l))
        for (int i = 0; i < count; i++)
            ranks[i] = locate_in_any(l, indices + (int64_t)i * l->ndim, &offsets[i]);
    else if (l->ndim == 1)
        locate_in_single_blocks(l, 1, indices, count, ranks, offsets);
    else if (l->ndim == 2)
        locate_in_single_blocks(l, 2, indices, count, ranks, offsets);
    else
        locate_in_single_blocks(l, l->ndim, indices, count, ranks, offsets);
}

int layout_locate(const layout *l, const int64_t index[], int64_t *offset) {
    int rank;
    layout_locate_many(l, index, 1, &rank, offset);
    return rank;
}

/* ---- the walk ---- */

void pieces_begin(piece_walk *walk, const layout *l, const box *patch) {
    walk->layout = l;
    walk->patch = *patch;
    walk->only_rank = -1;
    walk->done = box_volume(patch) == 0;
    for (int d = 0; d < l->ndim && !walk->done; d++) {
        walk->at[d] = walk->first[d] = axis_block_of(&l->axis[d], patch->lo[d]);
        walk->last[d] = axis_block_of(&l->axis[d], patch->hi[d] - 1);
        walk->hop[d] = 1;
    }
}

void pieces_begin_owned(piece_walk *walk, const layout *l, const box *patch, int rank) {
    int slot = layout_slot_of(l, rank);
    int64_t position[MAX_AXES];
    pieces_begin(walk, l, patch);
    walk->only_rank = rank;
    walk->done |= slot < 0;
    if (walk->done || l->kind == LAYOUT_CYCLIC) return;
    layout_grid_position(l, slot, position);
    for (int d = 0; d < l->ndim; d++) {
        walk->hop[d] = l->axis[d].grid;
        walk->at[d] = walk->first[d] = next_turn(walk->first[d], position[d], walk->hop[d]);
        walk->done |= walk->first[d] > walk->last[d];
    }
}

static void advance(piece_walk *walk) {
    for (int d = 0; d < walk->layout->ndim; d++) {
        if ((walk->at[d] += walk->hop[d]) <= walk->last[d]) return;
        walk->at[d] = walk->first[d];
    }
    walk->done = true;
}

bool pieces_next(piece_walk *walk) {
    const layout *l = walk->layout;
    piece *p = &walk->piece;
    while (!walk->done) {
        layout_block_at(l, walk->at, p);
        bool wanted = walk->only_rank < 0 || walk->only_rank == p->rank;
        if (!wanted) /* blocks dealt by number: go straight to the owner's next in this row */
            walk->at[0] +=
                next_turn(p->block, layout_slot_of(l, walk->only_rank), l->slots) - p->block - 1;
        advance(walk);
        for (int d = 0; d < l->ndim; d++)
            p->offset += grt_max(0, walk->patch.lo[d] - p->box.lo[d]) * p->stride[d];
        if (wanted && box_clip(&p->box, &walk->patch)) return true;
    }
    return false;
}
