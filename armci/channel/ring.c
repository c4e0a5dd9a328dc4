/* An entry takes whole cache lines, and starts with a stamp that its writer stores last. So a short
 * one costs its reader a single miss. The reader clears the place of a stamp in each line that it
 * leaves. */
#include "armci/channel/ring.h"

#include <string.h>

/* A stamp is the sender above the size, or says that the next entry is at the ring's start. */
typedef _Atomic uint64_t stamp;
static const uint64_t wrapped = UINT64_MAX;

static stamp *stamp_at(ring *r, uint64_t position) {
    return (stamp *)(r->lines + position % RING_BYTES);
}

static uint64_t length_of(ring_entry entry) {
    return (sizeof(stamp) + entry.bytes + GRT_CACHE_LINE - 1) & -(uint64_t)GRT_CACHE_LINE;
}

static uint64_t left_in_lap(uint64_t position) { return RING_BYTES - position % RING_BYTES; }

static bool has_room(ring *r, uint64_t end) {
    if (end <= atomic_load_explicit(&r->seen_read, memory_order_acquire) + RING_BYTES) return true;
    uint64_t read = atomic_load_explicit(&r->read, memory_order_acquire);
    atomic_store_explicit(&r->seen_read, read, memory_order_release);
    return end <= read + RING_BYTES;
}

bool ring_write(ring *r, ring_entry entry) {
    uint64_t length = length_of(entry), skipped;
    uint64_t at = atomic_load_explicit(&r->written, memory_order_relaxed);
    do {
        skipped = length > left_in_lap(at) ? left_in_lap(at) : 0;
        if (!has_room(r, at + skipped + length)) return false;
    } while (!atomic_compare_exchange_weak(&r->written, &at, at + skipped + length));

    stamp *head = stamp_at(r, at + skipped);
    memcpy((char *)head + sizeof(stamp), entry.text, entry.bytes);
    atomic_store_explicit(head, (uint64_t)entry.sender << 32 | (uint32_t)entry.bytes,
                          memory_order_release);
    if (skipped) atomic_store_explicit(stamp_at(r, at), wrapped, memory_order_release);
    return true;
}

bool ring_peek(ring *r, ring_entry *entry) {
    uint64_t at = atomic_load_explicit(&r->read, memory_order_relaxed);
    uint64_t found = atomic_load_explicit(stamp_at(r, at), memory_order_acquire);
    if (found == wrapped) {
        atomic_store_explicit(stamp_at(r, at), 0, memory_order_relaxed);
        at += left_in_lap(at);
        atomic_store_explicit(&r->read, at, memory_order_release);
        found = atomic_load_explicit(stamp_at(r, at), memory_order_acquire);
    }
    *entry = (ring_entry){(int)(found >> 32), (int)(uint32_t)found, (char *)(stamp_at(r, at) + 1)};
    return found != 0;
}

void ring_drop(ring *r, ring_entry entry) {
    uint64_t at = atomic_load_explicit(&r->read, memory_order_relaxed), end = at + length_of(entry);
    for (; at < end; at += GRT_CACHE_LINE)
        atomic_store_explicit(stamp_at(r, at), 0, memory_order_relaxed);
    atomic_store_explicit(&r->read, end, memory_order_release);
}
