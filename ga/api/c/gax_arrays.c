/* Creation, questions, direct access and copies of gax-arrays.h. */
#include "ga/api/create.h"
#include "ga/api/transfers.h"
#include "ga/core/groups.h"
#include "ga/core/views.h"
#include "ga/ops/operations.h"
#include "gax.h"

#define NEED_ANSWER(pointer) api_require(pointer, "the place for the answer")

/* ---- creation ---- */

static int copy_layout(array *a, int like) {
    array *model;
    GRT_TRY(array_find(like, &model));
    if (layout_shape_digest(&model->layout) != layout_shape_digest(&a->layout) ||
        model->group_handle != a->group_handle)
        return ARRAY_FAIL(model, ARMCIX_ERR_ARGUMENT,
                          "its layout can't be copied to an array of another shape or group");
    layout_free(&a->layout);
    layout_copy(&a->layout, &model->layout);
    a->ghost_corners = model->ghost_corners;
    return 0;
}

static int set_cuts(array *a, const GAX_Options *o) {
    if (!!o->like + !!o->chunk + !!o->map + !!o->block > 1)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "only one of like, chunk, map and block may be given");
    if (o->grid && !o->block && !o->map)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT, "a grid needs blocks to deal");
    if (o->like) return copy_layout(a, o->like);
    if (!o->block && !o->map) return api_set_chunk(C64_FACE, a->handle, o->chunk);
    layout_kind kind = o->map ? (o->grid ? LAYOUT_TILED : LAYOUT_IRREGULAR)
                              : (o->grid ? LAYOUT_SCALAPACK : LAYOUT_CYCLIC);
    return api_set_distribution(C64_FACE, a->handle,
                                (distribution){kind, o->block, o->grid, o->map, o->nblock, o->map});
}

static int describe(array *a, int type, int ndim, const int64_t dims[], const GAX_Options *o) {
    array_set_name(a, o->name);
    a->unfilled = o->unfilled;
    GRT_TRY(api_set_data(C64_FACE, a->handle, ndim, dims, type));
    GRT_TRY(set_cuts(a, o));
    if (o->ghosts) GRT_TRY(api_set_ghosts(C64_FACE, a->handle, o->ghosts));
    return o->ranks ? api_set_restricted(C_FACE, a->handle, o->ranks, o->rank_count) : 0;
}

static int create(bool allocates, int group_handle, int type, int ndim, const int64_t dims[],
                  const GAX_Options *options, int *g) {
    static const GAX_Options defaults;
    grt_group *group;
    if (g) *g = 0;
    GRT_TRY(group_find(group_handle, &group));
    /* After a sync, the next handle is the same on all ranks. */
    if (allocates) group_sync(group_handle == GROUP_MIRROR ? grt_job.world : group, 0);
    array *a = array_new();
    array_set_group(a, group_handle);
    int status = api_require(g, "the place for the handle");
    if (!status) status = describe(a, type, ndim, dims, options ? options : &defaults);
    if (allocates) status = array_allocate(a, status, C64_FACE);
    if (status)
        array_destroy(a);
    else if (g)
        *g = a->handle;
    return status;
}

int GAX_Create(int group, int type, int ndim, const int64_t dims[], const GAX_Options *options,
               int *g) {
    return OBSERVED(create(true, group, type, ndim, dims, options, g));
}

int GAX_Describe(int group, int type, int ndim, const int64_t dims[], const GAX_Options *options,
                 int *g) {
    return OBSERVED(create(false, group, type, ndim, dims, options, g));
}

int GAX_Destroy(int g) { return OBSERVED(api_destroy(g)); }

/* ---- questions ---- */

int GAX_Inquire(int g, GAX_Array_info *info) {
    array *a;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(NEED_ANSWER(info));
    const layout *l = &a->layout;
    *info = (GAX_Array_info){.type = a->type.code,
                             .ndim = l->ndim,
                             .group = a->group_handle,
                             .read_only = a->read_only,
                             .dealt = !layout_one_block_each(l),
                             .element_bytes = a->type.size,
                             .name = a->name};
    for (int d = 0; d < l->ndim; d++) {
        const layout_axis *axis = &l->axis[face_axis(C64_FACE, l->ndim, d)];
        info->dims[d] = axis->extent;
        info->ghosts[d] = axis->ghosts;
        info->nblock[d] = axis->blocks;
    }
    return 0;
}

static int check_axis(const array *a, int axis) {
    if (axis >= 0 && axis < a->layout.ndim) return 0;
    return ARRAY_FAIL(a, ARMCIX_ERR_INDEX, "it has no axis %d; allowed: 0 to %d", axis,
                      a->layout.ndim - 1);
}

int GAX_Inquire_cuts(int g, int axis, int64_t starts[]) {
    array *a;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(check_axis(a, axis));
    GRT_TRY(NEED_ANSWER(starts));
    const layout_axis *along = &a->layout.axis[face_axis(C64_FACE, a->layout.ndim, axis)];
    for (int64_t block = 0; block < along->blocks; block++) starts[block] = axis_cut(along, block);
    return 0;
}

int GAX_Locate(int g, const int64_t index[], int *rank) {
    array *a;
    int64_t ours[MAX_AXES], offset;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_index(C64_FACE, a, index, ours));
    GRT_TRY(NEED_ANSWER(rank));
    *rank = layout_locate(&a->layout, ours, &offset);
    return 0;
}

int GAX_Same_layout(int g_a, int g_b, int *same) {
    array *a, *b;
    GRT_TRY(array_find(g_a, &a));
    GRT_TRY(array_find(g_b, &b));
    GRT_TRY(NEED_ANSWER(same));
    *same = a->group == b->group && layout_same_distribution(&a->layout, &b->layout);
    return 0;
}

/* ---- direct access ---- */

int GAX_List_blocks(int g, int rank, int64_t room, GAX_Block blocks[], int64_t *count) {
    array *a;
    piece_walk walk;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(api_blame(a, api_check_rank(a->group, rank)));
    GRT_TRY(NEED_ANSWER(count && (blocks || room <= 0)));
    box whole = layout_whole(&a->layout);
    *count = 0;
    for (pieces_begin_owned(&walk, &a->layout, &whole, rank); pieces_next(&walk); ++*count) {
        if (*count >= room) continue;
        GAX_Block *block = &blocks[*count];
        buffer memory = buffer_of_piece(a, &walk.piece);
        block->data = memory.data;
        face_write_box(C64_FACE, &walk.piece.box, block->lo, block->hi);
        face_write_axes(C64_FACE, whole.ndim, memory.stride, 0, block->strides);
    }
    return 0;
}

int GAX_Retain(int g, GAX_Memory **memory) {
    array *a;
    GRT_TRY(array_find(g, &a));
    GRT_TRY(NEED_ANSWER(memory));
    *memory = (GAX_Memory *)view_open(a);
    return 0;
}

void GAX_Release(GAX_Memory *memory) {
    if (memory) view_close((storage *)memory);
}

/* ---- whole arrays ---- */

static int permute(const int axes[], operand *o) {
    const operand plain = *o;
    unsigned seen = 0;
    for (int k = 0; k < o->loops; k++) {
        int axis = axes[face_axis(C64_FACE, o->loops, k)];
        GRT_TRY(check_axis(o->array, axis));
        if (seen >> axis & 1)
            return ARRAY_FAIL(o->array, ARMCIX_ERR_ARGUMENT, "axis %d is listed twice", axis);
        seen |= 1U << axis;
        o->extent[k] = plain.extent[face_axis(C64_FACE, o->loops, axis)];
        o->axes[k] = plain.axes[face_axis(C64_FACE, o->loops, axis)];
    }
    return 0;
}

static int copy(int g_from, const int axes[], int g_to) {
    array *from, *to;
    GRT_TRY(array_find(g_from, &from));
    GRT_TRY(array_find(g_to, &to));
    operand source = operand_whole(from);
    if (axes) GRT_TRY(permute(axes, &source));
    return ops_copy(C64_FACE, operand_whole(to), source);
}

int GAX_Copy(int from, const int axes[], int to) { return OBSERVED(copy(from, axes, to)); }
int GAX_Update_ghosts(int g) { return OBSERVED(api_update_ghosts(g, NULL)); }
