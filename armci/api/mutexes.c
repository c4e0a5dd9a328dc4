/* ARMCI's one set of mutexes. */
#include <stdlib.h>

#include "armci/api/face.h"
#include "armci/collectives/collective.h"
#include "armci/sync/mutex.h"

static grt_mutexes *mutexes;
static int *hosted; /* by rank: how many */

static int check_created(void) {
    GRT_TRY(check_running());
    if (mutexes) return 0;
    return GRT_FAIL(ARMCIX_ERR_STATE, "there are no mutexes: call ARMCI_Create_mutexes first");
}

static int create(int count) {
    GRT_TRY(check_running());
    if (mutexes)
        return GRT_FAIL(ARMCIX_ERR_STATE,
                        "mutexes exist already: call ARMCI_Destroy_mutexes first");
    GRT_TRY(grt_agree(grt_job.world, check_count(count, "the number of mutexes")));
    grt_mutexes *created;
    GRT_TRY(grt_mutexes_create(grt_job.world, count, &created));
    mutexes = created;
    hosted = grt_new(grt_job.size, sizeof *hosted);
    grt_gather_all(grt_job.world, &count, sizeof count, hosted);
    return 0;
}

void mutexes_close(void) {
    if (mutexes) grt_mutexes_destroy(mutexes);
    free(hosted);
    mutexes = NULL;
    hosted = NULL;
}

static int destroy(void) {
    GRT_TRY(check_created());
    mutexes_close();
    return 0;
}

static int use(int operation(grt_mutexes *, int, int), int mutex, int proc) {
    GRT_TRY(check_created());
    GRT_TRY(check_proc(proc, "proc"));
    if (mutex < 0 || mutex >= hosted[proc])
        return GRT_FAIL(ARMCIX_ERR_INDEX, "there is no mutex %d on rank %d, which has %d", mutex,
                        proc, hosted[proc]);
    return operation(mutexes, proc, mutex);
}

int ARMCI_Create_mutexes(int count) { return WAITING_OR_NO_MEMORY(create(count)); }
int ARMCI_Destroy_mutexes(void) { return WAITING(destroy()); }
void ARMCI_Lock(int mutex, int proc) { WAITING(use(grt_lock, mutex, proc)); }
void ARMCI_Unlock(int mutex, int proc) { WAITING(use(grt_unlock, mutex, proc)); }
