/* The matrix product: who computes what. As a rule each owner computes its own block of C. */
#include <string.h>

#include "ga/linalg/linalg.h"
#include "ga/linalg/share.h"

/* Costs, counted in multiply-adds of BLAS. */
enum {
    NETWORK_ELEMENT_COST = 150, /* to move one element between nodes */
    NETWORK_CALL_COST = 1 << 22 /* of a few exchanges between nodes */
};

/* An element of a partial sum costs as much as this many that BLAS reads. */
enum { REDUCTION_WEIGHT = 8 };

static int64_t cut_evenly(int64_t extent, int64_t parts, int64_t part) {
    return extent / parts * part + grt_min(part, extent % parts);
}

static tile even_tile(const matrix *m, const grt_group *workers) {
    int64_t rows = grid_rows(workers->size, m->extent);
    int64_t parts[] = {rows, workers->size / rows};
    int64_t place[] = {workers->rank % rows, workers->rank / rows};
    tile t;
    for (int side = ROWS; side <= COLUMNS; side++) {
        t.lo[side] = cut_evenly(m->extent[side], parts[side], place[side]);
        t.hi[side] = cut_evenly(m->extent[side], parts[side], place[side] + 1);
    }
    return t;
}

static void walk_own_pieces(piece_walk *walk, const matrix *m) {
    tile whole = matrix_whole(m);
    box patch = matrix_patch(m, &whole);
    pieces_begin_owned(walk, &m->array->layout, &patch, m->array->group->rank);
}

static tile own_tile(const matrix *m) {
    piece_walk walk;
    walk_own_pieces(&walk, m);
    return pieces_next(&walk) ? matrix_tile(m, &walk.piece.box) : (tile){0};
}

static double area(const matrix *m) { return (double)m->extent[ROWS] * (double)m->extent[COLUMNS]; }

/* The most rows, or columns, that lie in one block. */
static int64_t longest_run(const matrix *m, int side) {
    if (m->axis[side] == NO_AXIS || !m->extent[side]) return m->extent[side];
    const layout_axis *axis = &m->array->layout.axis[m->axis[side]];
    int64_t at = m->origin[m->axis[side]], end = at + m->extent[side], longest = 0;
    for (int64_t block = axis_block_of(axis, at); at < end; block++) {
        int64_t next = grt_min(axis_cut(axis, block + 1), end);
        longest = grt_max(longest, next - at);
        at = next;
    }
    return longest;
}

/* Whether the workers do best to take the blocks of `m` that they own, at `work` for each element.
 * They don't if a patch lies with a few of them, or in many small blocks. */
static bool owners_should_work(const matrix *m, int64_t work, const grt_group *workers) {
    if (m->array->group != workers || !layout_one_block_each(&m->array->layout)) return false;
    double largest = (double)longest_run(m, ROWS) * (double)longest_run(m, COLUMNS);
    double even = area(m) / workers->size;
    double moving = workers->nodes > 1 ? 2 * NETWORK_ELEMENT_COST * even + NETWORK_CALL_COST : 0;
    return (largest - 1.125 * even) * (double)work <= moving;
}

/* Whether ranks that each sum a range of the inner index have less to read, though they must then
 * add up their results. */
static bool splitting_inner_pays(const product *p, const grt_group *workers) {
    double m = (double)p->c.extent[ROWS], n = (double)p->c.extent[COLUMNS], k = (double)p->inner;
    if (workers->size == 1 || p->inner < workers->size || m * n == 0) return false;
    if (m * n * grt_types[p->type].size > RESULT_BYTES) return false;
    double ranks = workers->size, rows = (double)grid_rows(workers->size, p->c.extent);
    double saved = k * (m / rows + n * rows / ranks) - k * (m + n) / ranks;
    if (workers->nodes == 1) return saved > REDUCTION_WEIGHT * m * n;

    /* The larger factor then stays where it is, even if its inner index is cut. */
    int64_t run = m >= n ? longest_run(&p->a, COLUMNS) : longest_run(&p->b, ROWS);
    return saved + (k - (double)run) * (m >= n ? m : n) / ranks > 2 * m * n;
}

static share partial_share(const product *p, const grt_group *workers) {
    share s = {.tile = matrix_whole(&p->c), .partial = true};
    int outer = p->c.extent[ROWS] >= p->c.extent[COLUMNS] ? ROWS : COLUMNS;
    const matrix *larger = outer == ROWS ? &p->a : &p->b;
    if (workers->nodes > 1 && owners_should_work(larger, p->c.extent[!outer], workers)) {
        tile own = own_tile(larger);
        s.tile.lo[outer] = own.lo[outer];
        s.tile.hi[outer] = own.hi[outer];
        s.inner_lo = own.lo[!outer];
        s.inner_hi = own.hi[!outer];
    } else {
        s.inner_lo = cut_evenly(p->inner, workers->size, workers->rank);
        s.inner_hi = cut_evenly(p->inner, workers->size, workers->rank + 1);
    }
    return s;
}

static share choose_share(const product *p, const grt_group *workers) {
    if (splitting_inner_pays(p, workers)) return partial_share(p, workers);
    bool owners = owners_should_work(&p->c, p->inner, workers);
    return (share){.tile = owners ? own_tile(&p->c) : even_tile(&p->c, workers),
                   .inner_hi = p->inner};
}

/* Without an agent, a network may serve a get only while its owner is in MPI. */
static grt_group *pace_of(const product *p, grt_group *workers) {
    bool long_steps = area(&p->c) * (double)p->inner / workers->size > NETWORK_CALL_COST;
    return workers->nodes > 1 && !grt_targets_may_compute() && long_steps ? workers : NULL;
}

static GRT_STATUS add_partial_sums(const share *s, const product *p, grt_group *workers) {
    const panel *sum = &s->result;
    tile whole = matrix_whole(&p->c);
    int64_t size = grt_types[p->type].size;
    if (workers->rank == 0 && !number_is_zero(p->type, p->beta)) {
        matrix_move(&p->c, GRT_GET, &whole, sum->data, sum->ld);
        multiply_local(p->type, whole.hi[ROWS], whole.hi[COLUMNS], 0, p->alpha, NULL, NULL, p->beta,
                       sum);
    } else {
        memset(sum->data, 0, tile_area(&whole) * size);
    }
    GRT_TRY(share_compute(s, p, pace_of(p, workers)));
    GRT_TRY(grt_reduce(workers, GRT_SUM, p->type, sum->data, tile_area(&whole)));

    if (p->c.array->group != workers) {
        if (workers->rank == 0) matrix_move(&p->c, GRT_PUT, &whole, sum->data, sum->ld);
        return 0;
    }
    piece_walk walk;
    for (walk_own_pieces(&walk, &p->c); pieces_next(&walk);) {
        tile t = matrix_tile(&p->c, &walk.piece.box);
        char *from = sum->data + (t.lo[ROWS] + t.lo[COLUMNS] * sum->ld) * size;
        matrix_move(&p->c, GRT_PUT, &t, from, sum->ld);
    }
    return 0;
}

/* Moves this rank's block of `scratch` to or from the same place in `c`. */
static void exchange(const matrix *c, grt_verb verb, const matrix *scratch) {
    tile own = own_tile(scratch);
    matrix_move(c, verb, &own, grt_own_block(scratch->array->segment), tile_extent(&own, ROWS));
}

/* For a C that is also an input. */
static GRT_STATUS multiply_aside(product p, const participants *ranks) {
    matrix c = p.c;
    box shape = {.ndim = 2, .hi = {c.extent[0], c.extent[1]}};
    array *aside = NULL;
    GRT_TRY(array_create_scratch(c.array, &shape, ranks->workers_handle, false, &aside));
    p.c = matrix_of(aside, c.face);
    share s = {.tile = own_tile(&p.c), .inner_hi = p.inner};
    int status = grt_agree(ranks->callers, share_prepare(&s, &p));
    if (!status) {
        if (!number_is_zero(p.type, p.beta)) exchange(&c, GRT_GET, &p.c);
        status = grt_agree(ranks->callers, share_compute(&s, &p, pace_of(&p, ranks->workers)));
    }
    if (!status) exchange(&c, GRT_PUT, &p.c);
    share_release(&s);
    array_destroy(aside);
    return status;
}

static product product_of(const void *alpha, matrix a, matrix b, const void *beta, matrix c) {
    grt_type type = matrix_type(&c);
    a.conjugate &= is_complex(type);
    b.conjugate &= is_complex(type);
    product p = {type, alpha ? alpha : grt_types[type].one, beta ? beta : &number_zero, a, b, c, 0};
    if (!number_is_zero(type, p.alpha)) p.inner = a.extent[COLUMNS];
    if (matrix_by_rows(&c)) {
        p.a = matrix_transposed(b);
        p.b = matrix_transposed(a);
        p.c = matrix_transposed(c);
    }
    if (!p.inner) { /* empty factors may lie outside their arrays, so plan the steps by C alone */
        p.a = p.b = p.c;
        p.a.extent[COLUMNS] = p.b.extent[ROWS] = 0;
    }
    return p;
}

GRT_STATUS linalg_product(int status, const void *alpha, matrix a, matrix b, const void *beta,
                          matrix c) {
    GRT_TRY(grt_check_collective());
    participants ranks;
    status = participants_find(&ranks, &(matrix_list){2, 3, {&a, &b, &c}}, true, status);
    if (status) return participants_fail(&ranks, status);

    product p = product_of(alpha, a, b, beta, c);
    share s = choose_share(&p, ranks.workers);
    bool aside = !s.partial && (matrices_overlap(&c, &a) || matrices_overlap(&c, &b));
    collective call;
    status = collective_begin(&call, ranks.callers, aside ? 0 : share_prepare(&s, &p));
    if (!status) {
        if (aside)
            status = multiply_aside(p, &ranks);
        else if (s.partial)
            status = add_partial_sums(&s, &p, ranks.workers);
        else
            status = share_compute(&s, &p, pace_of(&p, ranks.workers));
        status = collective_end(&call, status);
    }
    share_release(&s);
    return status;
}
