/* Groups, and their memory. */
#include "tests/armci/support.h"

/* A random list of ranks, the same everywhere. Returns their number. */
static int random_ranks(int *ranks, int within) {
    for (int i = 0; i < within; i++) {
        int j = (int)test_random_int(&test_shared_rng, 0, i);
        ranks[i] = ranks[j];
        ranks[j] = i;
    }
    return (int)test_random_int(&test_shared_rng, 1, within);
}

static int position_of(int rank, const int *ranks, int count) {
    while (count-- && ranks[count] != rank) continue;
    return count;
}

/* Every member adds to every other's block, by world rank. */
static void use_group(const ARMCI_Group *group, long bytes) {
    long *addresses[MOST_RANKS];
    CHECK_EQ(ARMCI_Malloc_group((void **)addresses, bytes, group), 0);
    long last = bytes / (long)sizeof(long) - 1;
    for (int member = 0; member < group->size; member++)
        add_to(addresses[member] + last, member + 1, ARMCI_Absolute_id(group, member));
    armci_msg_group_barrier(group);
    CHECK_EQ(addresses[group->rank][last], (group->rank + 1) * group->size);
    CHECK_EQ(ARMCI_Free_group(addresses[group->rank], group), 0);
}

static void check_group(const ARMCI_Group *group, const int *world_ranks, int count) {
    int own = position_of(test_rank, world_ranks, count), rank, size;
    CHECK_EQ(ARMCI_Group_rank(group, &rank), own < 0);
    ARMCI_Group_size(group, &size);
    CHECK_EQ(rank, own);
    CHECK_EQ(size, own < 0 ? 0 : count);
    CHECK_EQ(group->comm == MPI_COMM_NULL, own < 0);
    if (own < 0) return;

    int gathered[MOST_RANKS], neighbours = 0;
    MPI_Allgather(&test_rank, 1, MPI_INT, gathered, 1, MPI_INT, group->comm);
    for (int i = 0; i < count; i++) {
        CHECK_EQ(gathered[i], world_ranks[i]);
        CHECK_EQ(ARMCI_Absolute_id(group, i), world_ranks[i]);
        neighbours += ARMCI_Same_node(world_ranks[i]);
    }
    CHECK_EQ(ARMCI_Uses_shm_grp(group), neighbours > 1);
    use_group(group, KIB);
}

TEST(groups_and_their_children_are_numbered_as_listed) {
    for (int round = 0; round < 6; round++) {
        int ranks[MOST_RANKS] = {0}, within[MOST_RANKS] = {0};
        int count = random_ranks(ranks, test_size), children = random_ranks(within, count);
        if (round % 2 && position_of(test_rank, ranks, count) < 0) continue; /* members alone */

        ARMCI_Group group, child, usual;
        ARMCI_Group_create(count, ranks, &group);
        ARMCI_Group copy = group;
        check_group(&copy, ranks, count);
        if (round % 3) {
            ARMCI_Group_create_child(children, within, &child, &group);
        } else {
            ARMCI_Group_set_default(&group);
            ARMCI_Group_get_default(&usual);
            CHECK(usual.comm == group.comm);
            ARMCI_Group_create(children, within, &child);
        }
        for (int i = 0; i < children; i++) within[i] = ranks[within[i]];
        ARMCI_Group_free(&copy);
        check_group(&child, within, children);
        ARMCI_Group_free(&child);
        ARMCI_Group_get_default(&usual);
        CHECK_EQ(usual.size, test_size);
    }
}

/* Even and odd ranks each span the hosts, and make new slabs at the same moment. */
TEST(sibling_groups_allocate_at_once) {
    int ranks[MOST_RANKS], count = 0;
    for (int rank = test_rank % 2; rank < test_size; rank += 2) ranks[count++] = rank;
    for (int round = 0; round < 3; round++) {
        ARMCI_Group group;
        ARMCI_Group_create(count, ranks, &group);
        for (long bytes = KIB; bytes <= 16 * MIB; bytes *= 128) {
            ARMCI_Barrier();
            use_group(&group, bytes);
        }
        ARMCI_Group_free(&group);
    }
}

TEST(memory_outlives_its_group) {
    int ranks[MOST_RANKS];
    long *addresses[MOST_RANKS];
    for (int rank = 0; rank < test_size; rank++) ranks[rank] = rank;
    ARMCI_Group group;
    ARMCI_Group_create(test_size, ranks, &group);
    ARMCI_Malloc_group((void **)addresses, sizeof(long), &group);
    ARMCI_Group_free(&group);
    add_to(addresses[0], 1, 0);
    ARMCI_Barrier();
    CHECK_EQ(ARMCI_GetValueLong(addresses[0], 0), test_size);
}

/* Returns false, on all ranks, once the library says that the supply has ended. */
static bool try_to_create(const int *ranks, ARMCI_Group *group) {
    if (setjmp(*test_fatal_begin())) {
        test_fatal_end(__FILE__, __LINE__, "ARMCI_Group_create: MPI has no communicator left");
        return false;
    }
    ARMCI_Group_create(test_size, ranks, group);
    test_capture_end();
    return true;
}

TEST_ON_REQUEST(groups_until_the_supply_ends) {
    enum { MOST = 2500 }; /* more than MPICH has; Open MPI's supply is beyond a test */
    static ARMCI_Group groups[MOST];
    int ranks[MOST_RANKS], count = 0;
    for (int rank = 0; rank < test_size; rank++) ranks[rank] = last_rank() - rank;
    while (count < MOST && try_to_create(ranks, &groups[count])) count++;
    CHECK(count > 900);
    while (count > 1) ARMCI_Group_free(&groups[--count]);
    check_group(&groups[0], ranks, test_size);
    ARMCI_Group_free(&groups[0]);
}
