#include "ga/core/library.h"

#include "armci/async/calls.h"
#include "ga/core/groups.h"
#include "ga/core/observe.h"
#include "ga/core/read_cache.h"
#include "ga/core/views.h"

enum { MOST_HOOKS = 32 };

memory_account array_memory = {.limit = -1};
world_place last_world;

static bool running;
static void (*hooks[MOST_HOOKS])(void);
static int hook_count;

bool library_running(void) { return running; }

int library_check_running(void) {
    if (running) return 0;
    return GRT_FAIL(ARMCIX_ERR_STATE, "the library is not running; call GA_Initialize first");
}

void library_at_stop(void (*hook)(void)) {
    for (int i = 0; i < hook_count; i++)
        if (hooks[i] == hook) return;
    hooks[hook_count++] = hook;
}

int library_start(MPI_Comm comm) {
    if (running) return 0;
    GRT_TRY(grt_start(comm, library_stop));
    last_world = (world_place){grt_job.rank, grt_job.size};
    int status = observe_start();
    if (status) grt_stop(library_stop);
    running = !status;
    return status ? status : group_sync(grt_job.world, 0);
}

void library_stop(void) {
    if (!running) return;
    grt_finish_calls();
    group_sync(grt_job.world, 0);
    while (hook_count) hooks[--hook_count]();
    observe_stop();
    arrays_destroy_all();
    views_stop();
    groups_reset();
    element_types_reset();
    read_cache_free();
    array_memory = (memory_account){.limit = -1};
    running = false;
    grt_stop(library_stop);
}
