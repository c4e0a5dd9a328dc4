#include "ga/ops/stage.h"

#include <stdlib.h>

#include "ga/core/library.h"
#include "ga/core/tallies.h"
#include "ga/core/transfer.h"

enum {
    BUFFER_BYTES = 1 << 20,
    BUFFER_CELLS = 256,
    SMALL_BYTES = 16 << 10 /* transfers that may wait to share a message */
};

typedef struct {
    char *memory;
    int64_t capacity, used;
    grt_request request;
    int count;
    struct {
        portion part;
        cell cell;
        bool stores; /* the output is in `memory` too */
    } pending[BUFFER_CELLS];
} staging_buffer;

/* Kept from call to call, so that a network registers the memory once. */
static staging_buffer buffers[2];
static int filling;

unsigned portion_reach(const plan *p, const portion *part, cell *c) {
    const box *range = &part->range;
    int64_t pace = p->positional;
    c->loops = range->ndim;
    c->position = 0;
    for (int l = 0; l < range->ndim; l++) {
        c->loop[l].extent = box_extent(range, l);
        c->loop[l].pace = pace;
        c->position += range->lo[l] * pace;
        pace *= p->operand[p->leader].extent[l];
    }
    unsigned away = 0;
    for (int k = 0; k < p->count; k++) {
        const location *s = &part->location[k];
        grt_place first = {p->operand[k].array->segment, s->rank, s->origin};
        for (int l = 0; l < range->ndim; l++) {
            c->loop[l].stride[k] = s->stride[l];
            first.offset += range->lo[l] * s->stride[l];
        }
        c->at[k] = s->rank == RANK_RESHAPED ? NULL : grt_address(first);
        away |= (unsigned)!c->at[k] << k;
    }
    return away;
}

/* The loops from an operand's fastest to its slowest. A reshaped one has the leader's order. */
static void storage_order(const location *s, int loops, int order[]) {
    for (int l = 0; l < loops; l++) {
        int at = l;
        for (; at > 0 && s->stride[order[at - 1]] > s->stride[l]; at--) order[at] = order[at - 1];
        order[at] = l;
    }
}

/* ---- Transfers between an operand and its buffer ---- */

/* Moves `count` elements of an operand's sequence, as a few patches: the ragged start, whole rows
 * and planes, the ragged end. */
static void move_run(const operand *o, grt_verb verb, int64_t position, int64_t count, char *data,
                     grt_request *request) {
    int64_t size = o->array->type.size;
    while (count > 0) {
        box range = {.ndim = o->loops};
        buffer local = {.data = data, .stride = {size}};
        int64_t span = 1, rest = position, moved = 1;
        bool whole = true; /* all the loops so far are covered in full */
        for (int l = 0; l < o->loops; span *= o->extent[l], rest /= o->extent[l++]) {
            range.lo[l] = rest % o->extent[l];
            int64_t steps =
                whole ? grt_max(1, grt_min(count / span, o->extent[l] - range.lo[l])) : 1;
            range.hi[l] = range.lo[l] + steps;
            local.stride[__builtin_ctz(o->axes[l])] = span * size;
            whole &= steps == o->extent[l];
            moved *= steps;
        }
        box patch = operand_region(o, &range);
        transfer_start(o->array, &(transfer){.verb = verb, .flags = GRT_BLOCKING}, &patch, &local,
                       request);
        position += moved, count -= moved, data += moved * size;
    }
}

/* The buffer is packed in the leader's order, so it is a series of runs of the sequence. */
static void move_reshaped(const plan *p, int k, grt_verb verb, const box *range, char *data,
                          grt_request *request) {
    const operand *leader = &p->operand[p->leader], *o = &p->operand[k];
    box starts = *range;
    int64_t run = 1, counter[MAX_AXES] = {0};
    for (int l = 0; l < range->ndim; l++) {
        run *= box_extent(range, l);
        starts.hi[l] = starts.lo[l] + 1;
        if (box_extent(range, l) != leader->extent[l]) break;
    }
    for (int l = 0; l < range->ndim; l++) counter[l] = starts.lo[l];
    do {
        int64_t position = 0;
        for (int64_t l = 0, span = 1; l < range->ndim; span *= leader->extent[l++])
            position += counter[l] * span;
        move_run(o, verb, position, run, data, request);
        data += run * o->array->type.size;
    } while (box_advance(&starts, counter));
}

static void move(const plan *p, int k, grt_verb verb, const portion *part, const cell *c,
                 grt_request *request) {
    const location *s = &part->location[k];
    if (s->rank == RANK_RESHAPED) {
        move_reshaped(p, k, verb, &part->range, c->at[k], request);
        return;
    }
    const array *a = p->operand[k].array;
    grt_place remote = {a->segment, s->rank, s->origin};
    grt_shape shape = {.row = a->type.size};
    int64_t bytes = shape.row;
    int order[MAX_AXES];
    storage_order(s, c->loops, order);
    for (int i = 0; i < c->loops; i++) {
        int l = order[i];
        if (!s->stride[l]) continue; /* a repeat */
        remote.offset += part->range.lo[l] * s->stride[l];
        shape.level[shape.levels++] =
            (grt_level){c->loop[l].extent, c->loop[l].stride[k], s->stride[l]};
        bytes *= c->loop[l].extent;
    }
    tally_count(a, (tally_kind)verb, bytes, bytes);
    grt_action action = {.verb = verb, .flags = bytes < SMALL_BYTES ? GRT_BLOCKING : 0};
    grt_start_strided(&action, remote, c->at[k], &shape, request);
}

/* ---- Buffers ---- */

static void release_buffers(void) {
    for (int i = 0; i < 2; i++) {
        free(buffers[i].memory);
        buffers[i].memory = NULL;
        buffers[i].capacity = 0;
    }
}

LIBRARY_PHASE(LIBRARY_BUFFERS, .stop = release_buffers)

/* Makes room in an empty buffer. Only a registered type can need more than the usual. */
static void reserve(staging_buffer *b, int64_t bytes) {
    free(b->memory);
    b->capacity = grt_max(bytes, BUFFER_BYTES + MAX_OPERANDS * GRT_CACHE_LINE);
    b->memory = grt_new((size_t)b->capacity, 1);
}

static void complete(const plan *p, const cell_work *work, staging_buffer *b) {
    grt_wait(b->request);
    grt_request stores = {0};
    for (int i = 0; i < b->count; i++) {
        cell c = b->pending[i].cell;
        cell_run(work, &c);
        if (b->pending[i].stores)
            move(p, 0, GRT_PUT, &b->pending[i].part, &b->pending[i].cell, &stores);
    }
    grt_wait(stores);
    b->request = (grt_request){0};
    b->used = b->count = 0;
}

/* Gives operand k its place in a buffer, in its own order and with repeats stored once. */
static void pack(const location *s, int k, int64_t size, char *memory, cell *c) {
    int order[MAX_AXES];
    storage_order(s, c->loops, order);
    c->at[k] = memory;
    for (int i = 0; i < c->loops; i++) {
        int l = order[i];
        bool repeats = s->rank != RANK_RESHAPED && !s->stride[l];
        c->loop[l].stride[k] = repeats ? 0 : size;
        size *= repeats ? 1 : c->loop[l].extent;
    }
}

static void enqueue(const plan *p, const cell_work *work, const portion *part) {
    cell c;
    unsigned away = portion_reach(p, part, &c);
    int64_t each = grt_round_up(box_volume(&part->range) * work->size, GRT_CACHE_LINE);
    int64_t needed = each * __builtin_popcount(away);
    staging_buffer *b = &buffers[filling];
    if (b->count == BUFFER_CELLS || (b->count && b->used + needed > b->capacity)) {
        b = &buffers[filling ^= 1];
        complete(p, work, b);
    }
    if (needed > b->capacity) reserve(b, needed);

    for (int k = 0; k < p->count; k++) {
        if (!(away >> k & 1)) continue;
        pack(&part->location[k], k, work->size, b->memory + b->used, &c);
        b->used += each;
        if (k > 0 || !p->writes) move(p, k, GRT_GET, part, &c, &b->request);
    }
    b->pending[b->count].part = *part;
    b->pending[b->count].cell = c;
    b->pending[b->count++].stores = p->writes && away & 1;
    /* With nothing to wait for, the buffer is used while it is still in the cache. */
    if (!b->request.last) complete(p, work, b);
}

/* Cuts across the slowest loops of an absent operand, which keeps its transfers contiguous. */
void stage_add(const plan *p, const cell_work *work, const portion *part) {
    cell c;
    unsigned away = portion_reach(p, part, &c);
    int order[MAX_AXES];
    storage_order(&part->location[__builtin_ctz(away)], c.loops, order);

    int64_t room = grt_max(1, BUFFER_BYTES / __builtin_popcount(away) / work->size);
    int64_t width[MAX_AXES], slice[MAX_AXES] = {0};
    box slices = {.ndim = c.loops};
    for (int i = 0; i < c.loops; i++) {
        int l = order[i];
        width[l] = grt_min(room, c.loop[l].extent);
        slices.hi[l] = grt_divide_up(c.loop[l].extent, width[l]);
        room /= width[l];
    }
    portion cut = *part;
    do {
        for (int l = 0; l < c.loops; l++) {
            cut.range.lo[l] = part->range.lo[l] + slice[l] * width[l];
            cut.range.hi[l] = grt_min(cut.range.lo[l] + width[l], part->range.hi[l]);
        }
        enqueue(p, work, &cut);
    } while (box_advance(&slices, slice));
}

void stage_finish(const plan *p, const cell_work *work) {
    complete(p, work, &buffers[filling ^ 1]);
    complete(p, work, &buffers[filling]);
}
