#include "armci/transport/rma/window.h"

#include "armci/collectives/collective.h"
#include "armci/platform/linking.h"

static GRT_STATUS create(grt_group *group, void *base, int64_t bytes, MPI_Win *window) {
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
    /* Ranks load and store in the memory that the window covers, with no call to MPI. */
    int *model;
    MPI_Win_get_attr(*window, MPI_WIN_MODEL, &model, &known);
    if (known && *model != MPI_WIN_UNIFIED)
        return GRT_FAIL(ARMCIX_ERR_MPI, "MPI's windows keep a separate copy of their memory "
                                        "(MPI_WIN_SEPARATE), which loads and stores would miss");
    return 0;
}

GRT_STATUS window_open(grt_group *group, void *base, int64_t bytes, MPI_Win *window) {
    enum { COMMUNICATORS_PER_WINDOW = 3 }; /* its own, its node's and its leaders' */
    *window = MPI_WIN_NULL;
    GRT_TRY(grt_group_check_comms_left(group, COMMUNICATORS_PER_WINDOW));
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
