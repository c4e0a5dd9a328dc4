/* Cuts a rank's share of an operation into portions, at the block boundaries of every operand. */
#include "armci/kernels/stream.h"
#include "ga/ops/stage.h"

typedef struct {
    const plan *plan;
    cell_work work;
    int order[MAX_OPERANDS], cutters; /* the operands with the leader's shape, the leader first */
    portion part;
    bool staging;  /* this pass is for the portions that need staging */
    bool deferred; /* the first pass met one */
} walk;

static void place(const operand *o, const piece *block, location *s) {
    int64_t size = o->array->type.size;
    s->rank = block->rank;
    s->origin = block->offset * size;
    for (int d = 0; d < o->box.ndim; d++)
        s->origin += (o->box.lo[d] - block->box.lo[d]) * block->stride[d] * size;
    for (int l = 0; l < o->loops; l++) {
        s->stride[l] = 0;
        for (int d = 0; d < o->box.ndim; d++)
            if (operand_moves(o, l, d)) s->stride[l] += block->stride[d] * size;
    }
}

static void visit(walk *w) {
    cell c;
    bool in_reach = !portion_reach(w->plan, &w->part, &c);
    w->deferred |= !in_reach;
    if (in_reach && !w->staging) cell_run(&w->work, &c);
    if (!in_reach && w->staging) stage_add(w->plan, &w->work, &w->part);
}

static void cut(walk *w, int depth, const box *range) {
    if (depth == w->cutters) {
        w->part.range = *range;
        visit(w);
        return;
    }
    int k = w->order[depth];
    const operand *o = &w->plan->operand[k];
    box region = operand_region(o, range);
    piece_walk blocks;
    if (depth == 0)
        pieces_begin_owned(&blocks, &o->array->layout, &region, o->array->group->rank);
    else
        pieces_begin(&blocks, &o->array->layout, &region);
    while (pieces_next(&blocks)) {
        box within = *range;
        if (!operand_clip(o, &blocks.piece.box, &within)) continue;
        place(o, &blocks.piece, &w->part.location[k]);
        cut(w, depth + 1, &within);
    }
}

/* Streaming pays where the inputs would push the output out of the caches anyway. It doesn't for a
 * fill, nor for an output that is read too. */
static bool should_stream(const plan *p) {
    const array *out = p->operand[0].array;
    int64_t touched = operand_count(p->operand) / p->workers->size * out->type.size * p->count;
    for (int k = 1; k < p->count; k++)
        if (p->operand[k].array == out) return false;
    return p->writes && p->count > 1 && p->leader == 0 && touched > GRT_CACHED_BYTES;
}

void plan_walk(const plan *p, row_kernel *kernel, kernel_state *state) {
    const operand *leader = &p->operand[p->leader];
    if (operand_count(leader) == 0) return;

    walk w = {.plan = p, .order = {p->leader}, .cutters = 1};
    w.work =
        (cell_work){kernel, state, leader->array->type.size, p->count, p->writes, should_stream(p)};
    for (int k = 0; k < p->count; k++) {
        w.part.location[k].rank = RANK_RESHAPED;
        if (k != p->leader && operands_conform(leader, &p->operand[k])) w.order[w.cutters++] = k;
    }
    box all = {.ndim = leader->loops};
    for (int l = 0; l < leader->loops; l++) all.hi[l] = leader->extent[l];

    /* All ranks do what is on their node first. A transfer may need its target to be in the
     * waiting loop, so one that began early would only wait. */
    cut(&w, 0, &all);
    if (w.deferred) {
        w.staging = true;
        cut(&w, 0, &all);
        stage_finish(p, &w.work);
    }
    if (w.work.streams) grt_stream_finish();
}
