/* armci_notify. A notice is an empty message behind a fence, so that no rank has to keep a remote
 * counter for every other. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "armci/api/face.h"
#include "armci/collectives/collective.h"
#include "armci/transport/transfer.h"

enum { NOTICE_TAG = 32000 };

typedef struct {
    _Atomic int64_t sent, arrived, awaited;
} tally;

static tally *tallies; /* by rank; made for the first notice */
static pthread_mutex_t tallies_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int64_t sent_less_received;

static tally *tally_of(int proc) {
    pthread_mutex_lock(&tallies_lock);
    if (!tallies) tallies = grt_new(grt_job.size, sizeof *tallies);
    pthread_mutex_unlock(&tallies_lock);
    return &tallies[proc];
}

static void receive_notices(int source) {
    for (;;) {
        int found;
        MPI_Message message;
        MPI_Status status;
        MPI_Improbe(source, NOTICE_TAG, grt_job.world->comm, &found, &message, &status);
        if (!found) return;
        MPI_Mrecv(NULL, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        tally_of(status.MPI_SOURCE)->arrived++;
        sent_less_received--;
    }
}

static int notify(int proc, int *sent) {
    GRT_TRY(check_proc(proc, "proc"));
    grt_fence(proc);
    tally *with = tally_of(proc);
    *sent = (int)++with->sent;
    if (proc == grt_job.rank) {
        with->arrived++;
        return 0;
    }
    sent_less_received++;
    MPI_Request request;
    MPI_Isend(NULL, 0, MPI_BYTE, proc, NOTICE_TAG, grt_job.world->comm, &request);
    grt_wait_mpi(&request, MPI_STATUS_IGNORE, "room for a notification", proc);
    return 0;
}

static int await_notice(int proc, int *number, int *arrived) {
    GRT_TRY(check_proc(proc, "proc"));
    GRT_TRY(grt_check_may_block("wait"));
    tally *with = tally_of(proc);
    int64_t next = ++with->awaited;
    grt_waiter waiter = grt_waiter_for("a notification", proc);
    while (receive_notices(proc), with->arrived < next) grt_pause(&waiter);
    if (number) *number = (int)next;
    *arrived = (int)with->arrived;
    return 0;
}

int armci_notify(int proc) {
    int sent;
    WAITING(notify(proc, &sent));
    return sent;
}

int armci_notify_wait(int proc, int *waited) {
    int arrived;
    WAITING(await_notice(proc, waited, &arrived));
    return arrived;
}

/* A notice that nobody waited for must not turn up after the library is started again. */
void notices_close(void) {
    int64_t under_way;
    do {
        receive_notices(MPI_ANY_SOURCE);
        under_way = sent_less_received;
        grt_reduce(grt_job.world, GRT_SUM, GRT_INT64, &under_way, 1);
    } while (under_way);
    sent_less_received = 0;
    free(tallies);
    tallies = NULL;
}
