/* Scans, packing and unpacking. Their results depend on all earlier elements, so the ranks take
 * equal stretches of the sequence in order, whatever the layouts. A first pass sums up each
 * stretch, a prefix reduction combines those summaries, and a second pass writes the result. Both
 * work in chunks, and in place where a chunk lies in one block on this node. */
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
    int64_t capacity;
    char *
        spare[MASK + 1]; /* by operand: for a chunk that is on another node, or in several blocks */
    bool *flags;
} stretch;

/* Of a stretch, or of all before one. */
typedef struct {
    int64_t selected; /* how many flags are set; a scan only asks whether any is */
    int64_t last;     /* the position of the last of them */
    grt_number sum;   /* of the values from there on, or of all if there is none */
} summary;

/* ---- Chunks ---- */

static box patch_of(const stretch *s, int k, int64_t position, int64_t count) {
    int64_t lo = s->plan.operand[k].offset + position;
    return (box){.ndim = 1, .lo = {lo}, .hi = {lo + count}};
}

static char *spare(stretch *s, int k) {
    if (!s->spare[k])
        s->spare[k] = grt_new((size_t)s->capacity, (size_t)s->plan.operand[k].array->type.size);
    return s->spare[k];
}

/* Where to work on `count` elements of operand k: in the array itself, or in its spare buffer. */
static char *place(stretch *s, int k, int64_t position, int64_t count) {
    const array *a = s->plan.operand[k].array;
    box patch = patch_of(s, k, position, count);
    piece_walk walk;
    pieces_begin(&walk, &a->layout, &patch);
    bool in_one_block = pieces_next(&walk) && box_holds(&walk.piece.box, &patch);
    char *address = in_one_block ? array_piece_address(a, &walk.piece) : NULL;
    return address ? address : spare(s, k);
}

/* Fills, or stores, such a place. Only the spare buffer needs that. */
static char *move(const stretch *s, int k, grt_verb verb, int64_t position, int64_t count,
                  char *data) {
    const array *a = s->plan.operand[k].array;
    box patch = patch_of(s, k, position, count);
    buffer local = packed_buffer(data, &patch, a->type.size);
    if (count > 0 && data == s->spare[k]) transfer_now(a, verb, &patch, &local);
    return data;
}

static char *fetch(stretch *s, int k, int64_t position, int64_t count) {
    return move(s, k, GRT_GET, position, count, place(s, k, position, count));
}

static void read_flags(stretch *s, int64_t at, int64_t count) {
    s->at = at;
    s->count = count;
    s->mask_kernels->find_nonzeros(fetch(s, MASK, at, count), count, s->flags);
}

/* Steps to the next chunk, and reads its flags. */
static bool next_chunk(stretch *s) {
    int64_t at = s->at + s->count;
    if (at < s->end) read_flags(s, at, grt_min(s->capacity, s->end - at));
    return at < s->end;
}

GRT_WIDE static int64_t count_flags(const stretch *s) {
    int selected = 0;
    for (int64_t i = 0; i < s->count; i++) selected += ((const unsigned char *)s->flags)[i];
    return selected;
}

/* The place in the chunk of the first flag from `from` on, or the chunk's end. */
static int64_t next_flag(const stretch *s, int64_t from) {
    const bool *found = memchr(s->flags + from, true, (size_t)(s->count - from));
    return found ? found - s->flags : s->count;
}

/* ---- Beginning and end ---- */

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
    p->outputs = 1;
    p->count = MASK + 1;
    GRT_TRY(plan_begin(p, status ? status : check(s, spread)));
    int64_t length = view_count(&p->operand[MASK]), share = grt_divide_up(length, p->workers->size);
    s->at = s->first = grt_min(length, share * p->workers->rank);
    s->end = grt_min(length, s->first + share);
    s->size = p->operand[OUTPUT].array->type.size;
    int64_t widest = grt_max(s->size, p->operand[MASK].array->type.size);
    s->capacity = grt_max(1, grt_min(share, CHUNK_BYTES / widest));
    s->flags = grt_new((size_t)s->capacity, sizeof *s->flags);
    return 0;
}

static int end(stretch *s, int status) {
    for (int k = OUTPUT; k <= MASK; k++) free(s->spare[k]);
    free(s->flags);
    return plan_end(&s->plan, status);
}

/* Extends a summary by that of the stretch after it. Values are summed unless `type` is GRT_OPAQUE.
 */
static void append_summary(void *into, const void *from, int64_t type) {
    summary earlier, later; /* the arguments may be less aligned than a long double */
    memcpy(&earlier, into, sizeof earlier);
    memcpy(&later, from, sizeof later);
    const kernel_set *adders = kernels_of(&(element_type){.number = (grt_type)type});
    bool restarts = later.selected > 0;
    earlier.selected += later.selected;
    if (restarts) earlier.last = later.last;
    if (adders) adders->add_up(&later.sum, &later.sum, &restarts, 1, false, &earlier.sum);
    memcpy(into, &earlier, sizeof earlier);
}

/* Ends the first pass. Gives the summary of all that comes before this rank's stretch, and that of
 * the whole sequence unless `total` is NULL. */
static summary exchange(stretch *s, summary mine, grt_type summed, summary *total) {
    summary before = {0};
    grt_scan(s->plan.workers, &mine, sizeof mine, append_summary, summed, &before, total);
    s->at = s->first;
    s->count = 0;
    return before;
}

/* Calls an inline function with a constant element size, where that is a usual one. */
#define WITH_SIZE(size, function, ...)                                                             \
    ((size) == 8   ? function(__VA_ARGS__, 8)                                                      \
     : (size) == 4 ? function(__VA_ARGS__, 4)                                                      \
                   : function(__VA_ARGS__, (size_t)(size)))

/* ---- Scans ---- */

/* Only the last segment of a stretch concerns later ones, so it is sought from the end. */
static summary survey_last_segment(stretch *s, const kernel_set *adders) {
    summary mine = {.last = s->first};
    if (s->end == view_count(&s->plan.operand[MASK])) return mine; /* nothing comes after */
    for (int64_t end = s->end; end > s->first && !mine.selected; end = s->at) {
        int64_t count = grt_min(s->capacity, end - s->first);
        read_flags(s, end - count, count);
        if (next_flag(s, 0) == count) continue;
        while (!s->flags[count - 1]) count--;
        mine = (summary){.selected = 1, .last = s->at + count - 1};
    }
    memset(s->flags, false, (size_t)s->capacity);
    for (int64_t at = mine.last; adders && at < s->end; at += s->capacity) {
        int64_t count = grt_min(s->capacity, s->end - at);
        adders->add_up(spare(s, OUTPUT), fetch(s, INPUT, at, count), s->flags, count, false,
                       &mine.sum);
    }
    return mine;
}

/* An element no larger than a word stays in a register, and eight clear flags are one test. */
GRT_INLINE void repeat_heads(const stretch *s, char *out, const char *in, char *carried,
                             size_t size) {
    uint64_t word = 0, eight = 0;
    void *head = size <= sizeof word ? (void *)&word : carried;
    const bool *flags = s->flags;
    memmove(head, carried, size);
    for (int64_t i = 0, count = s->count; i < count;) {
        bool whole = i + 8 <= count;
        if (whole) memcpy(&eight, flags + i, 8);
        if (whole && !eight) {
            for (int k = 0; k < 8; k++) memcpy(out + (i + k) * size, head, size);
            i += 8;
            continue;
        }
        for (int64_t end = grt_min(i + 8, count); i < end; i++) {
            if (flags[i]) memcpy(head, in + i * size, size);
            memcpy(out + i * size, head, size);
        }
    }
    memmove(carried, head, size);
}

/* Before the first flag, the output is zero. */
static void spread_heads(stretch *s, const summary *before) {
    char *head = grt_new(1, (size_t)s->size);
    if (before->selected) memcpy(head, fetch(s, INPUT, before->last, 1), (size_t)s->size);
    grt_barrier(s->plan.workers); /* the input may be the output */
    while (next_chunk(s)) {
        char *out = place(s, OUTPUT, s->at, s->count);
        WITH_SIZE(s->size, repeat_heads, s, out, fetch(s, INPUT, s->at, s->count), head);
        move(s, OUTPUT, GRT_PUT, s->at, s->count, out);
    }
    free(head);
}

/* Before the first flag, the output is left alone. */
static void write_sums(stretch *s, const kernel_set *adders, bool exclusive, summary *before) {
    for (bool started = before->selected > 0; next_chunk(s);) {
        int64_t skipped = started ? 0 : next_flag(s, 0), at = s->at + skipped,
                count = s->count - skipped;
        started = count > 0;
        char *out = place(s, OUTPUT, at, count);
        adders->add_up(out, fetch(s, INPUT, at, count), s->flags + skipped, count, exclusive,
                       &before->sum);
        move(s, OUTPUT, GRT_PUT, at, count, out);
    }
}

int ops_scan(face f, scan_op op, operand to, operand from, operand mask) {
    stretch s = {.plan = {.face = f, .operand = (operand[]){to, from, mask}}};
    const kernel_set *adders = NULL;
    int status = operands_check_shapes(f, &to, &from);
    if (!status && op != SCAN_COPY) status = kernels_find(from.array, &adders);
    GRT_TRY(begin(&s, INPUT, status));
    grt_type summed = adders ? from.array->type.number : GRT_OPAQUE;
    summary before = exchange(&s, survey_last_segment(&s, adders), summed, NULL);
    if (adders)
        write_sums(&s, adders, op == SCAN_ADD_EXCLUSIVE, &before);
    else
        spread_heads(&s, &before);
    return end(&s, 0);
}

/* ---- Packing ---- */

/* Copies the flagged elements of a chunk to consecutive places, or back. */
GRT_INLINE void shuffle(const stretch *s, char *out, const char *in, bool packs, size_t size) {
    const bool *flags = s->flags;
    for (int64_t i = 0, k = 0, count = s->count; i < count; i++) {
        if (!flags[i]) continue;
        memcpy(out + (packs ? k : i) * size, in + (packs ? i : k) * size, size);
        k++;
    }
}

/* `selected` elements of the chunk go with those from `position` on in the packed operand. */
static void shuffle_chunk(stretch *s, bool packs, int64_t position, int64_t selected) {
    if (packs) {
        char *out = place(s, OUTPUT, position, selected);
        WITH_SIZE(s->size, shuffle, s, out, fetch(s, INPUT, s->at, s->count), true);
        move(s, OUTPUT, GRT_PUT, position, selected, out);
    } else {
        char *out = fetch(s, OUTPUT, s->at, s->count);
        WITH_SIZE(s->size, shuffle, s, out, fetch(s, INPUT, position, selected), false);
        move(s, OUTPUT, GRT_PUT, s->at, s->count, out);
    }
}

static int pack_or_unpack(face f, bool packs, operand to, operand from, operand mask,
                          int64_t *count) {
    stretch s = {.plan = {.face = f, .reorders = true, .operand = (operand[]){to, from, mask}}};
    GRT_TRY(begin(&s, packs ? INPUT : OUTPUT, 0));
    summary mine = {0}, total;
    while (next_chunk(&s)) mine.selected += count_flags(&s);
    int64_t position = exchange(&s, mine, GRT_OPAQUE, &total).selected;
    *count = total.selected;
    const operand *packed = packs ? &to : &from;
    if (*count > view_count(packed))
        return end(&s, ARRAY_FAIL(packed->array, ARMCIX_ERR_INDEX,
                                  "it has %" PRId64 " elements, but the mask selects %" PRId64,
                                  view_count(packed), *count));
    while (next_chunk(&s)) {
        int64_t selected = count_flags(&s);
        if (selected) shuffle_chunk(&s, packs, position, selected);
        position += selected;
    }
    return end(&s, 0);
}

int ops_pack(face f, operand packed, operand spread, operand mask, int64_t *count) {
    return pack_or_unpack(f, true, packed, spread, mask, count);
}

int ops_unpack(face f, operand spread, operand packed, operand mask, int64_t *count) {
    return pack_or_unpack(f, false, spread, packed, mask, count);
}
