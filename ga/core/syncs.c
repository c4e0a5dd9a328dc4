#include "ga/core/syncs.h"

#include "armci/job/wait.h"
#include "ga/core/array.h"
#include "ga/core/library.h"
#include "ga/core/read_cache.h"

_Thread_local named_array_list named_arrays;

/* ---- collective calls ---- */

static bool skip_begin, skip_end;

void collective_mask_next(bool sync_at_begin, bool sync_at_end) {
    skip_begin = !sync_at_begin;
    skip_end = !sync_at_end;
}

/* No handler runs in the sync that closes a call. It could be for a rank that has returned, and
 * find this one without the call's results. */
static int sync_ranks(grt_group *group, int status, int64_t values[], int count, bool closing) {
    int64_t all[GRT_AGREE_VALUES];
    all[0] = array_next_serial;
    for (int i = 0; i < count; i++) all[1 + i] = values[i];
    collective_mask_next(true, true);
    grt_deliver(GRT_ANY_RANK);
    grt_admit_handlers(!closing);
    status = grt_agree_max(group, status, all, 1 + count);
    grt_admit_handlers(false);
    read_cache_expire();
    array_next_serial = all[0];
    for (int i = 0; i < count; i++) values[i] = all[1 + i];
    return status;
}

int group_sync_max(grt_group *group, int status, int64_t values[], int count) {
    return sync_ranks(group, status, values, count, false);
}

int group_sync(grt_group *group, int status) { return group_sync_max(group, status, NULL, 0); }

int collective_begin(collective *call, grt_group *group, int status) {
    bool syncs = !skip_begin;
    *call = (collective){group, !skip_end};
    collective_mask_next(true, true);
    if (syncs) return group_sync(group, status);
    grt_fence_all(); /* the call may read this rank's own earlier writes directly */
    return status;
}

int collective_end(collective *call, int status) {
    if (call->sync_at_end) return sync_ranks(call->group, status, NULL, 0, true);
    read_cache_expire();
    return status;
}

void collective_end_synced(collective *call) {
    (void)call;
    read_cache_expire();
}
