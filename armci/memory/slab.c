#include "armci/memory/slab.h"

#include <stdlib.h>
#include <string.h>

#include "armci/collectives/collective.h"
#include "armci/job/shared_memory.h"
#include "armci/memory/pages.h"

enum { SMALLEST_SLAB = 4 << 20, GROWTH_SHARE = 4, EXCLUSIVE_SHARE = 64 };

slab_exposure slab_network = {.direct = true};

static int64_t next_id;

static int64_t total_size(const grt_group *group, bool exclusive) {
    int64_t total = 0;
    for (const slab *s = group->slabs; s; s = s->next)
        if (s->exclusive == exclusive) total += s->bytes;
    return total;
}

/* Each slab adds a share of what there is, which keeps their number small: every window costs MPI
 * a communicator. */
static int64_t usual_size(const grt_group *group) {
    int64_t share = total_size(group, false) / GROWTH_SHARE;
    return grt_round_up(grt_max(SMALLEST_SLAB, share), SLAB_GRANULE);
}

/* A network may pin all that a window covers, which for uneven blocks would be far too much, and
 * none of it can go back before the rest. The bar rises, to keep such slabs few as well. */
static bool deserves_own_slab(const grt_group *group, int64_t bytes) {
    return group->nodes > 1 && slab_network.pins && bytes > usual_size(group) &&
           bytes > grt_job.settings.heap_cache && bytes > total_size(group, true) / EXCLUSIVE_SHARE;
}

static int64_t size_for(int64_t block) {
    return grt_round_up(block + SLAB_HEADER_BYTES, SLAB_GRANULE);
}

static void release(slab *s) {
    if (s->granules) pages_forget(s);
    if (!s->stays_mapped) shared_memory_unmap(s->memory, s->bytes * s->group->node_size);
    free(s->gaps);
    free(s);
}

static int map(slab *s) {
    int64_t node_bytes;
    if (__builtin_mul_overflow(s->bytes, s->group->node_size, &node_bytes))
        return GRT_FAIL(ARMCIX_ERR_MEMORY, "out of memory: %s a rank is beyond any address space",
                        grt_describe_size((double)s->bytes).text);
    GRT_TRY(shared_memory_map(s->group, node_bytes, &s->memory));
    s->own = s->memory + s->group->node_rank[s->group->rank] * s->bytes;
    return pages_track(s);
}

int slab_create(grt_group *group, int status, int64_t reserved, int64_t own, slab **made) {
    GRT_TRY(grt_agree_max(group, status, &next_id, 1));
    int64_t needed = size_for(reserved);
    slab *s = grt_new(1, sizeof *s);
    *s = (slab){.id = next_id++,
                .bytes = grt_max(usual_size(group), needed),
                .window = MPI_WIN_NULL,
                .group = group,
                .gaps = grt_new(1, sizeof(extent)),
                .gap_count = 1,
                .gap_room = 1,
                .exclusive = deserves_own_slab(group, needed)};
    s->gaps[0] = (extent){SLAB_HEADER_BYTES, s->bytes};

    status = grt_agree(group, map(s));
    if (!status && group->nodes > 1)
        status = slab_network.expose(s, s->exclusive ? size_for(own) : s->bytes);
    if (status) {
        release(s);
        return status;
    }
    slab **end = &group->slabs;
    while (*end) end = &(*end)->next;
    *end = *made = s;
    return 0;
}

void slab_destroy(slab *s) {
    slab **link = &s->group->slabs;
    while (*link != s) link = &(*link)->next;
    *link = s->next;
    if (s->group->nodes > 1) slab_network.withdraw(s);
    release(s);
}

bool slab_is_empty(const slab *s) {
    return s->gap_count == 1 && s->gaps[0].start == SLAB_HEADER_BYTES && s->gaps[0].end == s->bytes;
}

int64_t slab_find_gap(const slab *s, int64_t reserved) {
    for (int i = 0; i < s->gap_count && !s->exclusive; i++)
        if (s->gaps[i].end - s->gaps[i].start >= reserved) return s->gaps[i].start;
    return -1;
}

/* The first gap that starts at or after `offset`. */
static int gap_from(const slab *s, int64_t offset) {
    int low = 0, high = s->gap_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (s->gaps[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void remove_gap(slab *s, int at) {
    s->gap_count--;
    memmove(s->gaps + at, s->gaps + at + 1, (s->gap_count - at) * sizeof(extent));
}

static void insert_gap(slab *s, int at, extent gap) {
    if (s->gap_count == s->gap_room) {
        s->gaps = grt_extend(s->gaps, s->gap_count, s->gap_count, sizeof(extent));
        s->gap_room *= 2;
    }
    memmove(s->gaps + at + 1, s->gaps + at, (s->gap_count++ - at) * sizeof(extent));
    s->gaps[at] = gap;
}

void slab_take(slab *s, extent block) {
    int at = gap_from(s, block.start);
    s->gaps[at].start = block.end;
    if (block.end == s->gaps[at].end) remove_gap(s, at);
    s->reach = grt_max(s->reach, block.end);
}

void slab_give_back(slab *s, extent block) {
    int at = gap_from(s, block.start);
    extent gap = block;
    if (at < s->gap_count && s->gaps[at].start == block.end) {
        gap.end = s->gaps[at].end;
        remove_gap(s, at);
    }
    if (at > 0 && s->gaps[at - 1].end == block.start) {
        gap.start = s->gaps[--at].start;
        s->gaps[at] = gap;
    } else {
        insert_gap(s, at, gap);
    }
    pages_cache(s, block, gap);
}
