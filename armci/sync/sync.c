#include "armci/sync/sync.h"

#include "armci/collectives/collective.h"
#include "armci/job/wait.h"
#include "armci/transport/transfer.h"

void grt_sync(grt_group *group) {
    grt_deliver(GRT_ANY_RANK);
    grt_admit_handlers(true);
    grt_barrier(group);
    grt_admit_handlers(false);
}
