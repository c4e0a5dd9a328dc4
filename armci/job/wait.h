/* The one way to wait: spin briefly, then let MPI progress and yield the core.
 *
 *     grt_waiter waiter = grt_waiter_for("a mutex", owner);
 *     while (!ready()) grt_pause(&waiter);
 *
 * After another rank has failed, a pause doesn't return: see failure.h.
 */
#ifndef ARMCI_JOB_WAIT_H
#define ARMCI_JOB_WAIT_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

#include "armci/base/compiler.h"
#include "armci/job/failure.h"

enum { GRT_ANY_RANK = -1 };

typedef struct {
    const char *what;
    int whom; /* a world rank, or GRT_ANY_RANK */
    unsigned pauses;
    double since, next_report; /* for the watchdog */
    MPI_Request *requests;     /* that have to end before the wait can be given up */
    int request_count;
} grt_waiter;

GRT_INLINE grt_waiter grt_waiter_for(const char *what, int whom) {
    return (grt_waiter){.what = what, .whom = whom};
}

/* One turn of a wait loop. Serves other ranks' transfers, and sends this rank's open batches. */
GRT_API void grt_pause(grt_waiter *waiter);

/* Gives the wait up if a rank has failed. A request may have ended only for that reason. */
void wait_heed_failure(const grt_waiter *waiter);

/* The service of a pause, without waiting or yielding. */
GRT_API void grt_progress(void);

/* MPI_Wait, in our own loop. `status` may be MPI_STATUS_IGNORE. */
GRT_API void grt_wait_mpi(MPI_Request *request, MPI_Status *status, const char *what, int whom);

/* Names the public call that this thread is in, for the watchdog; NULL for none. Gives the
 * name before. */
GRT_API const char *grt_name_call(const char *call);

/* Runs the work of an entry point under its name, and gives its status. */
#define GRT_NAMED(work) GRT_NAMED_AS(__func__, GRT_GUARDED(work))

/* The same without a guard. */
#define GRT_NAMED_AS(call, work) (grt_name_call(call), grt_unname_call(work))

GRT_INLINE GRT_STATUS grt_unname_call(int status) {
    grt_name_call(NULL);
    return status;
}

/* What serves other ranks' transfers in each pause, or NULL if MPI does that itself. True if it
 * found work. */
extern bool (*wait_serve)(void);

/* What runs the handlers of remote calls, and callbacks; NULL until there are any. True if one ran.
 */
extern bool (*_Atomic wait_run_handlers)(void);

/* Runs handlers now, and in this thread's pauses until they are shut out again. For barriers, in
 * which the thread holds no lock, and a handler finds nothing half done. */
GRT_API void grt_admit_handlers(bool admitted);

/* This thread is in a handler or a callback. */
extern _Thread_local bool wait_in_handler;

/* It is in the callback of a collective call, which may take a lock or wait for a transfer. */
extern _Thread_local bool wait_in_callback __attribute__((tls_model("initial-exec")));

/* Fails in a handler, since other ranks may be waiting for it to return, and in a forked child. */
GRT_API GRT_STATUS grt_check_may_block(const char *what);

/* Seconds on a clock that never goes back. */
GRT_API double grt_now(void);

#endif
