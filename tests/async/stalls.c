/* Time-outs, while the target of a write is stopped, agent and all. A call that waits for it hangs.
 */
#include <signal.h>
#include <unistd.h>

#include "tests/async/support.h"

static bool has_agent(void) { return test_thread_multiple && GA_Cluster_nnodes() > 1; }

static bool is_stopped(int pid) {
    char path[32], line[256];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "r");
    CHECK(file && fgets(line, sizeof line, file));
    fclose(file);
    return strrchr(line, ')')[2] == 'T';
}

/* The last rank stays in here until rank 0 has passed the result to resume. Pretend hosts share
 * their processes. */
static int stall(void) {
    int pid = getpid();
    GA_Brdcst(&pid, sizeof pid, last_rank());
    test_barrier();
    if (test_rank == last_rank()) raise(SIGSTOP);
    while (test_rank == 0 && !is_stopped(pid)) usleep(1000);
    return pid;
}

static void resume(int pid) { CHECK_EQ(kill(pid, SIGCONT), 0); }

static void write_to_last(const blocks *b) {
    static const int64_t value = 7;
    ARMCIX_Future dropped = ARMCIX_READY;
    OK(ARMCIX_Put(&value, b->at[last_rank()], 8, last_rank(), EVENTS(.done = &dropped)));
}

TEST(stalls_leave_a_finish_its_time_out) {
    if (!has_agent()) SKIP("needs the agent");
    blocks b = blocks_new(1);
    for (int rank = 0; rank < test_size; rank++) { /* rank 0 joins only the first wave */
        if (rank == test_rank) REFUSED(ARMCIX_Finish(0), ARMCIX_ERR_TIMEOUT, "");
        test_barrier();
    }
    int pid = stall();
    if (test_rank == 0) {
        write_to_last(&b);
        REFUSED(ARMCIX_Finish(0.02), ARMCIX_ERR_TIMEOUT, "");
        REFUSED(ARMCIX_Finish(0), ARMCIX_ERR_TIMEOUT, "");
        resume(pid);
    }
    OK(ARMCIX_Finish(LONG_ENOUGH));
    CHECK_EQ(*b.own, test_rank == last_rank() ? 7 : 0);
    blocks_free(&b);
}
