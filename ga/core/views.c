#include "ga/core/views.h"

#include <stdlib.h>

#include "armci/collectives/collective.h"

/* In the order of their arrays' ends, which is the same for all members of a group. */
static storage **deferred;
static int count, room;

storage *view_open(const array *a) {
    a->storage->views++;
    return a->storage;
}

void view_close(storage *s) {
    if (!--s->views && !s->segment) free(s);
}

void views_defer_release(storage *s) {
    for (int i = 0; i < count; i++)
        if (deferred[i] == s) { /* through an overlay */
            storage_release(s);
            return;
        }
    GRT_GROW(deferred, count, room);
    deferred[count++] = s;
}

void views_reclaim(grt_group *group) {
    if (!count) return;
    int32_t *views = grt_new(count, sizeof *views);
    int ours = 0, kept = 0;
    for (int i = 0; i < count; i++)
        if (deferred[i]->segment->group == group) views[ours++] = deferred[i]->views;
    if (grt_reduce(group, GRT_MAX, GRT_INT32, views, ours)) grt_die("releasing memory");
    for (int i = 0, at = 0; i < count; i++)
        if (deferred[i]->segment->group == group && !views[at++])
            storage_release(deferred[i]);
        else
            deferred[kept++] = deferred[i];
    count = kept;
    free(views);
}

void views_stop(void) {
    for (grt_group *group = grt_newest_group(); group; group = group->older) views_reclaim(group);
    while (count) {
        storage *s = deferred[--count];
        grt_abandon(s->segment);
        s->segment = NULL;
        if (!s->views) free(s);
    }
    free(deferred);
    deferred = NULL;
    room = 0;
}
