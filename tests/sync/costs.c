/* Counts the messages of mutexes and notifications through MPI's profiling interface. Every rank is
 * a node of its own, with the agent. */
#include <stdatomic.h>
#include <unistd.h>

#include "tests/armci/support.h"

enum { ROUNDS = 10 };

static atomic_int sends;

int MPI_Send(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    sends++;
    return PMPI_Send(data, count, type, to, tag, comm);
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
    sends++;
    return PMPI_Isend(data, count, type, to, tag, comm, request);
}

static void start_counting(void) {
    ARMCI_Barrier();
    test_barrier();
    sends = 0;
    test_barrier();
}

static int sends_of_all(void) {
    test_barrier();
    int total = sends;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    test_context("%d messages", total);
    return total;
}

TEST(a_free_mutex_costs_a_round_trip_and_one_message) {
    CHECK_EQ(ARMCI_Create_mutexes(1), 0);
    start_counting();
    for (int round = 0; test_rank == 1 && round < ROUNDS; round++) {
        ARMCI_Lock(0, 0);
        ARMCI_Unlock(0, 0);
    }
    CHECK_EQ(sends_of_all(), 3 * ROUNDS);
    CHECK_EQ(ARMCI_Destroy_mutexes(), 0);
}

/* Each waiter joins and links in two round trips, and then gets a grant, which it confirms. The
 * last holder tells the host. However long the wait is, nobody polls. */
TEST(a_waiter_sends_nothing_while_it_waits) {
    CHECK_EQ(ARMCI_Create_mutexes(1), 0);
    if (test_rank == 0) ARMCI_Lock(0, 0);
    start_counting();
    if (test_rank == 0)
        usleep(100000);
    else
        ARMCI_Lock(0, 0);
    ARMCI_Unlock(0, 0);
    /* A waiter that comes late finds a holder that has already told the host. */
    CHECK(sends_of_all() <= (2 + 2 + 2 + 1) * (test_size - 1));
    CHECK_EQ(ARMCI_Destroy_mutexes(), 0);
}

TEST(a_notification_is_one_message) {
    armci_notify(rank_after(1));
    armci_notify_wait(rank_before(1), NULL);
    start_counting();
    armci_notify(rank_after(1));
    armci_notify_wait(rank_before(1), NULL);
    CHECK_EQ(sends_of_all(), test_size);
}
