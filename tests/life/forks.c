/* A forked child may use its node's memory. It never reaches MPI, or upsets its parent's job. */
#include <armci.h>
#include <armcix.h>
#include <gax.h>
#include <link.h>
#include <message.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/runtime/support.h"

static int g, next;
static void **blocks;

static int protect_if_mpi(struct dl_phdr_info *object, size_t size, void *protection) {
    (void)size;
    for (int i = 0; strstr(object->dlpi_name, "/libmpi") && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + part->p_vaddr, into = start % getpagesize();
        if (part->p_type == PT_LOAD && part->p_flags & PF_X)
            mprotect((void *)(start - into), into + part->p_memsz, *(int *)protection); // NOLINT
    }
    return 0;
}

/* Any call of MPI then ends the process by a signal. */
static void forbid_mpi(void) { dl_iterate_phdr(protect_if_mpi, &(int){PROT_READ}); }

/* MPI's destructors run after all exit functions. */
static void allow_mpi(void) { dl_iterate_phdr(protect_if_mpi, &(int){PROT_READ | PROT_EXEC}); }
__attribute__((constructor)) static void allow_mpi_at_exit(void) { atexit(allow_mpi); }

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
        forbid_mpi();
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
static int unlock(void) { return GA_Unlock(0), 0; }
static int restart(void) { return GA_Initialize(), 0; }
static int make_group(void) { return GA_Pgroup_create(&test_rank, 1) < 0; }
static int broadcast(void) { return GA_Brdcst(&(int){1}, sizeof(int), 0), 0; }
static int allocate(void) { return ARMCI_Malloc(blocks, 8); }
static int send_message(void) { return armci_msg_snd(1, &next, sizeof next, next), 0; }

static int use_next_block(void) {
    int value = 0;
    ARMCI_Put(&(int){20}, blocks[next], sizeof value, next);
    ARMCI_Acc(ARMCI_ACC_INT, &(int){1}, &(int){3}, blocks[next], sizeof value, next);
    ARMCI_AllFence();
    ARMCI_Get(blocks[next], &value, sizeof value, next);
    return value;
}

static int fence(void) { return ARMCI_AllFence(), 0; }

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

TEST(the_same_holds_for_armci) {
    ARMCI_Init();
    next = (test_rank + 1) % test_size;
    blocks = calloc(test_size, sizeof *blocks);
    ARMCI_Malloc(blocks, 8);
    ARMCI_Put(&next, (int *)blocks[next] + 1, sizeof next, next); /* not yet fenced */
    CHECK_EQ(run_child(fence), 0);
    if (armci_domain_count(ARMCI_DOMAIN_SMP) == 1)
        CHECK_EQ(run_child(use_next_block), 23);
    else
        expect_refusal("a put", use_next_block);
    expect_refusal("an allocation", allocate);
    expect_refusal("a message", send_message);
    ARMCI_Barrier();
    CHECK_EQ(((int *)blocks[test_rank])[1], test_rank);
    ARMCI_Free(blocks[test_rank]);
    free(blocks);
    ARMCI_Finalize();
}

static int function, calls_served;
static ARMCIX_Notifications notifications;
static ARMCIX_Future barrier;

static void count_call(void *context, int caller, const void *arguments, int64_t bytes) {
    (void)context, (void)caller, (void)arguments, (void)bytes;
    calls_served++;
}

/* Gives the number of the first call that isn't refused with a status, or 0. */
static int try_asynchronous_calls(void) {
    ARMCIX_Future future = {0};
    int number;
    int statuses[] = {ARMCIX_Progress(),
                      ARMCIX_Call(function, NULL, 0, next, NULL, 0),
                      ARMCIX_Notified(notifications, 0, 1, 0),
                      ARMCIX_Test(barrier),
                      ARMCIX_Barrier(NULL, &future),
                      ARMCIX_Reduce(ARMCIX_ADD, ARMCIX_INT32, &next, 1, NULL, &future),
                      ARMCIX_Register("the child's", count_call, NULL, &number),
                      ARMCIX_Finish(0)};
    for (int i = 0; i < (int)(sizeof statuses / sizeof *statuses); i++)
        if (statuses[i] != ARMCIX_ERR_STATE) return 1 + i;
    return 0;
}

TEST(a_child_takes_none_of_its_parents_calls_or_notifications) {
    start();
    CHECK_EQ(ARMCIX_Register("count", count_call, NULL, &function), 0);
    CHECK_EQ(ARMCIX_Notifications_create(1, &notifications), 0);
    CHECK_EQ(ARMCIX_Notify(notifications, 0, 1, next), 0);
    GA_Sync();
    CHECK_EQ(ARMCIX_Call(function, NULL, 0, next, NULL, ARMCIX_FOREVER), 0);
    CHECK_EQ(ARMCIX_Barrier(NULL, &barrier), 0);
    CHECK_EQ(run_child(try_asynchronous_calls), 0);
    CHECK_EQ(ARMCIX_Wait(barrier, ARMCIX_FOREVER), 0);
    CHECK_EQ(ARMCIX_Notified(notifications, 0, 1, 0), 0);
    CHECK_EQ(ARMCIX_Finish(ARMCIX_FOREVER), 0);
    CHECK_EQ(calls_served, 1);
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
        GA_Lock(0);
        expect_refusal("an unlock", unlock);
        GA_Unlock(0);
        expect_refusal("a group", make_group);
        expect_refusal("a broadcast", broadcast);
    }
    check_job_and_stop();
    expect_refusal("a start", restart);
}
