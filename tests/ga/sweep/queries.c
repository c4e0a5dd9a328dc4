/* What the library says about an array's shape and layout, and calls that must keep its values. */
#include "tests/ga/sweep/sweep.h"

/* Queries name a block of a cyclic or tiled array by its number, and any other by its rank. */
static int block_id(const layout *plan, int64_t block) {
    return is_dealt(plan) ? (int)block : block_owner(plan, block);
}

static void check_description(const array *a) {
    int type = 0;
    int ndim = 0;
    point dims = {{0}};
    FACE(NGA_Inquire, a->handle, &type, &ndim, OUT(dims));
    CHECK_EQ(type, a->type->code);
    CHECK_EQ(ndim, a->shape.ndim);
    CHECK_EQ(GA_Ndim(a->handle), ndim);
    for (int i = 0; i < ndim; i++) CHECK_EQ(from_face(dims.at, i), a->shape.extent.at[i]);
    CHECK_STR_EQ(GA_Inquire_name(a->handle), a->name);
    CHECK_EQ(GA_Get_pgroup(a->handle), a->group);
    CHECK_EQ(GA_Has_ghosts(a->handle), has_ghosts(&a->layout));
    CHECK_EQ(GA_Uses_proc_grid(a->handle), has_grid(&a->layout));
    CHECK_EQ(GA_Is_mirrored(a->handle), a->group == GA_Pgroup_get_mirror());
}

static void check_block_counts(const array *a) {
    const layout *plan = &a->layout;
    int counts[MAX_AXES];
    int extents[MAX_AXES];
    GA_Nblock(a->handle, counts);
    for (int i = 0; i < a->shape.ndim; i++) CHECK_EQ(counts[i], plan->blocks.extent.at[i]);
    CHECK_EQ(GA_Total_blocks(a->handle), is_dealt(plan) ? box_count(&plan->blocks) : -1);
    if (!is_dealt(plan) || plan->kind == TILED_IRREGULAR || plan->kind == TABLE_IRREGULAR) return;
    GA_Get_block_info(a->handle, counts, extents);
    for (int i = 0; i < a->shape.ndim; i++) {
        CHECK_EQ(counts[i], plan->blocks.extent.at[i]);
        CHECK_EQ(extents[i], plan->block.at[i]);
    }
}

/* GA_Get_proc_grid and NGA_Proc_topology give the last axis first, as they do in GA. */
static void check_grid(const array *a) {
    int slot = (int)draw(0, a->layout.rank_count - 1);
    int rank = a->layout.ranks[slot];
    const box *grid = &a->layout.grid;
    int extents[MAX_AXES];
    int index[MAX_AXES];
    int topology[MAX_AXES];
    GA_Get_proc_grid(a->handle, extents);
    GA_Get_proc_index(a->handle, rank, index);
    NGA_Proc_topology(a->handle, rank, topology);
    point place = box_point(grid, slot);
    for (int i = 0; i < grid->ndim; i++) {
        CHECK_EQ(index[i], place.at[i]);
        CHECK_EQ(topology[grid->ndim - 1 - i], place.at[i]);
        CHECK_EQ(extents[grid->ndim - 1 - i], grid->extent.at[i]);
    }
}

static void check_distribution(const array *a, int id, int64_t block) {
    point lo = {{0}};
    point hi = {{0}};
    FACE(NGA_Distribution, a->handle, id, OUT(lo), OUT(hi));
    box told = {a->shape.ndim, point_from_face(lo), point_from_face(hi)};
    for (int i = 0; i < told.ndim; i++) told.extent.at[i] += 1 - told.lo.at[i];

    box expected = {.ndim = told.ndim, .lo = {{-1, -1, -1, -1, -1, -1, -1}}};
    if (block >= 0) expected = block_box(&a->layout, block);
    if (block >= 0 && box_count(&expected) == 0)
        CHECK_EQ(box_count(&told), 0);
    else
        CHECK_STR_EQ(box_label(&told).text, box_label(&expected).text);
}

static void describe(const void *unused) {
    (void)unused;
    array *a = draw_array();
    note(" %s", a->name);
    check_description(a);
    if (box_count(&a->shape) == 0) return;
    check_block_counts(a);
    if (has_grid(&a->layout)) check_grid(a);
    if (is_dealt(&a->layout))
        for (int block = 0; block < box_count(&a->layout.blocks); block++)
            check_distribution(a, block, block);
    else
        for (int rank = 0; rank < episode.size; rank++)
            check_distribution(a, rank, block_of_rank(&a->layout, rank));
}

static void locate(const void *unused) {
    (void)unused;
    patch wanted = draw_patch(draw_array());
    note_patch(&wanted);
    const layout *plan = &wanted.array->layout;
    int ndim = wanted.box.ndim;
    int64_t blocks = box_count(&plan->blocks);
    void *map = allocate(2 * blocks * ndim, sizeof(int64_t));
    int *ids = allocate(blocks, sizeof *ids);
    int told = FACE(NGA_Locate_region, PATCH(wanted), map, ids);

    int64_t found = 0;
    for (int64_t block = 0; block < blocks; block++) {
        box owned = block_box(plan, block);
        box piece = box_intersection(&owned, &wanted.box);
        if (box_count(&piece) == 0) continue;
        CHECK(found < told);
        CHECK_EQ(ids[found], block_id(plan, block));
        CHECK_EQ(FACE(NGA_Locate, wanted.array->handle, IN(piece.lo)), ids[found]);
        for (int i = 0; i < ndim; i++) {
            CHECK_EQ(from_face(map, 2 * found * ndim + i), piece.lo.at[i]);
            CHECK_EQ(from_face(map, (2 * found + 1) * ndim + i), box_hi(&piece).at[i]);
        }
        found++;
    }
    CHECK_EQ(told, found);
    CHECK_EQ(FACE(NGA_Locate_nnodes, PATCH(wanted)), found);
    CHECK_EQ(FACE(NGA_Locate, wanted.array->handle, IN(wanted.array->shape.extent)), -1);
    wide_face = false;
    CHECK_EQ(NGA_Locate_num_blocks(PATCH(wanted)), is_dealt(plan) ? found : -1);
    free(map);
    free(ids);
}

static void forget_values(array *a) {
    for (int64_t k = 0; k < box_count(&a->shape); k++) a->values[k] = 0;
    if (draw_rank() == episode.rank) array_check(a);
    randomize(a);
}

/* The duplicate takes the original's place, so later steps test its layout. */
static void duplicate(const void *unused) {
    (void)unused;
    array *a = draw_array();
    note(" %s", a->name);
    int original = a->handle;
    a->handle = GA_Duplicate(original, a->name);
    CHECK_EQ(GA_Compare_distr(original, a->handle), 0);
    GA_Destroy(original);
    forget_values(a);
}

static void reallocate(const void *unused) {
    (void)unused;
    array *a = draw_array();
    note(" %s", a->name);
    CHECK(GA_Deallocate(a->handle));
    CHECK(GA_Allocate(a->handle));
    forget_values(a);
}

/* The comparison after the step would find a copy that outlived the property. */
static void read_under_property(const void *property) {
    array *a = draw_array();
    note(" %s", a->name);
    GA_Set_property(a->handle, property);
    array_check(a);
    array_check(a);
    GA_Unset_property(a->handle);
    randomize(a);
}

const step query_steps[] = {
    {"describe", ANY_TYPE, describe, NULL},
    {"Locate_region", ANY_TYPE, locate, NULL},
    {"Duplicate", ANY_TYPE, duplicate, NULL},
    {"Deallocate, Allocate", ANY_TYPE, reallocate, NULL},
    {"read_only", ANY_TYPE, read_under_property, "read_only"},
    {"read_cache", ANY_TYPE, read_under_property, "read_cache"},
    {0},
};
