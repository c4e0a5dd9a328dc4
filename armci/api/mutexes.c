/* ARMCI's one set of mutexes. Ranks may host different numbers of them. Nobody keeps a table of
 * those: a rank asks a host when it first needs to know. */
#include <stdatomic.h>

#include "armci/api/face.h"
#include "armci/collectives/collective.h"
#include "armci/sync/mutex.h"
#include "armci/transport/transfer.h"

enum { CACHED_HOSTS = 256 };

typedef struct {
    _Alignas(int64_t) int proc;
    int count;
} host;

static grt_mutexes *mutexes;
static int fewest;          /* that any rank hosts */
static grt_segment *counts; /* an int for each rank; NULL if all host as many */
static _Atomic host cached[CACHED_HOSTS];

static GRT_STATUS check_created(void) {
    GRT_TRY(check_running());
    if (mutexes) return 0;
    return GRT_FAIL(ARMCIX_ERR_STATE, "there are no mutexes: call ARMCI_Create_mutexes first");
}

void mutexes_close(void) {
    if (mutexes) grt_mutexes_destroy(mutexes);
    grt_free(counts);
    mutexes = NULL;
    counts = NULL;
}

/* The barrier that ends the creation of the mutexes makes the counts visible. */
static GRT_STATUS publish_count(int count) {
    GRT_TRY(grt_allocate_known(grt_job.world, sizeof count, sizeof count, false, &counts));
    *(int *)grt_own_block(counts) = count;
    for (int i = 0; i < CACHED_HOSTS; i++) cached[i] = (host){-1, 0};
    return 0;
}

static GRT_STATUS create(int count) {
    GRT_TRY(check_running());
    GRT_TRY(grt_check_collective());
    if (mutexes)
        return GRT_FAIL(ARMCIX_ERR_STATE,
                        "mutexes exist already: call ARMCI_Destroy_mutexes first");
    int64_t most[] = {count, -(int64_t)count};
    GRT_TRY(grt_agree_max(grt_job.world, check_count(count, "the number of mutexes"), most, 2));
    fewest = (int)-most[1];
    if (fewest < most[0]) GRT_TRY(publish_count(count));
    int status = grt_mutexes_create(grt_job.world, count, &mutexes);
    if (status) mutexes_close();
    return status;
}

static GRT_STATUS destroy(void) {
    GRT_TRY(check_created());
    GRT_TRY(grt_check_collective());
    mutexes_close();
    return 0;
}

static int hosted_by(int proc) {
    if (!counts) return fewest;
    host known = cached[proc % CACHED_HOSTS];
    if (known.proc == proc) return known.count;
    grt_request request = {0};
    grt_start_contiguous(&(grt_action){GRT_GET, GRT_BLOCKING, GRT_OPAQUE, NULL},
                         (grt_place){counts, proc, 0}, &known.count, sizeof known.count, &request);
    grt_wait(request);
    cached[proc % CACHED_HOSTS] = (host){proc, known.count};
    return known.count;
}

static GRT_STATUS use(int operation(grt_mutexes *, int, int), int mutex, int proc) {
    GRT_TRY(check_created());
    GRT_TRY(check_proc(proc, "proc"));
    if (mutex < 0 || (mutex >= fewest && mutex >= hosted_by(proc)))
        return GRT_FAIL(ARMCIX_ERR_INDEX, "there is no mutex %d on rank %d, which has %d", mutex,
                        proc, hosted_by(proc));
    return operation(mutexes, proc, mutex);
}

int ARMCI_Create_mutexes(int count) { return WAITING_OR_NO_MEMORY(create(count)); }
int ARMCI_Destroy_mutexes(void) { return WAITING(destroy()); }
void ARMCI_Lock(int mutex, int proc) { WAITING(use(grt_lock, mutex, proc)); }
void ARMCI_Unlock(int mutex, int proc) { WAITING(use(grt_unlock, mutex, proc)); }
