/* A forked child may use its node's memory. It never reaches MPI, or upsets its parent's job. */
#include <armci.h>
#include <gax.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/runtime/support.h"

static int g, next;

static int value_of(int rank) {
    double value = -1;
    NGA_Get(g, &rank, &rank, &value, NULL);
    return (int)value;
}

static void start(void) {
    GA_Initialize();
    g = even_vector(1, "ranks");
    next = (test_rank + 1) % test_size;
    NGA_Put(g, &test_rank, &test_rank, &(double){test_rank + 10}, NULL);
    CHECK(GA_Create_mutexes(1));
}

static void check_job_and_stop(void) {
    GA_Sync();
    CHECK_EQ(value_of(next), next + 10);
    GA_Lock(0);
    GA_Unlock(0);
    GA_Terminate();
}

/* Gives the child's exit status, and captures its errors. */
static int run_child(int (*work)(void)) {
    int status;
    fflush(NULL);
    test_capture_begin(stderr);
    pid_t child = fork();
    if (!child) {
        alarm(20);
        int result = work();
#ifdef __SANITIZE_ADDRESS__
        _exit(result); /* the search for leaks would miss the parent's other threads */
#endif
        exit(result);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    test_capture_end();
    CHECK_MSG(WIFEXITED(status), "the child ended by signal %d", WTERMSIG(status));
    return WEXITSTATUS(status);
}

static void expect_refusal(const char *what, int (*work)(void)) {
    test_context("%s", what);
    CHECK(run_child(work) != 0);
    CHECK_CONTAINS(test_captured(), "fork");
}

static int stop_and_leave(void) {
    GA_Terminate();
    ARMCI_Finalize();
    return 0;
}

static int give_up(void) { return GA_Error("the child gave up", 7), 0; }
static int read_next(void) { return value_of(next); }
static int synchronize(void) { return GA_Sync(), 0; }
static int reduce(void) { return GA_Dgop(&(double){1}, 1, "+"), 0; }
static int create(void) { return even_vector(1, "the child's") == 0; }
static int destroy(void) { return GA_Destroy(g), 0; }
static int lock(void) { return GA_Lock(0), 0; }
static int restart(void) { return GA_Initialize(), 0; }

TEST(a_child_ends_alone) {
    start();
    ARMCI_Init();
    CHECK_EQ(run_child(stop_and_leave), 0);
    CHECK_EQ(run_child(give_up), 7);
    CHECK_CONTAINS(test_captured(), "the child gave up");
    ARMCI_Finalize();
    check_job_and_stop();
}

TEST(a_child_reads_its_node_and_no_other) {
    start();
    if (GA_Cluster_nnodes() == 1)
        CHECK_EQ(run_child(read_next), next + 10);
    else
        expect_refusal("a get", read_next);
    check_job_and_stop();
}

TEST(a_child_takes_no_part_in_collectives_or_locks) {
    start();
    if (test_rank == 0) {
        expect_refusal("a sync", synchronize);
        expect_refusal("a reduction", reduce);
        expect_refusal("a creation", create);
        expect_refusal("a destruction", destroy);
        expect_refusal("a lock", lock);
    }
    check_job_and_stop();
    expect_refusal("a start", restart);
}
