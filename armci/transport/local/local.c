#include "armci/transport/local/local.h"

#include <string.h>

enum { LOOK_AHEAD = 16, SORTED_AT_ONCE = 8192, FEW_ITEMS = 8 };

static int64_t left_in_stripe(int64_t offset) {
    return (1 << STRIPE_SHIFT) - (offset & ((1 << STRIPE_SHIFT) - 1));
}

GRT_INLINE void add_locked(local_place at, const char *from, const grt_rows *rows, grt_type type,
                           const void *scale) {
    spinlock *lock = local_lock(at.part, local_stripe(at.offset));
    spinlock_acquire(lock);
    grt_types[type].add(at.part + at.offset, from, rows, scale);
    spinlock_release(lock);
}

static void add_crossing_row(local_place at, const char *from, int64_t bytes, grt_type type,
                             const void *scale) {
    while (bytes) {
        int64_t now = grt_min(bytes, grt_round_up(left_in_stripe(at.offset), grt_types[type].size));
        add_locked(at, from, &(grt_rows){now, 1, 0, 0}, type, scale);
        at.offset += now;
        from += now;
        bytes -= now;
    }
}

static void add_across_stripes(local_place at, const char *from, const grt_rows *rows,
                               grt_type type, const void *scale) {
    grt_rows now = *rows;
    for (int64_t left = rows->count; left; left -= now.count) {
        int64_t slack = left_in_stripe(at.offset) - rows->bytes;
        if (slack < 0) {
            now.count = 1;
            add_crossing_row(at, from, rows->bytes, type, scale);
        } else {
            now.count = rows->to_stride ? grt_min(left, slack / rows->to_stride + 1) : left;
            add_locked(at, from, &now, type, scale);
        }
        at.offset += now.count * rows->to_stride;
        from += now.count * rows->from_stride;
    }
}

GRT_INLINE void add_rows(local_place at, const char *from, const grt_rows *rows, grt_type type,
                         const void *scale) {
    if ((rows->count - 1) * rows->to_stride + rows->bytes <= left_in_stripe(at.offset))
        add_locked(at, from, rows, type, scale);
    else
        add_across_stripes(at, from, rows, type, scale);
}

void grt_accumulate_direct(const grt_segment *segment, int64_t offset, char *address,
                           const char *local, const grt_rows *rows, grt_type type,
                           const void *scale) {
    add_rows(local_place_of(segment, offset, address), local, rows, type, scale);
}

int64_t grt_fetch_add_direct(const grt_segment *segment, int64_t offset, char *address,
                             grt_type type, int64_t increment) {
    local_place at = local_place_of(segment, offset, address);
    spinlock *lock = local_lock(at.part, local_stripe(at.offset));
    int64_t old;
    spinlock_acquire(lock);
    if (type == GRT_INT32) {
        old = *(int32_t *)address;
        *(uint32_t *)address += (uint32_t)increment;
    } else {
        old = *(int64_t *)address;
        *(uint64_t *)address += (uint64_t)increment;
    }
    spinlock_release(lock);
    return old;
}

void local_strided(const grt_action *action, local_place remote, char *local,
                   const grt_shape *shape) {
    if (action->verb != GRT_ACCUMULATE) {
        shape_copy(shape, action->verb == GRT_GET ? SIDE_LOCAL : SIDE_REMOTE, local,
                   remote.part + remote.offset);
        return;
    }
    grt_rows rows = shape_rows(shape, SIDE_REMOTE);
    shape_walk walk = {0};
    do
        add_rows((local_place){remote.part, remote.offset + walk.remote}, local + walk.local, &rows,
                 action->type, action->scale);
    while (shape_advance(shape, &walk));
}

/* ---- lists ---- */

GRT_INLINE void move_items(bool get, char *remote, char *local, const grt_list *list,
                           int64_t size) {
    const int64_t *offsets = list->offsets, count = list->count;
    for (int64_t i = 0; i < count; i++, local += size) {
        if (i + LOOK_AHEAD < count) __builtin_prefetch(remote + offsets[i + LOOK_AHEAD]);
        memcpy(get ? local : remote + offsets[i], get ? remote + offsets[i] : local, size);
    }
}

/* Entries of a list, stripe after stripe and otherwise in order. Taking each lock once, and not for
 * every entry, lets the cache misses of many entries overlap. */
typedef struct {
    uint16_t entry[SORTED_AT_ONCE];
    int start[SLAB_LOCKS + 1];
} stripe_order;

static void sort_by_stripe(int64_t base, const int64_t *offsets, int count, stripe_order *order) {
    memset(order->start, 0, sizeof order->start);
    for (int i = 0; i < count; i++) order->start[local_stripe(base + offsets[i])]++;
    for (int stripe = 1; stripe <= SLAB_LOCKS; stripe++)
        order->start[stripe] += order->start[stripe - 1];
    for (int i = count - 1; i >= 0; i--)
        order->entry[--order->start[local_stripe(base + offsets[i])]] = (uint16_t)i;
}

/* Works on `count` entries, counted from `first`, whose stripe is locked. */
typedef void stripe_work(const void *task, char *remote, int64_t first, const uint16_t *entries,
                         int count);

GRT_INLINE void for_each_stripe(local_place remote, const int64_t *offsets, int64_t count,
                                stripe_work *work, const void *task) {
    for (int64_t first = 0; count <= FEW_ITEMS && first < count; first++) {
        spinlock *lock = local_lock(remote.part, local_stripe(remote.offset + offsets[first]));
        spinlock_acquire(lock);
        work(task, remote.part + remote.offset, first, &(uint16_t){0}, 1);
        spinlock_release(lock);
    }
    for (int64_t first = 0; count > FEW_ITEMS && first < count; first += SORTED_AT_ONCE) {
        stripe_order order;
        sort_by_stripe(remote.offset, offsets + first, (int)grt_min(SORTED_AT_ONCE, count - first),
                       &order);
        for (int turn = 0; turn < SLAB_LOCKS; turn++) {
            int stripe = (turn + 29 * grt_job.rank) % SLAB_LOCKS; /* ranks start apart */
            int from = order.start[stripe], entries = order.start[stripe + 1] - from;
            if (!entries) continue;
            spinlock_acquire(local_lock(remote.part, stripe));
            work(task, remote.part + remote.offset, first, order.entry + from, entries);
            spinlock_release(local_lock(remote.part, stripe));
        }
    }
}

typedef struct {
    const grt_action *action;
    const grt_list *list;
    const char *values;
} add_task;

static void add_entries(const void *task, char *remote, int64_t first, const uint16_t *entries,
                        int count) {
    const add_task *t = task;
    grt_types[t->action->type].add_chosen(remote, t->list->offsets + first,
                                          t->values + first * t->list->size, entries, count,
                                          t->action->scale);
}

void local_list(const grt_action *action, local_place remote, char *local, const grt_list *list) {
    char *base = remote.part + remote.offset;
    bool get = action->verb == GRT_GET;
    if (action->verb != GRT_ACCUMULATE) {
        if (list->size == 8)
            move_items(get, base, local, list, 8);
        else if (list->size == 4)
            move_items(get, base, local, list, 4);
        else
            move_items(get, base, local, list, list->size);
    } else if (list->size == grt_types[action->type].size) {
        for_each_stripe(remote, list->offsets, list->count, add_entries,
                        &(add_task){action, list, local});
    } else {
        for (int64_t i = 0; i < list->count; i++)
            add_crossing_row((local_place){remote.part, remote.offset + list->offsets[i]},
                             local + i * list->size, list->size, action->type, action->scale);
    }
}

/* ---- atomics ---- */

/* Takes the lowest stripe out of a set of them. */
GRT_INLINE spinlock *next_lock(char *part, uint64_t *stripes) {
    _Static_assert(SLAB_LOCKS <= 64, "a set of stripes is one word");
    int stripe = __builtin_ctzll(*stripes);
    *stripes &= *stripes - 1;
    return local_lock(part, stripe);
}

/* The cache misses of a stretch of the list overlap, and come before its locks are taken. Those are
 * then held together, for a short time, and are taken in rising order. */
void local_atomics(const grt_atomics *atomics, local_place remote, const int64_t *offsets,
                   int64_t count) {
    enum { STRETCH = 640 };
    char *base = remote.part + remote.offset;
    for (int64_t first = 0; first < count; first += STRETCH, offsets += STRETCH) {
        int64_t now = grt_min(STRETCH, count - first);
        uint64_t stripes = 0;
        for (int64_t i = 0; i < now; i++) {
            grt_prefetch_to_write(base + offsets[i]);
            stripes |= UINT64_C(1) << local_stripe(remote.offset + offsets[i]);
        }
        for (uint64_t rest = stripes; rest;) grt_prefetch_to_write(next_lock(remote.part, &rest));
        for (uint64_t rest = stripes; rest;) spinlock_acquire(next_lock(remote.part, &rest));
        grt_atomics stretch = grt_atomics_from(atomics, first);
        grt_types[stretch.type].update(&stretch, base, offsets, now);
        while (stripes) spinlock_release(next_lock(remote.part, &stripes));
    }
}
