/* Each rank fetches its own ghost cells from the blocks that own their elements. Corners, and
 * ghosts wider than a neighbour's block, are then no special case. */
#include "ga/core/ghosts.h"

#include <stdlib.h>

#include "ga/core/groups.h"
#include "ga/core/tallies.h"

typedef struct {
    grt_place remote;
    char *local;
    grt_shape shape;
} halo_part;

/* The gets of a whole update, worked out once. */
struct halo {
    halo_part *parts;
    int count, room;
};

bool ghosts_own_block(const array *a, piece *block) {
    const layout *l = &a->layout;
    int slot = layout_slot_of(l, a->group->rank);
    if (slot < 0 || !layout_one_block_each(l)) return false;
    layout_block_numbered(l, slot, block);
    if (!box_volume(&block->box)) return false;
    block->offset = 0;
    for (int d = 0; d < l->ndim; d++) {
        block->box.lo[d] -= l->axis[d].ghosts;
        block->box.hi[d] += l->axis[d].ghosts;
    }
    return true;
}

static void each_part_of_region(const array *a, const int64_t side[], part_mover *move,
                                void *context) {
    piece block;
    if (!ghosts_own_block(a, &block)) return;
    box region = block.box;
    for (int d = 0; d < region.ndim; d++) {
        int64_t width = a->layout.axis[d].ghosts;
        if (side[d] == -1) region.hi[d] = region.lo[d] + width;
        if (side[d] == 1) region.lo[d] = region.hi[d] - width;
        if (side[d] != 0) continue;
        region.lo[d] += width;
        region.hi[d] -= width;
    }
    buffer own = buffer_of_piece(a, &block), cells = buffer_within(&own, &block.box, &region);
    transfer_each_part(a, &(transfer){.verb = GRT_GET}, &region, &cells, move, context);
}

static void plan_part(void *context, grt_place remote, char *local, grt_shape *shape) {
    struct halo *halo = context;
    GRT_GROW(halo->parts, halo->count, halo->room);
    grt_shape_simplify(shape);
    halo->parts[halo->count++] = (halo_part){remote, local, *shape};
}

/* The two sides of each axis, taken through the ghosts of the faster axes, cover all ghost cells.
 */
static struct halo *plan(const array *a) {
    struct halo *halo = grt_new(1, sizeof *halo);
    int64_t side[MAX_AXES] = {0};
    for (int d = 0; d < a->layout.ndim; d++) {
        for (side[d] = -1; side[d] <= 1; side[d] += 2)
            each_part_of_region(a, side, plan_part, halo);
        side[d] = a->ghost_corners ? GHOSTS_THROUGH : 0;
    }
    return halo;
}

void ghosts_forget(array *a) {
    if (a->halo) free(a->halo->parts);
    free(a->halo);
    a->halo = NULL;
}

void ghosts_start(array *a, unsigned flags, grt_request *request) {
    transfer_progress sent = {.action = {.verb = GRT_GET, .flags = flags}, .request = request};
    if (!a->halo) a->halo = plan(a);
    /* Other nodes first, so that they work while we do. */
    for (int near = 0; near < 2; near++)
        for (halo_part *part = a->halo->parts; part != a->halo->parts + a->halo->count; part++)
            if (array_on_node(a, part->remote.rank) == near)
                transfer_start_part(&sent, part->remote, part->local, &part->shape);
    tally_count(a, TALLY_GET, sent.bytes, sent.bytes_off_node);
}

void ghosts_start_region(const array *a, const int64_t side[], unsigned flags,
                         grt_request *request) {
    transfer_progress sent = {.action = {.verb = GRT_GET, .flags = flags}, .request = request};
    each_part_of_region(a, side, transfer_start_part, &sent);
    tally_count(a, TALLY_GET, sent.bytes, sent.bytes_off_node);
}

int ghosts_update(array *a) {
    collective call;
    grt_request request = {0};
    GRT_TRY(collective_begin(&call, array_callers(a), 0));
    if (layout_has_ghosts(&a->layout)) ghosts_start(a, GRT_BLOCKING, &request);
    grt_wait(request);
    return collective_end(&call, 0);
}

void ghosts_read(const array *a, const box *patch, const buffer *local) {
    piece block;
    if (!ghosts_own_block(a, &block)) return;
    array_settle_block(a, block.rank);
    buffer own = buffer_of_piece(a, &block), from = buffer_within(&own, &block.box, patch);
    buffer_copy(local, &from, patch, a->type.size);
}
