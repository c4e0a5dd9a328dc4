/* Promise 6: one-sided calls from several threads at once. */
#include <pthread.h>
#include <stdatomic.h>

#include "tests/armci/model.h"

enum { THREADS = 3 };

static blocks shared;
static atomic_int working;

typedef struct {
    pthread_t thread;
    int number; /* among the threads of all ranks */
    void (*work)(int number);
} worker;

static void *run_worker(void *context) {
    worker *w = context;
    w->work(w->number);
    working--;
    return NULL;
}

/* `meanwhile` runs on the main thread, and may be collective. */
static void run_threads(void work(int number), void meanwhile(void)) {
    worker workers[THREADS];
    working = THREADS;
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.number = test_rank * THREADS + i, .work = work};
        CHECK_EQ(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]), 0);
    }
    if (meanwhile) meanwhile();
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
    ARMCI_Barrier();
}

enum { LANE = 96 * KIB, ROUNDS = 50 };

static void sweep_own_lane(int number) {
    test_rng rng = {test_seed * 1000 + number};
    int proc = rank_after(number), type = number % TYPE_COUNT;
    char *lane = shared.at[proc] + (long)number * LANE, *model = zeros(LANE),
         *fetched = zeros(LANE);
    for (int step = 0; step < ROUNDS; step++) {
        transfer t = random_transfer(&rng, test_random_int(&rng, PUT, ACC), type, LANE);
        char *local = zeros(t.local_bytes), *expected = zeros(t.local_bytes);
        fill_numbers(&rng, type, local, t.local_bytes);
        memcpy(expected, local, t.local_bytes);
        model_apply(&t, expected, model);
        armci_hdl_t handle;
        ARMCI_INIT_HANDLE(&handle);
        library_apply(&t, local, lane, proc, step % 2, &handle);
        step % 10 ? (void)ARMCI_Wait(&handle) : ARMCI_AllFence();
        CHECK(!memcmp(local, expected, t.local_bytes));
        free(local);
        free(expected);
        free(t.pieces);
    }
    ARMCI_Get(lane, fetched, LANE, proc);
    CHECK(!memcmp(fetched, model, LANE));
    free(model);
    free(fetched);
}

/* Changes what addresses are looked up in, below and above the block that is in use. */
static void allocate_and_free(void) {
    enum { COUNT = 12 };
    blocks others[COUNT];
    for (int busy = 1, round = 0; busy && round < 20; round++) {
        for (int i = 0; i < COUNT; i++) others[i] = blocks_new(64L << i);
        for (int i = 0; i < COUNT; i++) blocks_free(&others[i]);
        busy = working;
        armci_msg_igop(&busy, 1, "max");
    }
}

TEST(promise_6_threads_transfer_while_another_allocates) {
    if (!test_thread_multiple) SKIP("needs MPI_THREAD_MULTIPLE");
    blocks hole = blocks_new(8 * KIB);
    shared = blocks_new((long)LANE * THREADS * test_size);
    blocks_free(&hole);
    run_threads(sweep_own_lane, allocate_and_free);
    blocks_free(&shared);
}

static long private_counter;

static void count_up(int number) {
    (void)number;
    long *cells = LONGS(shared, 0), last = -1;
    for (int round = 0; round < ROUNDS; round++) {
        add_to(cells, 1, 0);
        add_to(&private_counter, 1, test_rank);
        long ticket = fetch_add(cells, 1, 0);
        CHECK(ticket > last);
        last = ticket;
        if (round % 5) continue;
        ARMCI_Lock(0, last_rank());
        ARMCI_PutValueLong(ARMCI_GetValueLong(cells + 1, 0) + 5, cells + 1, 0);
        ARMCI_Unlock(0, last_rank());
        armci_notify(rank_after(1));
        armci_notify_wait(rank_before(1), NULL);
    }
}

TEST(promise_6_threads_count_lock_and_notify) {
    if (!test_thread_multiple) SKIP("needs MPI_THREAD_MULTIPLE");
    shared = blocks_new(2 * sizeof(long));
    ARMCI_Create_mutexes(1);
    run_threads(count_up, NULL);
    CHECK_EQ(ARMCI_GetValueLong(LONGS(shared, 0), 0), 2 * ROUNDS * THREADS * test_size);
    CHECK_EQ(ARMCI_GetValueLong(LONGS(shared, 0) + 1, 0), ROUNDS * THREADS * test_size);
    CHECK_EQ(private_counter, ROUNDS * THREADS);
    ARMCI_Destroy_mutexes();
    blocks_free(&shared);
}
