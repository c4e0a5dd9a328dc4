#include "ga/api/queries.h"

#include "ga/core/ghosts.h"

bool api_is_valid(int64_t g) {
    const array *a = array_lookup(g);
    return a && a->segment;
}

int api_check_handle(int64_t g, const char *where) {
    array *a;
    int status = array_find(g, &a);
    return status ? GRT_FAIL(status, "%s: %s", where ? where : "", ARMCIX_Error_message()) : 0;
}

/* Writes one value for each axis, if the caller gave room. */
static int answer(face f, const array *a, const int64_t values[], void *theirs) {
    GRT_TRY(api_require_for(a, theirs, "the room for the answer"));
    return api_blame(a, face_write_axes(f, a->layout.ndim, values, 0, theirs));
}

/* ---- who owns what ---- */

static int64_t owner_of(const layout *l, const piece *p) {
    return layout_one_block_each(l) ? p->rank : p->block;
}

static int find_block(const array *a, int64_t number, piece *block) {
    int64_t count = layout_block_count(&a->layout);
    if (number < 0 || number >= count)
        return ARRAY_FAIL(a, ARMCIX_ERR_INDEX, "it has no block %lld; allowed: 0 to %lld",
                          (long long)number, (long long)count - 1);
    layout_block_numbered(&a->layout, number, block);
    return 0;
}

int api_distribution_of_none(face f, const array *a, int64_t owner, void *lo, void *hi) {
    piece block = {.box = {.ndim = a->layout.ndim}};
    /* Programs ask about ranks outside the array's group too, and those own nothing. */
    if (!layout_one_block_each(&a->layout) && (owner < 0 || owner >= a->group->size))
        GRT_TRY(find_block(a, owner, &block));
    return face_write_box(f, &block.box, lo, hi);
}

int api_locate_region(face f, int64_t g, const void *lo, const void *hi, void *map, face owner_face,
                      void *owners, int64_t *count) {
    array *a;
    box patch;
    piece_walk walk;
    GRT_TRY(array_find(g, &a));
    if (!fast_read_patch(f, a, lo, hi, &patch)) GRT_TRY(api_patch(f, a, lo, hi, &patch));
    int64_t corner = (int64_t)patch.ndim * f.width;
    *count = 0;
    for (pieces_begin(&walk, &a->layout, &patch); pieces_next(&walk); ++*count) {
        char *entry = map ? (char *)map + 2 * corner * *count : NULL;
        if (map) GRT_TRY(face_write_box(f, &walk.piece.box, entry, entry + corner));
        if (owners)
            GRT_TRY(face_write(owner_face, owners, *count, owner_of(&a->layout, &walk.piece)));
    }
    return 0;
}

int api_count_blocks(face f, int64_t g, const void *lo, const void *hi, int64_t *count) {
    GRT_TRY(api_locate_region(f, g, lo, hi, NULL, f, NULL, count));
    if (layout_one_block_each(&array_lookup(g)->layout)) *count = -1;
    return 0;
}

/* Of a cyclic or tiled array, which need not be allocated yet. */
static int64_t blocks_along(const array *a, int d) {
    const layout_axis *axis = &a->layout.axis[d];
    if (a->segment || axis->cuts) return axis->blocks;
    return grt_max(1, grt_divide_up(axis->extent, grt_max(axis->step, 1)));
}

int64_t api_total_blocks(const array *a) {
    if (layout_one_block_each(&a->layout)) return -1;
    int64_t total = 1;
    for (int d = 0; d < a->layout.ndim; d++)
        if (__builtin_mul_overflow(total, blocks_along(a, d), &total)) return INT64_MAX;
    return total;
}

int api_blocks_by_axis(face f, int64_t g, void *blocks) {
    array *a;
    int64_t values[MAX_AXES];
    GRT_TRY(array_find(g, &a));
    for (int d = 0; d < a->layout.ndim; d++) values[d] = a->layout.axis[d].blocks;
    return answer(f, a, values, blocks);
}

int api_block_info(face f, int64_t g, void *blocks, void *sizes) {
    array *a;
    int64_t counts[MAX_AXES] = {0}, steps[MAX_AXES] = {0};
    GRT_TRY(array_find_described(g, &a));
    for (int d = 0; d < a->layout.ndim && !layout_one_block_each(&a->layout); d++) {
        counts[d] = blocks_along(a, d);
        steps[d] = a->layout.axis[d].cuts ? 0 : a->layout.axis[d].step;
    }
    GRT_TRY(answer(f, a, counts, blocks));
    return answer(f, a, steps, sizes);
}

bool api_uses_grid(const array *a) { return a->layout.kind >= LAYOUT_SCALAPACK; }

int api_grid(face f, int64_t g, void *grid) {
    array *a;
    int64_t values[MAX_AXES];
    GRT_TRY(array_find(g, &a));
    for (int d = 0; d < a->layout.ndim; d++)
        values[d] = a->layout.kind == LAYOUT_CYCLIC ? 0 : a->layout.axis[d].grid;
    return answer(f, a, values, grid);
}

int api_grid_position(face f, int64_t g, int64_t rank, void *position) {
    array *a;
    int64_t values[MAX_AXES] = {-1, -1, -1, -1, -1, -1, -1};
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_blame(a, api_check_rank(a->group, rank)));
    if (a->layout.kind == LAYOUT_CYCLIC)
        return ARRAY_FAIL(a, ARMCIX_ERR_STATE,
                          "its blocks are dealt by number, and not over a grid of ranks");
    int slot = layout_slot_of(&a->layout, (int)rank);
    if (slot >= 0) layout_grid_position(&a->layout, slot, values);
    return answer(f, a, values, position);
}

int api_compare_distributions(int64_t g_a, int64_t g_b, int *differ) {
    array *a, *b;
    GRT_TRY(array_find(g_a, &a));
    GRT_TRY(array_find(g_b, &b));
    /* A program that is told "the same" pairs up the elements in memory, so their order counts. */
    bool stored_alike = (a->layout.kind == LAYOUT_TILED) == (b->layout.kind == LAYOUT_TILED);
    *differ = a->mirrored != b->mirrored || !stored_alike ||
              !layout_same_distribution(&a->layout, &b->layout);
    return 0;
}

/* ---- direct access ---- */

static int find_for_access(int64_t g, void **address, array **a) {
    GRT_TRY(array_find(g, a));
    GRT_TRY(api_require_for(*a, address, "ptr"));
    *address = NULL;
    return 0;
}

static int prepare_access(const array *a, int rank, const char *what) {
    if (!grt_is_mapped(a->segment, rank))
        return ARRAY_FAIL(a, ARMCIX_ERR_INDEX,
                          "%s belongs to rank %d, on another node; use NGA_Get", what, rank);
    array_settle_block(a, rank);
    return 0;
}

static int give_access(face f, const array *a, const piece *p, void **address, void *ld) {
    GRT_TRY(prepare_access(a, p->rank, "that block"));
    *address = array_piece_address(a, p);
    return ld ? api_blame(a, face_write_leading(f, p->box.ndim, p->stride, ld)) : 0;
}

int api_access_elsewhere(face f, const array *a, const void *lo, const void *hi) {
    box patch;
    piece_walk walk;
    GRT_TRY(api_patch(f, a, lo, hi, &patch));
    if (box_is_empty(&patch)) return 0;
    box whole = layout_whole(&a->layout);
    pieces_begin_owned(&walk, &a->layout, &whole, a->group->rank);
    return ARRAY_FAIL(a, ARMCIX_ERR_INDEX,
                      "the patch %s is not within one block of this rank, which owns %s%s",
                      face_box_text(f, &patch).text,
                      pieces_next(&walk) ? face_box_text(f, &walk.piece.box).text : "nothing",
                      layout_one_block_each(&a->layout) ? "" : " first");
}

int api_access_block(face f, int64_t g, int64_t number, void **address, void *ld) {
    array *a;
    piece block;
    GRT_TRY(find_for_access(g, address, &a));
    GRT_TRY(find_block(a, number, &block));
    return give_access(f, a, &block, address, ld);
}

int api_access_block_at(face f, int64_t g, const void *coordinates, void **address, void *ld) {
    array *a;
    piece block;
    int64_t at[MAX_AXES];
    GRT_TRY(find_for_access(g, address, &a));
    GRT_TRY(api_require_for(a, coordinates, "the block's index"));
    const layout *l = &a->layout;
    face_read_axes(f, l->ndim, coordinates, 0, at);
    for (int d = 0; d < l->ndim; d++)
        if (at[d] < 0 || at[d] >= l->axis[d].blocks)
            return ARRAY_FAIL(a, ARMCIX_ERR_INDEX,
                              "it has no block %lld on axis %d; allowed: 0 to %lld",
                              (long long)at[d], face_axis(f, l->ndim, d) + f.base,
                              (long long)l->axis[d].blocks - 1);
    layout_block_at(l, at, &block);
    return give_access(f, a, &block, address, ld);
}

int api_access_segment(face f, int64_t g, int64_t rank, void **address, void *length) {
    array *a;
    GRT_TRY(find_for_access(g, address, &a));
    GRT_TRY(api_require_for(a, length, "the length"));
    GRT_TRY(api_blame(a, api_check_rank(a->group, rank)));
    GRT_TRY(prepare_access(a, (int)rank, "that memory"));
    *address = grt_address(array_place(a, (int)rank, 0));
    return api_blame(a, face_write(f, length, 0, layout_stored(&a->layout, (int)rank)));
}

int api_access_ghosts(face f, int64_t g, void *dims, void **address, void *ld) {
    array *a;
    piece block;
    int64_t extents[MAX_AXES] = {0};
    GRT_TRY(find_for_access(g, address, &a));
    if (!layout_one_block_each(&a->layout))
        return ARRAY_FAIL(a, ARMCIX_ERR_STATE, "it is cyclic or tiled; use NGA_Access_block");
    bool owns = ghosts_own_block(a, &block);
    for (int d = 0; owns && d < block.box.ndim; d++) extents[d] = box_extent(&block.box, d);
    GRT_TRY(answer(f, a, extents, dims));
    if (owns) return give_access(f, a, &block, address, ld);
    return ld ? face_write_axes(f, a->layout.ndim - 1, extents, 0, ld) : 0;
}

int api_access_ghost_element(face f, int64_t g, const void *subscript, void **address, void *ld) {
    array *a;
    piece block;
    int64_t index[MAX_AXES];
    GRT_TRY(find_for_access(g, address, &a));
    GRT_TRY(api_require_for(a, subscript, "the subscript"));
    if (!ghosts_own_block(a, &block))
        return ARRAY_FAIL(a, ARMCIX_ERR_INDEX, "this rank has no block with ghost cells");
    box held = {.ndim = block.box.ndim};
    face_read_axes(f, held.ndim, subscript, f.base, index);
    for (int d = 0; d < held.ndim; d++) held.hi[d] = box_extent(&block.box, d);
    for (int d = 0; d < held.ndim; d++) {
        if (index[d] < 0 || index[d] >= held.hi[d])
            return ARRAY_FAIL(a, ARMCIX_ERR_INDEX,
                              "the element %s is outside this rank's block and ghost cells, %s",
                              face_index_text(f, held.ndim, index).text,
                              face_box_text(f, &held).text);
        block.offset += index[d] * block.stride[d];
    }
    return give_access(f, a, &block, address, ld);
}
