/* Finish sums, in waves, what each rank has sent less what it has run. Ranks go on running handlers
 * during a wave, so a sum of 0 is only a hint. It is followed by a wave during which they run none:
 * that one sees the whole job at a single moment, and a sum of 0 ends it. */
#include "armci/async/calls.h"
#include "armci/core/transfer.h"

atomic_bool finish_under_way;
static bool counting;
static MPI_Request wave = MPI_REQUEST_NULL;
static int64_t sum;

bool finish_holds_handlers(void) { return counting; }

static void start_wave(int64_t balance) {
    sum = balance;
    /* Programs only send messages on this communicator, so its collectives are free for this. */
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT64_T, MPI_SUM, grt_job.messages, &wave);
}

static void start_hinting(void) {
    async_lock();
    counting = false;
    int64_t balance = calls_balance();
    async_unlock();
    start_wave(balance);
}

/* Does nothing while this rank still has work. */
static void try_counting(void) {
    grt_fence_all(); /* callbacks may be waiting for writes to arrive */
    if (async_progress()) return;
    async_lock();
    counting = !handlers_running;
    int64_t balance = calls_balance();
    async_unlock();
    if (!counting) return;
    grt_fence_all(); /* for what handlers on other threads have written since */
    start_wave(balance);
}

/* True at the end. */
static bool advance(void) {
    int arrived;
    MPI_Test(&wave, &arrived, MPI_STATUS_IGNORE);
    if (!arrived) return false;
    if (sum == 0 && counting) return true;
    if (sum == 0)
        try_counting();
    else
        start_hinting();
    return false;
}

static int finish(const char *call, double timeout) {
    patience p;
    GRT_TRY(check_running());
    GRT_TRY(grt_check_may_block("call ARMCIX_Finish"));
    ARMCIX_Hold_handlers(false);
    GRT_TRY(patience_begin(&p, call, "all ranks to finish their remote calls", timeout));
    if (!finish_under_way) {
        finish_under_way = true;
        async_progress();
        start_hinting();
    }
    while (!advance()) GRT_TRY(patience_turn(&p));
    async_lock();
    finish_under_way = counting = false;
    async_unlock();
    return 0;
}

int ARMCIX_Finish(double timeout) { return GRT_NAMED(finish(__func__, timeout)); }

void grt_finish_calls(void) {
    if ((calls_are_open() || finish_under_way) && finish("the library's stop", ARMCIX_FOREVER))
        grt_die("the library's stop");
}
