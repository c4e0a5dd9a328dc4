#include "armci/sync/sync.h"

#include "armci/collectives/collective.h"
#include "armci/collectives/groups.h"
#include "armci/job/wait.h"
#include "armci/memory/heap.h"
#include "armci/transport/transfer.h"

void grt_sync(grt_group *group) {
    grt_deliver(GRT_ANY_RANK);
    grt_admit_handlers(true);
    grt_barrier(group);
    grt_admit_handlers(false);
}

static void dispose(grt_group *group) {
    heap_close(group);
    group_release(group);
}

void grt_group_destroy(grt_group *group) {
    grt_sync(group);
    dispose(group);
}

static void dispose_of_all(void) {
    while (grt_newest_group()) dispose(grt_newest_group());
}

static GRT_STATUS start_groups(void) {
    int status = groups_start();
    if (status) dispose_of_all();
    return status;
}

GRT_PHASE(GRT_PHASE_GROUPS, .start = start_groups, .stop = dispose_of_all)
