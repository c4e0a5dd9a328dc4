/* What the library does when a rank has failed, in a job that has asked to survive that.
 *
 * MPI reports the failure to our error handler, which only sets a flag. The next wait then gives
 * up: it jumps back to the guard at its public call, which returns ARMCIX_ERR_RANK_FAILED. So no
 * code ever runs on the result of a wait that didn't end, and none has to check for that.
 *
 * Nothing is repaired afterwards. What the call had half done stays so, and every later wait gives
 * up too, until a recovery dismantles the whole library and starts it again (survivors.h). The
 * call's own temporary memory is lost. So a wait must hold no lock, and a stop must cope with an
 * object whose making or freeing was given up. */
#ifndef ARMCI_JOB_FAILURE_H
#define ARMCI_JOB_FAILURE_H

#include <mpi.h>
#include <setjmp.h>
#include <stdatomic.h>

#include "armci/base/status.h"
#include "armci/job/phases.h"

typedef struct {
    bool survivable;     /* the program has asked for that */
    atomic_bool noticed; /* by this rank, since the library last started */
    bool dismantling;    /* the library is stopping on this rank alone: collectives and waits end at
                          * once, as if there were no other rank */
} grt_failure_state;

GRT_API extern grt_failure_state grt_failure;

GRT_INLINE bool grt_failure_noticed(void) {
    return GRT_UNLIKELY(atomic_load_explicit(&grt_failure.noticed, memory_order_relaxed));
}

/* ---- guards ---- */

typedef struct grt_guard {
    jmp_buf exit;
    struct grt_guard *outer;
    int callbacks; /* that were running when it was opened */
    bool spoiled;  /* its work went on, but has failed */
} grt_guard;

GRT_API void grt_guard_open(grt_guard *guard);
GRT_API GRT_STATUS grt_guard_close(grt_guard *guard, int status);

/* Gives the status of `work`, or ARMCIX_ERR_RANK_FAILED if it gives up. A function that uses this
 * can't be inlined, and keeps its arguments in memory, so fast paths stay outside it. */
#define GRT_GUARDED(work)                                                                          \
    __extension__({                                                                                \
        grt_guard guard;                                                                           \
        const bool guarded = grt_failure.survivable;                                               \
        if (GRT_UNLIKELY(guarded)) grt_guard_open(&guard);                                         \
        int guarded_status;                                                                        \
        if (GRT_UNLIKELY(guarded) && setjmp(guard.exit))                                           \
            guarded_status = ARMCIX_ERR_RANK_FAILED;                                               \
        else                                                                                       \
            guarded_status = (work);                                                               \
        GRT_UNLIKELY(guarded) ? grt_guard_close(&guard, guarded_status) : guarded_status;          \
    })

/* GCC warns of every variable that inlined work changes, though none is read after the jump. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

/* Jumps to the guard of this thread's public call. A classic call has none, and ends the job. */
GRT_API GRT_COLD _Noreturn void grt_give_up(void);

/* Gives up if a failure has been noticed. It follows any call of MPI whose result is needed. */
GRT_INLINE void grt_heed_failure(void) {
    if (grt_failure_noticed() && !grt_failure.dismantling) grt_give_up();
}

/* Interrupts the library unless that has been done, sets the message, and gives
 * ARMCIX_ERR_RANK_FAILED. */
GRT_API GRT_COLD GRT_STATUS grt_report_failure(void);

GRT_API GRT_STATUS grt_poll_for_failure(void);

/* The same if a failure has been noticed, and otherwise 0. For calls that have no guard. Now and
 * then it asks MPI, so that a loop which polls an element on this node ends too. */
GRT_INLINE GRT_STATUS grt_check_no_failure(void) {
    return GRT_UNLIKELY(grt_failure.survivable) ? grt_poll_for_failure() : 0;
}

/* For a thread that spins on a lock in shared memory, and may hold others. True once it should go
 * on as if it had the lock, whose holder may be dead. Its public call then fails. */
GRT_COLD bool failure_breaks_lock(void);

/* ---- interrupting ---- */

/* Before any call gives up, the library is interrupted, once: all its communicators are revoked,
 * which ends the other ranks' waits, and MPI is made to let go of the program's buffers. A part
 * that keeps requests of MPI adds a function for that, at file scope. */
extern grt_sequence failure_sequence;
#define GRT_ON_INTERRUPT(function)                                                                 \
    GRT_STEP(failure_sequence, GRT_PHASE_TOPOLOGY, .stop = (function))

/* Interrupts the library, whether or not a rank has failed. */
void failure_interrupt(void);

/* After that, waits for requests to end, with an error or without. */
void failure_settle(MPI_Request requests[], int count);

/* Lets MPI progress without a communicator that may have been revoked. */
void failure_progress(void);

/* At every so many calls, asks MPI whether a rank has failed. */
void failure_look(unsigned calls_per_look);

/* ---- the library's communicators ---- */

/* Takes over one that a call of MPI has just made, or has failed to make with `error`.
 *
 * Open MPI 5.0.11 crashes if it learns of a failure while it is making a communicator with the dead
 * rank in it. So a job that survives failures makes as few as it can: the library works on the one
 * that it is started on, and makes only the program's. */
void failure_adopt_comm(int error, MPI_Comm *comm);

/* Frees one, if it isn't MPI_COMM_NULL. */
void failure_free_comm(MPI_Comm *comm);

/* Forgets all that has gone before, and watches for failures among the ranks of `world`. */
void failure_watch(MPI_Comm world);

/* Stops watching. */
void failure_unwatch(void);

/* For each rank of the world, sets 1 if it is known to have failed, and otherwise 0. Local. */
GRT_API void grt_find_failed(int failed[]);

#endif
