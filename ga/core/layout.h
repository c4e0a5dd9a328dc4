/* Where the elements of an array lie. Cuts on each axis divide it into blocks, an owner rule deals
 * the blocks to slots, a storage rule places them in the owner's memory, and an optional list says
 * which rank fills each slot. Only this module knows the rules; others iterate over pieces. */
#ifndef GA_CORE_LAYOUT_H
#define GA_CORE_LAYOUT_H

#include "ga/core/face.h"

typedef enum {
    LAYOUT_REGULAR,   /* one block a slot; we choose the cuts, from `chunk` */
    LAYOUT_IRREGULAR, /* one block a slot; `blocks` and `cuts` are given */
    LAYOUT_CYCLIC,    /* blocks of `step`, dealt by number, stored tile after tile */
    LAYOUT_SCALAPACK, /* blocks of `step`, dealt over `grid`, stored as one local array */
    LAYOUT_TILED      /* blocks of `step`, or `blocks` and `cuts`; over `grid`, tile after tile */
} layout_kind;

typedef struct {
    int64_t extent;
    int64_t ghosts;  /* on each side of a block */
    int64_t blocks;  /* at least 1 */
    int64_t *cuts;   /* blocks + 1 rising indices, from 0 to the extent; NULL if `step` is used */
    int64_t step;    /* the size of every block but the last */
    int64_t grid;    /* slots along this axis */
    int64_t chunk;   /* the least size of a regular block; 0 for any */
    int64_t *before; /* if cuts are dealt in turn: the owner's elements before each block */
} layout_axis;

/* To make one: layout_init, set `kind` and the fields that it names, then layout_resolve (which
 * array_allocate does). A layout owns its arrays. */
typedef struct {
    int ndim;
    layout_kind kind;
    int *ranks; /* by slot, if the array is restricted to some ranks */
    int listed; /* entries in `ranks` */
    int slots;  /* that may own blocks */
    int group_size;
    int *slot_of;          /* by rank, if restricted; -1 for the others */
    int64_t *tile_offsets; /* by block number, where no formula gives them */
    layout_axis axis[MAX_AXES];
} layout;

void layout_init(layout *l, int ndim, const int64_t extent[]);

/* Cuts an axis at the `blocks` indices given, of which the first is 0. */
void layout_set_cuts(layout *l, int axis, int64_t blocks, const int64_t starts[]);
void layout_restrict(layout *l, const int ranks[], int count);

/* Checks what was set, and works out the rest for a group of `ranks`. */
int layout_resolve(layout *l, int ranks, face f);

void layout_copy(layout *to, const layout *from);
void layout_free(layout *l);

/* ---- questions to a resolved layout ---- */

/* A box within one block. Offset and strides count elements in the owner's memory; stride[0] is
 * always 1. */
typedef struct {
    box box;
    int rank;
    int64_t block; /* its number */
    int64_t offset;
    int64_t stride[MAX_AXES];
} piece;

/* Yields the pieces of a patch that aren't empty, in the order of their block numbers:
 *
 *     piece_walk walk;
 *     for (pieces_begin(&walk, layout, &patch); pieces_next(&walk);) use(&walk.piece);
 */
typedef struct {
    piece piece;
    const layout *layout;
    box patch;
    int64_t first[MAX_AXES], last[MAX_AXES], hop[MAX_AXES], at[MAX_AXES]; /* block coordinates */
    int only_rank;
    bool done;
} piece_walk;

void pieces_begin(piece_walk *walk, const layout *l, const box *patch);
/* The same, for the pieces that one rank owns. */
void pieces_begin_owned(piece_walk *walk, const layout *l, const box *patch, int rank);
bool pieces_next(piece_walk *walk);

/* A whole block, by its coordinates or its number. It may be empty. Ghost cells lie around it. */
void layout_block_at(const layout *l, const int64_t coordinates[], piece *block);
void layout_block_numbered(const layout *l, int64_t number, piece *block);

/* The rank that owns an element, and the element's offset there. */
int layout_locate(const layout *l, const int64_t index[], int64_t *offset);

/* The same for `count` elements, whose indices lie one after another. */
void layout_locate_many(const layout *l, const int64_t indices[], int count, int ranks[],
                        int64_t offsets[]);

box layout_whole(const layout *l);
int64_t layout_block_count(const layout *l);

/* Elements that a rank stores, ghost cells included. */
int64_t layout_stored(const layout *l, int rank);

/* The slot that a rank fills, or -1; and a slot's place on the grid. */
int layout_slot_of(const layout *l, int rank);
void layout_grid_position(const layout *l, int slot, int64_t position[]);

/* Whether both give every element the same block and owner. Ghost widths may differ. */
bool layout_same_distribution(const layout *a, const layout *b);
bool layout_has_ghosts(const layout *l);

/* Digests of what was set, to check that ranks agree: of the extents, and of all the rest. */
int64_t layout_shape_digest(const layout *l);
int64_t layout_digest(const layout *l);

GRT_INLINE bool layout_one_block_each(const layout *l) { return l->kind <= LAYOUT_IRREGULAR; }

GRT_INLINE int layout_rank_in(const layout *l, int64_t slot) {
    return l->ranks ? l->ranks[slot] : (int)slot;
}

/* The first index of a block; of block `blocks`, the extent. */
GRT_INLINE int64_t axis_cut(const layout_axis *axis, int64_t block) {
    return axis->cuts ? axis->cuts[block] : grt_min(block * axis->step, axis->extent);
}

/* The last block that starts at or before an index. */
GRT_INLINE int64_t axis_search(const layout_axis *axis, int64_t index) {
    int64_t block = 0;
    for (int64_t span = axis->blocks; span > 1; span -= span / 2)
        block += axis->cuts[block + span / 2] <= index ? span / 2 : 0;
    return block;
}

GRT_INLINE int64_t axis_block_of(const layout_axis *axis, int64_t index) {
    return axis->cuts ? axis_search(axis, index) : index / axis->step;
}

/* Finds an element of a layout with one block for each slot, axis by axis from the fastest. This is
 * all the arithmetic that the fast path does. */
typedef struct {
    int64_t slot, offset;  /* of the element, over the axes so far */
    int64_t slots, stride; /* of the next axis */
} block_cursor;

#define BLOCK_CURSOR_START ((block_cursor){0, 0, 1, 1})

/* Gives the end of the element's block on this axis. */
GRT_INLINE int64_t block_cursor_step(block_cursor *at, const layout_axis *axis, int64_t index) {
    int64_t block = axis_search(axis, index), start = axis->cuts[block],
            end = axis->cuts[block + 1];
    at->slot += block * at->slots;
    at->offset += (index - start + axis->ghosts) * at->stride;
    at->slots *= axis->blocks;
    at->stride *= end - start + 2 * axis->ghosts;
    return end;
}

#endif
