#include "ga/resilience/refit.h"

#include <stdlib.h>

#include "ga/core/tiles.h"

/* Takes the ranks that no longer exist off the list. With none left, any rank will do. */
static void shorten_list(layout *l, int ranks) {
    int kept = 0;
    for (int slot = 0; slot < l->listed; slot++)
        if (l->ranks[slot] < ranks) l->ranks[kept++] = l->ranks[slot];
    l->listed = kept;
    if (kept) return;
    free(l->ranks);
    l->ranks = NULL;
}

static void make_regular(layout *l) {
    l->kind = LAYOUT_REGULAR;
    for (int d = 0; d < l->ndim; d++) {
        layout_axis *axis = &l->axis[d];
        free(axis->cuts);
        *axis = (layout_axis){.extent = axis->extent,
                              .ghosts = axis->ghosts,
                              .blocks = 1,
                              .grid = 1,
                              .chunk = axis->blocks == 1 ? axis->extent : 0,
                              .before = axis->before};
    }
}

/* Each prime factor, from the largest down, goes to the axis that has kept least of its old grid.
 */
static void shrink_grid(layout *l, const layout *old, int slots) {
    for (int d = 0; d < l->ndim; d++) l->axis[d].grid = 1;
    while (slots > 1) {
        int factor = slots, best = 0;
        for (int trial = 2; trial * trial <= factor; trial++)
            while (factor % trial == 0 && factor > trial) factor /= trial;
        for (int d = 1; d < l->ndim; d++)
            if (l->axis[d].grid * old->axis[best].grid < l->axis[best].grid * old->axis[d].grid)
                best = d;
        l->axis[best].grid *= factor;
        slots /= factor;
    }
}

static void deal_tiles(layout *l, int ranks) {
    bool *present = grt_new(l->table->count, sizeof *present);
    for (int64_t tile = 0; tile < l->table->count; tile++)
        present[tile] = layout_tile_owner(l, tile) != NO_OWNER;
    tiles_deal(l, ranks, present, NULL);
    free(present);
}

void layout_refit(layout *l, const layout *old, int ranks) {
    layout_copy(l, old);
    if (l->ranks) shorten_list(l, ranks);
    int available = l->ranks ? l->listed : ranks;
    if (old->slots <= available) return;
    if (l->kind == LAYOUT_TABLE) deal_tiles(l, ranks);
    if (l->kind == LAYOUT_IRREGULAR) make_regular(l);
    if (l->kind == LAYOUT_SCALAPACK || l->kind == LAYOUT_TILED) shrink_grid(l, old, available);
}
