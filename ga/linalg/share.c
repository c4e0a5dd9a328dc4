#include "ga/linalg/share.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* BLAS runs at full speed on panels of this depth. */
    PANEL_DEPTH = 256,
    /* Narrower blocks are gathered into a panel sooner than multiplied one by one. */
    WIDE_BLOCK = 16,
    WIDE_CYCLIC_BLOCK = 256,
    UNBOUNDED = 1 << 30
};

/* ---- reading in place ---- */

/* Whether steps end where the matrix's blocks do. */
static bool has_wide_blocks(const matrix *m, int side) {
    if (m->axis[side] == NO_AXIS) return false;
    const layout *l = &m->array->layout;
    const layout_axis *axis = &l->axis[m->axis[side]];
    return axis->extent >=
           axis->blocks * (layout_one_block_each(l) ? WIDE_BLOCK : WIDE_CYCLIC_BLOCK);
}

/* Brings the end of a range forward to the end of the block that it starts in. */
static int64_t end_in_block(const matrix *m, int side, int64_t start, int64_t end) {
    if (start == end || !has_wide_blocks(m, side)) return end;
    const layout_axis *axis = &m->array->layout.axis[m->axis[side]];
    int64_t origin = m->origin[m->axis[side]];
    return grt_min(end, axis_cut(axis, axis_block_of(axis, origin + start) + 1) - origin);
}

/* Describes a piece to BLAS, if it is on this node and its strides allow. */
static bool view_piece(const matrix *m, const piece *p, bool result, panel *view) {
    char *data = array_piece_address(m->array, p);
    if (!data) return false;
    tile t = matrix_tile(m, &p->box);
    for (int fast = ROWS; fast <= (result ? ROWS : COLUMNS); fast++) {
        int64_t length = tile_extent(&t, fast);
        int64_t ld = tile_extent(&t, !fast) > 1 ? p->stride[m->axis[!fast]] : length;
        if (fast == ROWS && m->conjugate) continue;
        if ((length > 1 && m->axis[fast] != 0) || ld > BLAS_INT_MAX) continue;
        *view = (panel){data, ld, (char)(fast == ROWS ? 'N' : m->conjugate ? 'C' : 'T')};
        return true;
    }
    return false;
}

static bool view_tile(const matrix *m, const tile *t, bool result, panel *view) {
    box patch = matrix_patch(m, t);
    piece_walk walk;
    pieces_begin(&walk, &m->array->layout, &patch);
    return pieces_next(&walk) && box_volume(&walk.piece.box) == tile_area(t) &&
           view_piece(m, &walk.piece, result, view);
}

/* Whether every step will find its part of `band` in place. */
static bool is_in_place(const matrix *m, const tile *band, bool result) {
    box patch = matrix_patch(m, band);
    piece_walk walk;
    for (pieces_begin(&walk, &m->array->layout, &patch); pieces_next(&walk);) {
        tile t = matrix_tile(m, &walk.piece.box);
        for (int side = ROWS; side <= COLUMNS; side++)
            if (tile_extent(&t, side) < tile_extent(band, side) && !has_wide_blocks(m, side))
                return false;
        if (!view_piece(m, &walk.piece, result, &(panel){0})) return false;
    }
    return true;
}

/* ---- planning ---- */

static tile band_of_a(const tile *c, int64_t lo, int64_t hi) {
    return (tile){{c->lo[ROWS], lo}, {c->hi[ROWS], hi}};
}

static tile band_of_b(const tile *c, int64_t lo, int64_t hi) {
    return (tile){{lo, c->lo[COLUMNS]}, {hi, c->hi[COLUMNS]}};
}

/* Where this rank's own part of a band starts. Ranks that start there have work at once, and don't
 * all ask the same owner. */
static int64_t own_start(const matrix *m, const tile *band, int side) {
    box patch = matrix_patch(m, band);
    piece_walk walk;
    pieces_begin_owned(&walk, &m->array->layout, &patch, m->array->group->rank);
    if (!has_wide_blocks(m, side) || !pieces_next(&walk)) return band->lo[side];
    return matrix_tile(m, &walk.piece.box).lo[side];
}

static char *carve(char **memory, int64_t bytes) {
    char *part = *memory;
    *memory += bytes;
    return part;
}

GRT_STATUS share_prepare(share *s, const product *p) {
    int64_t size = grt_types[p->type].size;
    tile a_band = band_of_a(&s->tile, s->inner_lo, s->inner_hi);
    tile b_band = band_of_b(&s->tile, s->inner_lo, s->inner_hi);
    bool fetch_a = !is_in_place(&p->a, &a_band, false),
         fetch_b = !is_in_place(&p->b, &b_band, false);
    bool buffer_c = !s->partial && !is_in_place(&p->c, &s->tile, true);
    s->inner_first = fetch_b ? own_start(&p->b, &b_band, ROWS) : own_start(&p->a, &a_band, COLUMNS);

    int64_t inner = grt_max(s->inner_hi - s->inner_lo, 1);
    int64_t panel_side = PANEL_BYTES / size / grt_min(inner, PANEL_DEPTH);
    int64_t rows =
        grt_min(grt_max(tile_extent(&s->tile, ROWS), 1), fetch_a ? panel_side : UNBOUNDED);
    int64_t columns =
        grt_min(grt_max(tile_extent(&s->tile, COLUMNS), 1), fetch_b ? panel_side : UNBOUNDED);
    if (buffer_c) {
        int64_t room = RESULT_BYTES / size;
        rows = grt_min(rows, grt_max((int64_t)sqrt((double)room), room / columns));
        columns = grt_min(columns, room / rows);
    }
    int64_t fetched = grt_max(fetch_a * rows, fetch_b * columns);
    s->most_rows = rows;
    s->most_columns = columns;
    s->most_inner = grt_min(inner, fetched ? PANEL_BYTES / size / fetched : UNBOUNDED);

    tile whole = matrix_whole(&p->c);
    int64_t a_bytes = grt_round_up(fetch_a * rows * s->most_inner * size, GRT_CACHE_LINE);
    int64_t b_bytes = grt_round_up(fetch_b * columns * s->most_inner * size, GRT_CACHE_LINE);
    int64_t c_bytes = (s->partial ? tile_area(&whole) : buffer_c * rows * columns) * size;
    int64_t bytes = 2 * (a_bytes + b_bytes) + c_bytes;
    char *memory = s->memory = bytes ? malloc(bytes) : NULL;
    if (!memory)
        return bytes ? GRT_FAIL(ARMCIX_ERR_MEMORY, "no memory for %s of panels",
                                grt_describe_size((double)bytes).text)
                     : 0;
    for (int i = 0; i < 2; i++) {
        s->a_panels[i] = carve(&memory, a_bytes);
        s->b_panels[i] = carve(&memory, b_bytes);
    }
    s->result = (panel){memory, s->partial ? whole.hi[ROWS] : rows, 'N'};
    return 0;
}

void share_release(share *s) { free(s->memory); }

/* ---- steps ---- */

typedef struct {
    tile tile;
    int64_t inner_lo, inner_hi;
    int64_t inner_done; /* of this tile, once this step is */
    panel a, b;
    grt_request fetch;
} step;

/* The end of the first of equal parts, none longer than `most`. */
static int64_t end_evenly(int64_t start, int64_t end, int64_t most) {
    if (end - start <= most) return end;
    int64_t even = grt_divide_up(end - start, grt_divide_up(end - start, most));
    return start + grt_min(most, grt_round_up(even, 8));
}

static void extend_tile(const share *s, const product *p, tile *t) {
    for (int side = ROWS; side <= COLUMNS; side++) {
        int64_t end =
            end_in_block(side == ROWS ? &p->a : &p->b, side, t->lo[side], s->tile.hi[side]);
        if (!s->partial) end = end_in_block(&p->c, side, t->lo[side], end);
        t->hi[side] = end_evenly(t->lo[side], end, side == ROWS ? s->most_rows : s->most_columns);
    }
}

static bool ends_tile(const share *s, const step *now) {
    return now->inner_done == s->inner_hi - s->inner_lo;
}

/* Plans the step after `last`, or the first if that is NULL. False if there is none. */
static bool plan_step(const share *s, const product *p, const step *last, step *next) {
    *next = (step){.tile = last ? last->tile : s->tile, .inner_lo = s->inner_first};
    tile *t = &next->tile;
    if (last && !ends_tile(s, last)) {
        next->inner_lo = last->inner_hi < s->inner_hi ? last->inner_hi : s->inner_lo;
        next->inner_done = last->inner_done;
    } else {
        if (last && (t->lo[COLUMNS] = t->hi[COLUMNS]) == s->tile.hi[COLUMNS]) {
            t->lo[COLUMNS] = s->tile.lo[COLUMNS];
            t->lo[ROWS] = t->hi[ROWS];
        }
        if (t->lo[ROWS] == s->tile.hi[ROWS] || !tile_area(&s->tile)) return false;
        extend_tile(s, p, t);
    }
    int64_t start = next->inner_lo, end = start < s->inner_first ? s->inner_first : s->inner_hi;
    end = end_in_block(&p->a, COLUMNS, start, end_in_block(&p->b, ROWS, start, end));
    next->inner_hi = end_evenly(start, end, s->most_inner);
    next->inner_done += next->inner_hi - start;
    return true;
}

static panel obtain(const matrix *m, const tile *t, char *room, unsigned flags,
                    grt_request *request) {
    panel got = {room, tile_extent(t, ROWS), 'N'};
    if (view_tile(m, t, false, &got)) return got;
    int64_t stride[] = {1, got.ld};
    if (m->conjugate || matrix_by_rows(m)) {
        got = (panel){room, tile_extent(t, COLUMNS), m->conjugate ? 'C' : 'T'};
        stride[ROWS] = got.ld;
        stride[COLUMNS] = 1;
    }
    matrix_transfer(m, GRT_GET, flags, t, room, stride, request);
    return got;
}

static void start_step(const share *s, const product *p, step *next, int turn, unsigned flags) {
    if (next->inner_lo == next->inner_hi) return;
    tile a = band_of_a(&next->tile, next->inner_lo, next->inner_hi);
    tile b = band_of_b(&next->tile, next->inner_lo, next->inner_hi);
    next->a = obtain(&p->a, &a, s->a_panels[turn], flags, &next->fetch);
    next->b = obtain(&p->b, &b, s->b_panels[turn], flags, &next->fetch);
}

static void compute_step(const share *s, const product *p, const step *now) {
    const tile *t = &now->tile;
    int64_t depth = now->inner_hi - now->inner_lo;
    bool first = !s->partial && now->inner_done == depth;
    panel c = s->result;
    bool buffered = !s->partial && !view_tile(&p->c, t, true, &c);
    if (s->partial) c.data += (t->lo[ROWS] + t->lo[COLUMNS] * c.ld) * grt_types[p->type].size;

    if (buffered && first && !number_is_zero(p->type, p->beta))
        matrix_move(&p->c, GRT_GET, t, c.data, c.ld);
    multiply_local(p->type, tile_extent(t, ROWS), tile_extent(t, COLUMNS), depth, p->alpha, &now->a,
                   &now->b, first ? p->beta : grt_types[p->type].one, &c);
    if (buffered && ends_tile(s, now)) matrix_move(&p->c, GRT_PUT, t, c.data, c.ld);
}

static int64_t count_steps(const share *s, const product *p) {
    step steps[2];
    int64_t count = 0;
    while (plan_step(s, p, count ? &steps[!(count % 2)] : NULL, &steps[count % 2])) count++;
    return count;
}

GRT_STATUS share_compute(const share *s, const product *p, grt_group *pace) {
    step steps[2] = {0};
    /* Just after the sync no rank is computing yet, so gets are served at once: fill both buffers.
     */
    for (int i = 0; i < 2 && plan_step(s, p, i ? &steps[0] : NULL, &steps[i]); i++)
        start_step(s, p, &steps[i], i, GRT_BLOCKING);
    grt_wait(steps[0].fetch);
    grt_wait(steps[1].fetch);
    int64_t own = count_steps(s, p), most = own;
    if (pace) GRT_TRY(grt_agree_max(pace, 0, &most, 1));

    for (int64_t i = 0; i < most; i++) {
        int turn = (int)(i % 2);
        if (i < own) grt_wait(steps[turn].fetch);
        if (pace && i > 1) grt_barrier(pace);
        if (i > 0 && i + 1 < own && plan_step(s, p, &steps[turn], &steps[!turn]))
            start_step(s, p, &steps[!turn], !turn, 0);
        if (i < own) compute_step(s, p, &steps[turn]);
    }
    return 0;
}
