/* Counters and accumulates on a node: which wait for each other, and that none loses an update.
 *
 * To stop an operation while it holds its lock, its page is protected. The handler of the fault
 * then runs inside the operation. */
#include <armcix.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/armci/support.h"

enum { LINE = 64, STRIPE = 256 * KIB, OTHER_LINES = 300 };

static char *page;
static size_t page_bytes;
static void (*meanwhile)(void);

static void on_fault(int signal) {
    (void)signal;
    mprotect(page, page_bytes, PROT_READ | PROT_WRITE);
    meanwhile();
}

/* Runs `work` in the middle of `operation`, as that first touches `page`. */
static void interrupt(void operation(void), void work(void)) {
    struct sigaction handler = {.sa_handler = on_fault}, before;
    meanwhile = work;
    CHECK_EQ(sigaction(SIGSEGV, &handler, &before), 0);
    CHECK_EQ(mprotect(page, page_bytes, PROT_NONE), 0);
    alarm(60); /* ends the job if `work` waits for `operation` */
    operation();
    alarm(0);
    sigaction(SIGSEGV, &before, NULL);
}

static blocks with_a_page(void) {
    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    blocks b = blocks_new(2 * (long)page_bytes + OTHER_LINES * LINE + LINE);
    page = b.at[0] + -(uintptr_t)b.at[0] % page_bytes;
    return b;
}

static void count(void) { fetch_add((long *)page, 1, 0); }
static void accumulate(void) { add_to((long *)page, 1, 0); }

static void accumulate_widely(void) {
    long ones[OTHER_LINES * LINE / sizeof(long)] = {1};
    ARMCI_Acc(ARMCI_ACC_LNG, &(long){1}, ones, page, sizeof ones, 0);
}

static void update_in_a_list(void) {
    ARMCIX_Atomics(ARMCIX_ADD, ARMCIX_INT64, page, (int64_t[]){0, 1, 2, 3}, 4,
                   (int64_t[]){1, 0, 0, 0}, NULL, NULL, 0, NULL);
}

static void count_on_other_lines(void) {
    for (int line = 1; line <= OTHER_LINES; line++) {
        long *counter = (long *)(page + line * LINE), swapped = 7;
        fetch_add(counter, 1, 0);
        ARMCI_Rmw(ARMCI_SWAP_LONG, &swapped, counter, 0, 0);
        if (swapped == 1) fetch_add(counter, 1, 0);
    }
}

TEST(counters_on_other_cache_lines_do_not_wait) {
    if (armci_domain_count(ARMCI_DOMAIN_SMP) > 1) SKIP("needs one node");
    blocks b = with_a_page();
    if (test_rank == 0) {
        interrupt(count, count_on_other_lines);
        CHECK_EQ(*(long *)page, 1);
        for (int line = 1; line <= OTHER_LINES; line++) CHECK_EQ(*(long *)(page + line * LINE), 8);
    }
    blocks_free(&b);
}

typedef struct {
    atomic_int go, started, finished, overtook;
} signals;
static signals *shared;

/* Gives rank 1 ample turns. A late start can only hide a fault, and never fails the test. */
static void let_rank_1_try(void) {
    shared->go = 1;
    while (!shared->started) usleep(100);
    usleep(3000);
    shared->overtook = shared->finished;
}

TEST(updates_of_one_counter_wait_for_each_other) {
    if (armci_domain_count(ARMCI_DOMAIN_SMP) > 1 || test_size < 2) SKIP("needs a shared node");
    void (*const updates[])(void) = {count, accumulate, accumulate_widely, update_in_a_list};
    enum { KINDS = sizeof updates / sizeof *updates };
    blocks b = with_a_page(), flags = blocks_new(KINDS * KINDS * sizeof(signals));
    for (int pair = 0; pair < KINDS * KINDS; pair++) {
        test_context("update %d within update %d", pair % KINDS, pair / KINDS);
        shared = (signals *)flags.at[0] + pair;
        if (test_rank == 0) {
            fetch_add((long *)page + 100 * LINE / sizeof(long), 0, 0); /* many lines are counters */
            interrupt(updates[pair / KINDS], let_rank_1_try);
        } else if (test_rank == 1) {
            while (!shared->go) usleep(100);
            shared->started = 1;
            updates[pair % KINDS]();
            shared->finished = 1;
        }
        ARMCI_Barrier();
        CHECK(!shared->overtook);
        CHECK_EQ(*(long *)page, 2 * (pair + 1));
        ARMCI_Barrier();
    }
    blocks_free(&flags);
    blocks_free(&b);
}

TEST(counters_and_accumulates_lose_no_update) {
    enum { LONGS_IN_ALL = (STRIPE + 8 * KIB) / sizeof(long), WINDOW = 2048 };
    int rounds = armci_domain_count(ARMCI_DOMAIN_SMP) > 1 ? 200 : 20000;
    blocks b = blocks_new(LONGS_IN_ALL * sizeof(long));
    long *model = zeros(LONGS_IN_ALL * sizeof(long)), ones[WINDOW];
    for (int i = 0; i < WINDOW; i++) ones[i] = 1;
    for (int round = 0; round < rounds; round++) {
        /* All ranks work near one place, which moves through the block and its end of a stripe. */
        int64_t near = (int64_t)round * (LONGS_IN_ALL - 2 * WINDOW) / rounds;
        int at = (int)(near + test_random_int(&test_own_rng, 0, WINDOW - 1)), length = 1;
        if (test_random_int(&test_own_rng, 0, 3)) {
            fetch_add(LONGS(b, 0) + at, 1, 0);
        } else {
            length = 1 << test_random_int(&test_own_rng, 0, 11);
            ARMCI_Acc(ARMCI_ACC_LNG, &(long){1}, ones, LONGS(b, 0) + at, length * (int)sizeof(long),
                      0);
        }
        for (int i = 0; i < length; i++) model[at + i]++;
    }
    ARMCI_Barrier();
    armci_msg_lgop(model, LONGS_IN_ALL, "+");
    for (int i = 0; test_rank == 0 && i < LONGS_IN_ALL; i++) CHECK_EQ(LONGS(b, 0)[i], model[i]);
    free(model);
    blocks_free(&b);
}
