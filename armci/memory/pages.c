#include "armci/memory/pages.h"

#include <stdlib.h>
#include <string.h>

#include "armci/base/assert.h"
#include "armci/collectives/collective.h"
#include "armci/memory/heap.h"
#include "armci/platform/mapping.h"

enum { ABSENT, USED, CACHED };

enum {
    UNCHECKED_BYTES = 1 << 20, /* may be committed between two checks of the free memory */
    COMMIT_GRANULES = 1024     /* the most that one system call commits */
};

static int64_t cached_bytes;

/* The granules that a block touches. */
static extent touched_by(extent block) {
    if (block.start == block.end) return (extent){0, 0};
    return (extent){block.start / SLAB_GRANULE, grt_divide_up(block.end, SLAB_GRANULE)};
}

static void set_state(slab *s, extent granules, int state) {
    int64_t more = 0;
    for (int64_t g = granules.start; g < granules.end; g++) {
        more += (state == CACHED) - (s->granules[g] == CACHED);
        s->granules[g] = (unsigned char)state;
    }
    s->cached += more * SLAB_GRANULE;
    cached_bytes += more * SLAB_GRANULE;
    GRT_ASSERT(0 <= s->cached && s->cached <= cached_bytes);
}

int pages_track(slab *s) {
    s->granules = grt_new(s->own_bytes / SLAB_GRANULE, 1);
    return pages_provide(s, (extent){0, SLAB_HEADER_BYTES}, true);
}

void pages_forget(slab *s) {
    cached_bytes -= s->cached;
    free(s->granules);
}

int64_t pages_missing(const slab *s, extent block) {
    extent granules = touched_by(block);
    int64_t missing = 0;
    for (int64_t g = granules.start; g < granules.end; g++) missing += s->granules[g] == ABSENT;
    return missing * SLAB_GRANULE;
}

static int check_supply(int64_t needed, int64_t available) {
    if (needed <= available) return 0;
    return GRT_FAIL(ARMCIX_ERR_MEMORY,
                    "out of memory: the node of rank %d needs %s more, and has %s available; ask "
                    "for less, or use more nodes",
                    grt_job.rank, grt_describe_size((double)needed).text,
                    grt_describe_size((double)available).text);
}

int pages_check_supply(grt_group *group, int64_t missing) {
    static int64_t unchecked;
    int64_t available = INT64_MAX;
    missing = grt_min(missing, INT64_MAX / group->node_size - UNCHECKED_BYTES);
    /* Read the free memory before the sum below lets the others commit their blocks. */
    if ((unchecked += missing) >= UNCHECKED_BYTES) {
        available = grt_memory_available();
        unchecked = 0;
    }
    return check_supply(collective_node_sum(group, missing), available);
}

int pages_provide(slab *s, extent block, bool zeroed) {
    GRT_ASSERT(block.end <= s->own_bytes);
    extent granules = touched_by(block);
    for (extent run = {granules.start, granules.start}; run.start < granules.end;
         run.start = run.end) {
        bool absent = s->granules[run.start] == ABSENT;
        int64_t last = grt_min(granules.end, run.start + COMMIT_GRANULES);
        while (run.end < last && (s->granules[run.end] == ABSENT) == absent) run.end++;
        int64_t start = run.start * SLAB_GRANULE, end = run.end * SLAB_GRANULE;
        /* Check again: other groups and programs may have taken memory meanwhile. */
        if (absent && run.end - run.start == COMMIT_GRANULES)
            GRT_TRY(
                check_supply(pages_missing(s, (extent){start, block.end}), grt_memory_available()));
        if (absent) {
            GRT_TRY(mapping_commit(s->own + start, end - start));
        } else if (zeroed) {
            start = grt_max(start, block.start);
            memset(s->own + start, 0, grt_min(end, block.end) - start);
        }
        set_state(s, run, USED);
    }
    return 0;
}

void pages_cache(slab *s, extent block, extent gap) {
    if (s->plan.pinned || s->plan.exclusive) return; /* their pages go back with the slab */
    extent granules = touched_by(block);
    granules.start = grt_max(granules.start, grt_divide_up(gap.start, SLAB_GRANULE));
    granules.end = grt_min(granules.end, gap.end / SLAB_GRANULE);
    for (int64_t g = granules.start; g < granules.end; g++)
        if (s->granules[g] == USED) set_state(s, (extent){g, g + 1}, CACHED);
}

void pages_release(slab *s) { mapping_decommit(s->own, s->own_bytes); }

/* Frees the highest cached granules first, since allocation prefers the lowest. */
static void trim(slab *s) {
    int64_t g = touched_by((extent){0, s->high_water}).end;
    while (s->cached && cached_bytes > grt_job.settings.heap_cache) {
        int64_t excess = grt_divide_up(cached_bytes - grt_job.settings.heap_cache, SLAB_GRANULE);
        while (g > 0 && s->granules[g - 1] != CACHED) g--;
        int64_t end = g;
        while (g > 0 && end - g < excess && s->granules[g - 1] == CACHED) g--;
        mapping_decommit(s->own + g * SLAB_GRANULE, (end - g) * SLAB_GRANULE);
        set_state(s, (extent){g, end}, ABSENT);
    }
}

void pages_trim(slab *latest) {
    if (cached_bytes <= grt_job.settings.heap_cache) return;
    for (const grt_group *group = grt_newest_group(); group; group = group->older)
        for (slab *s = group->slabs; s; s = s->next)
            if (s != latest) trim(s);
    trim(latest);
}
