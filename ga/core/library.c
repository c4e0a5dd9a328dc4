#include "ga/core/library.h"

#include "armci/async/calls.h"
#include "armci/job/wait.h"
#include "armci/sync/sync.h"
#include "ga/core/groups.h"
#include "ga/core/pins.h"
#include "ga/core/read_cache.h"

memory_account array_memory = {.limit = -1};
world_place last_world;
grt_sequence library_sequence;
bool library_is_running;
int (*library_stop_resiliently)(void);

static void stop_arrays(void) {
    arrays_destroy_all();
    pins_stop();
    groups_reset();
    read_cache_free();
    array_memory = (memory_account){.limit = grt_failure.dismantling ? array_memory.limit : -1};
    if (!grt_failure.dismantling)
        element_types_reset(); /* a recovery keeps the program's choices */
}

LIBRARY_PHASE(LIBRARY_ARRAYS, .stop = stop_arrays)

static void leave_job(void) {
    library_is_running = false;
    grt_sync(grt_job.world);
    grt_leave(GRT_USER_GA);
}

GRT_STATUS library_start(MPI_Comm comm) {
    if (library_is_running) return 0;
    GRT_TRY(grt_join(GRT_USER_GA, comm, library_stop));
    last_world = (world_place){grt_job.rank, grt_job.size};
    library_is_running = true;
    int status = grt_sequence_start(&library_sequence);
    if (status) leave_job();
    return status ? status : group_sync(grt_job.world, 0);
}

void library_stop_together(void) {
    grt_heed_failure();
    if (!library_is_running) return;
    grt_name_call("GA_Terminate"); /* in every spelling, and when MPI_Finalize calls this */
    grt_finish_calls();
    grt_ignore(group_sync(grt_job.world, 0)); /* stopping goes on regardless */
    grt_sequence_stop(&library_sequence);
    leave_job();
    grt_name_call(NULL);
}

GRT_STATUS library_try_to_stop(void) {
    if (library_stop_resiliently) return library_stop_resiliently();
    GRT_TRY(grt_check_collective());
    library_stop_together();
    return 0;
}

void library_stop(void) {
    if (grt_forked) return; /* a child may run its parent's exit functions */
    if ((library_is_running || library_stop_resiliently) && library_try_to_stop())
        grt_die("GA_Terminate");
}

void library_dismantle(void) {
    grt_failure.dismantling = true;
    grt_sequence_stop(&library_sequence);
    library_is_running = false;
    grt_stop_job();
    grt_failure.dismantling = false;
}
