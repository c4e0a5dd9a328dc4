#include "ga/core/views.h"

#include <stdlib.h>

#include "armci/collectives/collective.h"

/* In the order of their arrays' ends, which is the same for all members of a group. */
static storage **lingering;
static int count, room;

storage *view_open(const array *a) {
    a->storage->views++;
    return a->storage;
}

void view_close(storage *s) {
    if (!--s->views && !s->segment) free(s);
}

void views_linger(storage *s) {
    for (int i = 0; i < count; i++)
        if (lingering[i] == s) { /* through an overlay */
            storage_release(s);
            return;
        }
    if (count == room) {
        lingering = grt_extend(lingering, count, count + 8, sizeof(storage *));
        room += count + 8;
    }
    lingering[count++] = s;
}

void views_reclaim(grt_group *group) {
    if (!count) return;
    int32_t *views = grt_new(count, sizeof *views);
    int ours = 0, kept = 0;
    for (int i = 0; i < count; i++)
        if (lingering[i]->segment->group == group) views[ours++] = lingering[i]->views;
    grt_reduce(group, GRT_MAX, GRT_INT32, views, ours);
    for (int i = 0, at = 0; i < count; i++)
        if (lingering[i]->segment->group == group && !views[at++])
            storage_release(lingering[i]);
        else
            lingering[kept++] = lingering[i];
    count = kept;
    free(views);
}

void views_stop(void) {
    for (grt_group *group = grt_newest_group(); group; group = group->older) views_reclaim(group);
    while (count) {
        storage *s = lingering[--count];
        grt_abandon(s->segment);
        s->segment = NULL;
        if (!s->views) free(s);
    }
    free(lingering);
    lingering = NULL;
    room = 0;
}
