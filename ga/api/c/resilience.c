/* The entry points of gax-resilience.h. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ga/api/runtime.h"
#include "ga/resilience/recovery.h"
#include "ga/resilience/snapshot.h"

int GAX_Initialize_resilient(MPI_Comm comm, int spares) {
    return GRT_NAMED_AS(__func__, resilience_start(comm, spares));
}

static GRT_STATUS add_array(checkpoint_set *set, const char *const names[], int handle) {
    array *a;
    GRT_TRY(array_find(handle, &a));
    if (a->group_handle != GROUP_WORLD)
        return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT,
                          "a snapshot takes only arrays of the world, since no other group "
                          "outlives a failure");
    for (int i = 0; i < set->count; i++)
        if (set->arrays[i] == a) return ARRAY_FAIL(a, ARMCIX_ERR_ARGUMENT, "it is listed twice");
    set->arrays[set->count] = a;
    set->names[set->count] = names ? names[set->count] : a->name;
    return api_require(set->names[set->count++], "an array's name");
}

static GRT_STATUS fill_set(checkpoint_set *set, int count, const char *const names[],
                           const int handles[]) {
    GRT_TRY(checkpoint_check_sizes(set, count, handles));
    if (set->state_bytes) GRT_TRY(api_require(set->state, "the state"));
    for (int i = 0; i < count; i++) GRT_TRY(add_array(set, names, handles[i]));
    return 0;
}

int GAX_Snapshot(int count, const char *const names[], const int arrays[], const void *state,
                 int64_t state_bytes) {
    GRT_TRY(resilience_check());
    GRT_TRY(grt_check_no_failure());
    GRT_TRY(library_check_running());
    checkpoint_set set = {.group = grt_job.world,
                          .names = grt_new(grt_max(count, 1), sizeof(char *)),
                          .arrays = grt_new(grt_max(count, 1), sizeof(array *)),
                          .state = (void *)state,
                          .state_bytes = state_bytes};
    int status = OBSERVED(snapshot_keep(&set, false, fill_set(&set, count, names, arrays)));
    free(set.names);
    free(set.arrays);
    return status;
}

int GAX_Recover(const char *folder, void *state, int64_t state_bytes, GAX_Recovery *recovery) {
    GAX_Recovery unwanted, *found = recovery ? recovery : &unwanted;
    GRT_TRY(resilience_recover(folder, found));
    if (!state) return 0;
    if (state_bytes != found->state_bytes)
        return GRT_FAIL(ARMCIX_ERR_ARGUMENT,
                        "the arrays are back, but their state has %" PRId64 " bytes, and %" PRId64
                        " were asked for",
                        found->state_bytes, state_bytes);
    memcpy(state, found->state, state_bytes);
    return 0;
}

int GAX_Inquire_ranks(int states[]) {
    GRT_TRY(library_check_running());
    GRT_TRY(grt_check_not_forked("ask MPI about ranks"));
    GRT_TRY(api_require(states, "the place for the states"));
    grt_find_failed(states);
    return 0;
}
