#include "armci/transport/local/locks.h"

#include <sched.h>

#include "armci/memory/slab.h"

_Static_assert(sizeof(lock_table) <= SLAB_HEADER_BYTES, "the locks fit in a slab's header");
_Static_assert(STRIPE_LOCKS <= 8 * sizeof(stripe_set), "a set has a bit for each stripe");

static void await_release(spinlock *lock) {
    enum { SPINS = 256 };
    for (int spins = 0; atomic_load(lock);)
        if (spins++ < SPINS)
            grt_cpu_relax();
        else
            sched_yield(); /* the holder may be waiting for this core */
}

/* The caller holds the stripe, so no new atomic starts in it. An accumulate that overlaps many
 * counters also clears the record of them, so that the following ones don't pay again. */
void stripe_await_counters(lock_table *locks, int number, line_range lines) {
    enum { FEW_LINES = 16 };
    stripe *s = &locks->stripes[number];
    line_range counters = atomic_load_explicit(&s->counters, memory_order_relaxed);
    int first = (int)grt_max(lines.first, counters.first);
    int end = (int)grt_min(lines.end, counters.end);
    if (end - first > FEW_LINES) {
        first = counters.first;
        end = (int)grt_min(counters.end, first + LINE_LOCKS);
        atomic_store_explicit(&s->counters, (line_range){0}, memory_order_release);
    }
    for (int line = first; line < end; line++) await_release(line_lock(locks, number, line));
}

void lock_line_slowly(stripe *s, int line, spinlock *lock) {
    /* Taking the stripe at once would turn every other counter in it away, and they would take it
     * in their turn. */
    if (atomic_load_explicit(&s->lock, memory_order_relaxed)) {
        await_release(&s->lock);
        if (try_line(s, line, lock)) return;
    }
    spinlock_acquire(&s->lock);
    line_range known = atomic_load_explicit(&s->counters, memory_order_relaxed);
    line_range widened = {(uint16_t)(known.end ? grt_min(known.first, line) : line),
                          (uint16_t)grt_max(known.end, line + 1)};
    atomic_store_explicit(&s->counters, widened, memory_order_release);
    spinlock_acquire(lock);
    spinlock_release(&s->lock);
}

void lock_stripes(lock_table *locks, stripe_set set) {
    for (stripe_set rest = set; rest; rest &= rest - 1)
        grt_prefetch_to_write(&locks->stripes[__builtin_ctzll(rest)]);
    for (; set; set &= set - 1) lock_stripe(locks, __builtin_ctzll(set), WHOLE_STRIPE);
}

void unlock_stripes(lock_table *locks, stripe_set set) {
    for (; set; set &= set - 1) spinlock_release(&locks->stripes[__builtin_ctzll(set)].lock);
}
