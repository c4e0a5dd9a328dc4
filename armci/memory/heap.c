#include "armci/memory/heap.h"

#include <stdlib.h>

#include "armci/collectives/collective.h"
#include "armci/memory/pages.h"

static const int64_t largest_block = INT64_MAX / 4;

static void drop_empty_slabs(grt_group *group) {
    for (slab *s = group->slabs, *next; s; s = next) {
        next = s->next;
        if (slab_is_empty(s)) slab_destroy(s);
    }
}

/* Memory under a window can only go back with its slab, so it is cached slab by slab. */
static bool is_cached_whole(const slab *s) { return s->window != MPI_WIN_NULL && slab_is_empty(s); }

/* The members must decide alike. The world has the bound to itself, which needs no word, and the
 * other groups share it. */
static int64_t room_for_whole_slabs(grt_group *group) {
    int64_t taken = 0;
    if (group == grt_job.world) return grt_job.settings.heap_cache;
    for (const grt_group *other = grt_newest_group(); other != grt_job.world; other = other->older)
        for (const slab *s = other->slabs; s && other != group; s = s->next)
            if (is_cached_whole(s)) taken += s->reach;
    grt_agree_max(group, 0, &taken, 1);
    return grt_job.settings.heap_cache - taken;
}

static void trim_whole_slabs(grt_group *group) {
    int64_t room = room_for_whole_slabs(group);
    for (slab *s = group->slabs, *next; s; s = next) {
        next = s->next;
        if (!is_cached_whole(s)) continue;
        if (s->exclusive || s->reach > room)
            slab_destroy(s);
        else
            room -= s->reach;
    }
}

static extent reserved_by(const grt_segment *segment) {
    return (extent){segment->start, segment->start + segment->reserved};
}

int grt_allocate_known(grt_group *group, int64_t bytes, int64_t largest, bool zeroed,
                       grt_segment **segment) {
    *segment = NULL;
    if (largest > largest_block)
        return GRT_FAIL(ARMCIX_ERR_MEMORY, "out of memory: %s a rank is beyond any address space",
                        grt_describe_size((double)largest).text);
    int64_t reserved = grt_round_up(grt_max(largest, 1), GRT_CACHE_LINE), start = -1;
    slab *s = group->slabs;
    while (s && (start = slab_find_gap(s, reserved)) < 0) s = s->next;
    if (!s) drop_empty_slabs(group); /* they are outgrown */

    int64_t missing = s ? pages_missing(s, (extent){start, start + bytes}) : bytes;
    int status = pages_check_supply(group, missing);
    if (!s) {
        GRT_TRY(slab_create(group, status, reserved, bytes, &s));
        start = s->gaps[0].start;
    }
    grt_segment *made = grt_new(1, sizeof *made);
    *made = (grt_segment){.base = s->memory + start,
                          .stride = s->bytes,
                          .node_rank = group->node_rank,
                          .start = start,
                          .bytes = bytes,
                          .reserved = reserved,
                          .direct = slab_network.direct,
                          .group = group,
                          .slab = s};
    group->segments++;
    slab_take(s, reserved_by(made));
    if (!status) status = pages_provide(s, (extent){start, start + bytes}, zeroed);
    status = grt_agree(group, status);
    if (status)
        grt_free(made);
    else
        *segment = made;
    return status;
}

int grt_allocate(grt_group *group, int64_t bytes, grt_segment **segment) {
    int64_t largest = bytes;
    int status = bytes < 0
                     ? GRT_FAIL(ARMCIX_ERR_ARGUMENT, "the size %lld is negative", (long long)bytes)
                     : 0;
    *segment = NULL;
    GRT_TRY(grt_agree_max(group, status, &largest, 1));
    return grt_allocate_known(group, bytes, largest, true, segment);
}

void grt_free(grt_segment *segment) {
    if (!segment) return;
    segment->group->segments--;
    slab_give_back(segment->slab, reserved_by(segment));
    pages_trim(segment->slab);
    if (is_cached_whole(segment->slab)) trim_whole_slabs(segment->group);
    free(segment);
}

void grt_abandon(grt_segment *segment) {
    segment->group->segments--;
    segment->slab->stays_mapped = true;
    free(segment);
}

void heap_close(grt_group *group) {
    while (group->slabs) slab_destroy(group->slabs);
}
