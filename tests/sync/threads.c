/* More threads than a rank has queue entries wait for one mutex. */
#include <pthread.h>
#include <unistd.h>

#include "tests/armci/support.h"

enum { THREADS = 36, ROUNDS = 2 };

static blocks shared;
static pthread_barrier_t together;

static void *count_up(void *unused) {
    pthread_barrier_wait(&together);
    for (int round = 0; round < ROUNDS; round++) {
        ARMCI_Lock(0, last_rank());
        ARMCI_PutValueLong(ARMCI_GetValueLong(shared.at[0], 0) + 1, shared.at[0], 0);
        ARMCI_Unlock(0, last_rank());
    }
    return unused;
}

TEST(many_threads_queue_for_one_mutex) {
    if (!test_thread_multiple) SKIP("needs MPI_THREAD_MULTIPLE");
    pthread_t threads[THREADS];
    int count = test_rank == 0 ? THREADS : 2;
    shared = blocks_new(sizeof(long));
    CHECK_EQ(ARMCI_Create_mutexes(1), 0);
    pthread_barrier_init(&together, NULL, count + 1);
    ARMCI_Lock(0, last_rank());
    for (int i = 0; i < count; i++) CHECK_EQ(pthread_create(&threads[i], NULL, count_up, NULL), 0);
    pthread_barrier_wait(&together);
    usleep(10000); /* lets the queue grow */
    ARMCI_Unlock(0, last_rank());
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&together);
    ARMCI_Barrier();
    CHECK_EQ(ARMCI_GetValueLong(shared.at[0], 0), ROUNDS * (THREADS + 2 * last_rank()));
    CHECK_EQ(ARMCI_Destroy_mutexes(), 0);
    blocks_free(&shared);
}
