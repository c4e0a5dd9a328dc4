/* Random layouts, and the rules of docs/layouts.md that say where each block lives. */
#include "tests/ga/model/model.h"

static int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

/* A grid of exactly `ranks` ranks. */
static box draw_grid(int ndim, int ranks) {
    box grid = {.ndim = ndim};
    for (int i = 0; i < ndim; i++) grid.extent.at[i] = 1;
    for (int factor = 2; factor <= ranks; factor++)
        for (; ranks % factor == 0; ranks /= factor) grid.extent.at[draw(0, ndim - 1)] *= factor;
    return grid;
}

/* Cuts may coincide, or lie at the end, which leaves blocks empty. */
static void cut_at_random(layout *plan, int axis, int64_t extent, int64_t count) {
    int64_t *cut = plan->cut[axis];
    plan->blocks.extent.at[axis] = count;
    for (int64_t k = 1; k < count; k++)
        cut[k] = smaller(extent, cut[k - 1] + draw(one_in(4) ? 0 : 1, 1 + 3 * extent / count / 2));
    cut[count] = extent;
}

static void cut_into_blocks(layout *plan, int axis, int64_t extent) {
    int64_t least = larger(1, divide_up(extent, MAX_CUTS));
    int64_t block = draw(least, larger(least, one_in(3) ? extent : extent / 2));
    plan->block.at[axis] = block;
    plan->blocks.extent.at[axis] = divide_up(extent, block);
    for (int64_t k = 0; k <= plan->blocks.extent.at[axis]; k++)
        plan->cut[axis][k] = smaller(k * block, extent);
}

/* The library chooses how many blocks a regular array has. The cuts follow from that. */
void cut_regularly(layout *plan, const box *shape, const int nblock[]) {
    for (int i = 0; i < shape->ndim; i++) {
        int64_t extent = shape->extent.at[i];
        int64_t chunk = larger(1, plan->block.at[i]);
        int64_t units = divide_up(extent, chunk);
        CHECK(nblock[i] <= larger(1, units));
        plan->blocks.extent.at[i] = nblock[i];
        for (int k = 1; k <= nblock[i]; k++) {
            int64_t units_before = k * (units / nblock[i]) + smaller(k, units % nblock[i]);
            plan->cut[i][k] = smaller(units_before * chunk, extent);
        }
    }
    CHECK(box_count(&plan->blocks) <= plan->rank_count);
}

static void restrict_ranks(layout *plan) {
    int group_size = plan->rank_count;
    plan->restricted = true;
    plan->rank_count = (int)draw(1, group_size);
    for (int i = 0; i < plan->rank_count; i++) {
        int other = (int)draw(i, group_size - 1);
        int rank = plan->ranks[other];
        plan->ranks[other] = plan->ranks[i];
        plan->ranks[i] = rank;
    }
}

/* On three axes at most, to keep the padded blocks small. They may be wider than the array. */
static void add_ghosts(layout *plan, const box *shape) {
    for (int n = 0; n < 3; n++) {
        int axis = (int)draw(0, shape->ndim - 1);
        plan->width.at[axis] = draw(1, smaller(shape->extent.at[axis] + 1, 4));
    }
}

layout draw_layout(const box *shape, int group_size) {
    layout plan = {.kind = (layout_kind)(one_in(2) ? draw(REGULAR, IRREGULAR)
                                                   : draw(CYCLIC, LAYOUT_KINDS - 1)),
                   .blocks.ndim = shape->ndim,
                   .rank_count = group_size};
    for (int rank = 0; rank < group_size; rank++) plan.ranks[rank] = rank;
    plan.owners = test_random_bits(&model_rng);
    if (!is_table(&plan) && one_in(4)) restrict_ranks(&plan);
    if ((!is_dealt(&plan) || is_table(&plan)) && box_count(shape) > 0 && one_in(3))
        add_ghosts(&plan, shape);

    bool some_idle = plan.kind == IRREGULAR && one_in(4);
    plan.grid = draw_grid(shape->ndim, some_idle ? (int)draw(1, plan.rank_count) : plan.rank_count);
    bool chunked = one_in(2);
    for (int i = 0; i < shape->ndim; i++) {
        int64_t extent = shape->extent.at[i];
        switch (plan.kind) {
        case REGULAR: plan.block.at[i] = chunked && one_in(2) ? draw(-1, extent) : 0; break;
        case IRREGULAR: cut_at_random(&plan, i, extent, plan.grid.extent.at[i]); break;
        case TABLE_IRREGULAR:
        case TILED_IRREGULAR:
            cut_at_random(&plan, i, extent, draw(1, smaller(extent + 1, 5)));
            break;
        default: cut_into_blocks(&plan, i, extent);
        }
    }
    return plan;
}

label layout_label(const layout *plan) {
    static const char *const names[] = {"regular", "irregular",       "cyclic",
                                        "table",   "irregular table", "cyclic on grid",
                                        "tiled",   "irregular tiles"};
    int ndim = plan->blocks.ndim;
    label result;
    snprintf(result.text, sizeof result.text,
             "%s%s, block %.40s, count %.40s, grid %.40s, ghosts %.40s",
             plan->restricted ? "restricted " : "", names[plan->kind],
             point_label(ndim, plan->block).text, point_label(ndim, plan->blocks.extent).text,
             has_grid(plan) ? point_label(ndim, plan->grid.extent).text : "none",
             has_ghosts(plan) ? point_label(ndim, plan->width).text : "none");
    return result;
}

bool has_ghosts(const layout *plan) {
    for (int i = 0; i < plan->blocks.ndim; i++)
        if (plan->width.at[i] > 0) return true;
    return false;
}

box block_box(const layout *plan, int64_t block) {
    point place = box_point(&plan->blocks, block);
    box region = {.ndim = plan->blocks.ndim};
    for (int i = 0; i < region.ndim; i++) {
        region.lo.at[i] = plan->cut[i][place.at[i]];
        region.extent.at[i] = plan->cut[i][place.at[i] + 1] - region.lo.at[i];
    }
    return region;
}

box block_with_ghosts(const layout *plan, int64_t block) {
    box region = block_box(plan, block);
    for (int i = 0; i < region.ndim; i++) {
        region.lo.at[i] -= plan->width.at[i];
        region.extent.at[i] += 2 * plan->width.at[i];
    }
    return region;
}

int block_owner(const layout *plan, int64_t block) {
    if (is_table(plan))
        return (int)test_random_int(&(test_rng){plan->owners + (uint64_t)block}, 0,
                                    plan->rank_count - 1);
    if (!has_grid(plan)) return plan->ranks[block % plan->rank_count];
    point place = box_point(&plan->blocks, block);
    for (int i = 0; i < plan->grid.ndim; i++) place.at[i] %= plan->grid.extent.at[i];
    return plan->ranks[box_number(&plan->grid, place)];
}

int64_t block_of_rank(const layout *plan, int rank) {
    for (int64_t block = 0; block < box_count(&plan->blocks); block++)
        if (block_owner(plan, block) == rank) return block;
    return -1;
}
