/* Operations along vectors: enumerate, scan, pack and unpack. */
#include <string.h>

#include "tests/ga/sweep/sweep.h"

typedef struct {
    array *source, *target, *mask;
    value *input; /* the source's values before the call, since it may be the target too */
    int lo, hi;
} sequence;

#define SEQUENCE(s) (s).source->handle, (s).target->handle, (s).mask->handle, (s).lo, (s).hi

/* Sparse masks make segments that span several ranks. */
static array *scratch_mask(box shape) {
    const element_type *type = draw_type();
    while (type->class == OPAQUE) type = draw_type();
    array *mask = scratch_array(type, shape);
    int spacing = (int)draw(1, one_in(2) ? 4 : box_count(&shape) + 1);
    for (int64_t k = 0; k < box_count(&shape); k++)
        if (!one_in(spacing)) mask->values[k] = 0;
    array_write(mask);
    return mask;
}

static sequence draw_sequence(void) {
    box shape = draw_shape(1, one_in(30) ? 100000 : 600);
    sequence s = {.source = scratch_array(episode.type, shape)};
    s.target = one_in(4) ? s.source : scratch_array(episode.type, shape);
    s.mask = scratch_mask(shape);
    box range = draw_box_in(&shape);
    s.lo = (int)range.lo.at[0];
    s.hi = (int)box_hi(&range).at[0];
    note(" from %s to %s, %d:%d", s.source->name, s.target->name, s.lo, s.hi);
    s.input = allocate(box_count(&shape), sizeof(value));
    memcpy(s.input, s.source->values, box_count(&shape) * sizeof(value));
    draw_sync_mask();
    return s;
}

static bool is_set(const sequence *s, int i) { return s->mask->values[i] != 0; }

static void enumerate(const void *unused) {
    (void)unused;
    sequence s = draw_sequence();
    value start = draw_value(episode.type);
    value increment = draw_value(episode.type);
    scalar arguments[] = {to_scalar(episode.type, start), to_scalar(episode.type, increment)};
    FACE(GA_Patch_enum, s.target->handle, s.lo, s.hi, &arguments[0], &arguments[1]);
    for (int i = s.lo; i <= s.hi; i++) s.target->values[i] = start + (i - s.lo) * increment;
    free(s.input);
}

static void scan_copy(const void *unused) {
    (void)unused;
    sequence s = draw_sequence();
    FACE(GA_Scan_copy, SEQUENCE(s));
    value head = 0;
    for (int i = s.lo; i <= s.hi; i++) {
        if (is_set(&s, i)) head = s.input[i];
        s.target->values[i] = head;
    }
    free(s.input);
}

static void scan_add(const void *unused) {
    (void)unused;
    sequence s = draw_sequence();
    bool exclusive = one_in(2);
    FACE(GA_Scan_add, SEQUENCE(s), exclusive);
    value sum = 0;
    bool started = false;
    for (int i = s.lo; i <= s.hi; i++) {
        if (is_set(&s, i)) sum = 0;
        started |= is_set(&s, i);
        if (started) s.target->values[i] = exclusive ? sum : sum + s.input[i];
        sum += s.input[i];
    }
    free(s.input);
}

static void pack_or_unpack(const void *variant) {
    bool packing = *(const bool *)variant;
    sequence s = draw_sequence();
    point told = {{0}};
    if (packing)
        FACE(GA_Pack, SEQUENCE(s), OUT(told));
    else
        FACE(GA_Unpack, SEQUENCE(s), OUT(told));
    int count = 0;
    for (int i = s.lo; i <= s.hi; i++) {
        if (!is_set(&s, i)) continue;
        s.target->values[packing ? count : i] = s.input[packing ? i : count];
        count++;
    }
    CHECK_EQ(from_face(told.at, 0), count);
    free(s.input);
}

const step sequence_steps[] = {
    {"Patch_enum", NUMERIC, enumerate, NULL},
    {"Scan_copy", ANY_TYPE, scan_copy, NULL},
    {"Scan_add", NUMERIC, scan_add, NULL},
    {"Pack", ANY_TYPE, pack_or_unpack, &(const bool){true}},
    {"Unpack", ANY_TYPE, pack_or_unpack, &(const bool){false}},
    {0},
};
