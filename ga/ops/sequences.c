/* Scans, packing and unpacking. Their results depend on all earlier elements, so the ranks take
 * equal stretches of the sequence in order, whatever the layouts. A first pass sums up each
 * stretch, the ranks exchange those summaries, and a second pass writes the result. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ga/core/transfer.h"
#include "ga/ops/plan.h"

enum { CHUNK_BYTES = 128 << 10 };
enum { OUTPUT, INPUT, MASK };

typedef struct {
    plan plan;
    const kernel_set *mask_kernels;
    int64_t size;       /* of an element of the output */
    int64_t first, end; /* this rank's stretch */
    int64_t at, count;  /* the present chunk of it */
    int64_t selected;   /* how many of its flags are set */
    int64_t capacity;
    char *values, *packed;
    bool *flags;
} stretch;

typedef struct {
    int64_t selected; /* how many flags are set */
    int64_t last;     /* the position of the last of them */
    grt_number sum;   /* of the values from there on, or of all if there is none */
} summary;

static void move(const stretch *s, int k, grt_verb verb, int64_t position, int64_t count,
                 void *data) {
    const operand *o = &s->plan.operand[k];
    box patch = {
        .ndim = 1, .lo = {o->box.lo[0] + position}, .hi = {o->box.lo[0] + position + count}};
    buffer local = packed_buffer(data, &patch, o->array->type.size);
    if (count > 0) transfer_now(o->array, verb, &patch, &local);
}

static void move_chunk(const stretch *s, int k, grt_verb verb) {
    move(s, k, verb, s->at, s->count, s->values);
}

/* Steps to the next chunk, and reads its flags. After the last, it is ready for another pass. */
static bool next_chunk(stretch *s) {
    s->at += s->count;
    s->count = grt_min(s->capacity, s->end - s->at);
    if (s->count == 0) {
        s->at = s->first;
        return false;
    }
    move_chunk(s, MASK, GRT_GET);
    s->mask_kernels->find_nonzeros(s->values, s->count, s->flags);
    int selected = 0;
    for (int64_t i = 0; i < s->count; i++) selected += ((const unsigned char *)s->flags)[i];
    s->selected = selected;
    return true;
}

/* The mask goes with operand `spread`. */
static int check(stretch *s, int spread) {
    const operand *o = s->plan.operand;
    for (int k = OUTPUT; k <= MASK; k++)
        if (o[k].box.ndim != 1)
            return ARRAY_FAIL(o[k].array, ARMCIX_ERR_ARGUMENT,
                              "it has %d dimensions, but this call needs 1", o[k].box.ndim);
    GRT_TRY(plan_check_type(&s->plan, INPUT));
    GRT_TRY(operands_check_shapes(s->plan.face, &o[spread], &o[MASK]));
    return kernels_find(o[MASK].array, &s->mask_kernels);
}

static int begin(stretch *s, int spread, int status) {
    plan *p = &s->plan;
    p->writes = true;
    p->count = MASK + 1;
    GRT_TRY(plan_begin(p, status ? status : check(s, spread)));
    int64_t length = operand_count(&p->operand[MASK]),
            share = grt_divide_up(length, p->workers->size);
    s->at = s->first = grt_min(length, share * p->workers->rank);
    s->end = grt_min(length, s->first + share);
    s->size = p->operand[OUTPUT].array->type.size;
    int64_t widest = grt_max(s->size, p->operand[MASK].array->type.size);
    s->capacity = grt_max(1, grt_min(share, CHUNK_BYTES / widest));
    s->values = grt_new((size_t)s->capacity, (size_t)widest);
    s->packed = grt_new((size_t)s->capacity, (size_t)s->size);
    s->flags = grt_new((size_t)s->capacity, sizeof *s->flags);
    return 0;
}

static int end(stretch *s, int status) {
    free(s->values);
    free(s->packed);
    free(s->flags);
    return plan_end(&s->plan, status);
}

/* The first pass. Gives the summary of all that comes before this rank's stretch, and the number of
 * flags in all. Values are summed only if there are `adders`. */
static summary survey(stretch *s, const kernel_set *adders, int64_t *total) {
    summary mine = {0}, before = {0};
    while (next_chunk(s)) {
        int64_t tail = s->selected ? s->count - 1 : 0; /* from the last flag on */
        while (tail > 0 && !s->flags[tail]) tail--;
        mine.selected += s->selected;
        if (s->selected) mine.last = s->at + tail;
        if (!adders) continue;
        move(s, INPUT, GRT_GET, s->at + tail, s->count - tail, s->values);
        adders->add_up(s->values, s->flags + tail, s->count - tail, false, &mine.sum);
    }
    grt_group *workers = s->plan.workers;
    summary *all = grt_new((size_t)workers->size, sizeof *all);
    grt_gather_all(workers, &mine, sizeof mine, all);
    *total = 0;
    for (int rank = 0; rank < workers->size; rank++) {
        bool restarts = all[rank].selected > 0;
        *total += all[rank].selected;
        if (rank >= workers->rank) continue;
        before.selected = *total;
        if (restarts) before.last = all[rank].last;
        if (adders) adders->add_up(&all[rank].sum, &restarts, 1, false, &before.sum);
    }
    free(all);
    return before;
}

/* Calls an inline function with a constant element size, where that is a usual one. */
#define WITH_SIZE(size, function, ...)                                                             \
    ((size) == 8   ? function(__VA_ARGS__, 8)                                                      \
     : (size) == 4 ? function(__VA_ARGS__, 4)                                                      \
                   : function(__VA_ARGS__, (size_t)(size)))

GRT_INLINE void repeat_heads(stretch s, char *head, size_t size) {
    for (int64_t i = 0; i < s.count; i++, s.values += size) {
        if (s.flags[i])
            memcpy(head, s.values, size);
        else
            memcpy(s.values, head, size);
    }
}

/* Before the first flag, the output is zero. */
static void spread_heads(stretch *s, const summary *before) {
    char *head = s->packed;
    if (before->selected) move(s, INPUT, GRT_GET, before->last, 1, head);
    grt_barrier(s->plan.workers); /* the input may be the output */
    while (next_chunk(s)) {
        move_chunk(s, INPUT, GRT_GET);
        WITH_SIZE(s->size, repeat_heads, *s, head);
        move_chunk(s, OUTPUT, GRT_PUT);
    }
}

/* Before the first flag, the output is left alone. */
static void write_sums(stretch *s, const kernel_set *adders, bool exclusive, summary *before) {
    for (bool started = before->selected > 0; next_chunk(s);) {
        int64_t skipped = 0;
        while (!started && skipped < s->count && !s->flags[skipped]) skipped++;
        started = skipped < s->count;
        move_chunk(s, INPUT, GRT_GET);
        adders->add_up(s->values, s->flags, s->count, exclusive, &before->sum);
        move(s, OUTPUT, GRT_PUT, s->at + skipped, s->count - skipped,
             s->values + skipped * s->size);
    }
}

int ops_scan(face f, scan_op op, operand to, operand from, operand mask) {
    stretch s = {.plan = {.face = f, .operand = {to, from, mask}}};
    const kernel_set *adders = NULL;
    int status = operands_check_shapes(f, &to, &from);
    if (!status && op != SCAN_COPY) status = kernels_find(from.array, &adders);
    GRT_TRY(begin(&s, INPUT, status));
    int64_t total;
    summary before = survey(&s, adders, &total);
    if (adders)
        write_sums(&s, adders, op == SCAN_ADD_EXCLUSIVE, &before);
    else
        spread_heads(&s, &before);
    return end(&s, 0);
}

/* Copies the flagged values of a chunk to the packed buffer, or back. */
GRT_INLINE void shuffle(stretch s, bool packs, size_t size) {
    for (int64_t i = 0; i < s.count; i++, s.values += size) {
        if (!s.flags[i]) continue;
        memcpy(packs ? s.packed : s.values, packs ? s.values : s.packed, size);
        s.packed += size;
    }
}

static int pack_or_unpack(face f, bool packs, operand to, operand from, operand mask,
                          int64_t *count) {
    stretch s = {.plan = {.face = f, .reorders = true, .operand = {to, from, mask}}};
    int spread = packs ? INPUT : OUTPUT;
    GRT_TRY(begin(&s, spread, 0));
    int64_t position = survey(&s, NULL, count).selected;
    const operand *packed = packs ? &to : &from;
    if (*count > operand_count(packed))
        return end(&s, ARRAY_FAIL(packed->array, ARMCIX_ERR_INDEX,
                                  "it has %" PRId64 " elements, but the mask selects %" PRId64,
                                  operand_count(packed), *count));
    while (next_chunk(&s)) {
        if (s.selected == 0) continue;
        move_chunk(&s, spread, GRT_GET);
        if (!packs) move(&s, INPUT, GRT_GET, position, s.selected, s.packed);
        WITH_SIZE(s.size, shuffle, s, packs);
        if (packs)
            move(&s, OUTPUT, GRT_PUT, position, s.selected, s.packed);
        else
            move_chunk(&s, OUTPUT, GRT_PUT);
        position += s.selected;
    }
    return end(&s, 0);
}

int ops_pack(face f, operand packed, operand spread, operand mask, int64_t *count) {
    return pack_or_unpack(f, true, packed, spread, mask, count);
}

int ops_unpack(face f, operand spread, operand packed, operand mask, int64_t *count) {
    return pack_or_unpack(f, false, spread, packed, mask, count);
}
