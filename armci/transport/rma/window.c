#include "armci/transport/rma/window.h"

#include <stdatomic.h>
#include <time.h>

#include "armci/collectives/collective.h"
#include "armci/memory/slab.h"
#include "armci/platform/linking.h"

static int create(grt_group *group, void *base, int64_t bytes, MPI_Win *window) {
    MPI_Comm_set_errhandler(group->comm, MPI_ERRORS_RETURN);
    int error = linking_win_create(base, bytes, 1, MPI_INFO_NULL, group->comm, window);
    MPI_Comm_set_errhandler(group->comm, MPI_ERRORS_ARE_FATAL);
    if (error) {
        char cause[MPI_MAX_ERROR_STRING];
        int length, kind;
        MPI_Error_class(error, &kind);
        MPI_Error_string(kind, cause, &length);
        *window = MPI_WIN_NULL;
        return GRT_FAIL(ARMCIX_ERR_MEMORY, "MPI can't create a window between the nodes (%s)",
                        cause);
    }
    void *reported;
    int known;
    MPI_Win_get_attr(*window, MPI_WIN_BASE, &reported, &known);
    if (known && reported != base)
        return GRT_FAIL(ARMCIX_ERR_MPI, "MPI moved the base of a window from %p to %p", base,
                        reported);
    return 0;
}

int window_open(grt_group *group, void *base, int64_t bytes, MPI_Win *window) {
    int status = create(group, base, bytes, window);
    int64_t missing = *window == MPI_WIN_NULL;
    status = grt_agree_max(group, status, &missing, 1);
    if (!status) {
        MPI_Win_lock_all(MPI_MODE_NOCHECK, *window);
        return 0;
    }
    if (!missing) MPI_Win_free(window); /* collective, so impossible if any member has none */
    *window = MPI_WIN_NULL;
    return status;
}

void window_close(MPI_Win *window) {
    MPI_Win_unlock_all(*window);
    MPI_Win_free(window);
}

enum { IN_MPI, AWAY, BACK };

static int read_state(MPI_Win window, int rank) {
    int state;
    MPI_Get(&state, 1, MPI_INT, rank, 0, 1, MPI_INT, window);
    MPI_Win_flush_local(rank, window);
    return state;
}

/* The second node's leader stays away from MPI for a moment, and shows that in its window. */
static bool works_unaided(MPI_Win window, atomic_int *state) {
    grt_group *world = grt_job.world;
    int target = world->leaders[1], seen = IN_MPI;
    if (world->rank == 0) read_state(window, target); /* makes the connection */
    grt_barrier(world);
    if (world->rank == target) {
        *state = AWAY;
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        *state = BACK;
    }
    while (world->rank == 0 && seen == IN_MPI) seen = read_state(window, target);
    int64_t unaided = seen == AWAY;
    grt_agree_max(world, 0, &unaided, 1);
    return unaided;
}

int window_try(bool *unaided) {
    static char room[2 * SLAB_GRANULE];
    atomic_int *state = (void *)(room + SLAB_GRANULE - (uintptr_t)room % SLAB_GRANULE);
    MPI_Win window;
    *state = IN_MPI;
    GRT_TRY(window_open(grt_job.world, state, SLAB_GRANULE, &window));
    if (unaided) *unaided = works_unaided(window, state);
    window_close(&window);
    return 0;
}
