/* Counts what each rank does in a collective call: records that it combines, and messages and bytes
 * that it sends, through MPI's profiling interface. None may grow as fast as the number of ranks.
 */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/collectives/support.h"

enum { HEADER_BYTES = 256, NODE_RADIX = 8, LONG_COUNT = 1 << 17 };

static _Atomic int64_t messages, bytes, confirmed;
static double data[LONG_COUNT];

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
    messages++;
    bytes += count;
    return PMPI_Isend(buffer, count, type, to, tag, comm, request);
}

int MPI_Issend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request *request) {
    messages++;
    confirmed++;
    bytes += count;
    return PMPI_Issend(buffer, count, type, to, tag, comm, request);
}

static void start_counting(void) {
    GA_Sync();
    messages = bytes = confirmed = 0;
}

static int levels(int count, int radix) {
    int found = 0;
    for (int covered = 1; covered < count; covered *= radix) found++;
    return found;
}

static int node_size(void) { return GA_Cluster_nprocs(GA_Cluster_nodeid()); }

/* Of the exchange between nodes, in which only each node's first rank takes part. */
static int rounds(void) {
    bool leads = GA_Cluster_procid(GA_Cluster_nodeid(), 0) == test_rank;
    return leads ? levels(GA_Cluster_nnodes(), 2) : 0;
}

static void check_sent(int64_t least_messages, int64_t most_messages, int64_t most_data_bytes) {
    test_context("%" PRId64 " messages, %" PRId64 " bytes", (int64_t)messages, (int64_t)bytes);
    CHECK(messages >= least_messages && messages <= most_messages);
    CHECK(bytes <= most_data_bytes + messages * HEADER_BYTES);
}

TEST(syncs_and_short_reductions_take_a_message_a_round) {
    start_counting();
    GA_Sync();
    check_sent(rounds() > 0, rounds(), 0);
    start_counting();
    GA_Dgop(data, 1, "+");
    check_sent(rounds() > 0, rounds(), 0);
    start_counting();
    GA_Brdcst(data, sizeof *data, 0);
    check_sent(0, rounds(), 0);
}

TEST(comparing_arrays_costs_no_message) {
    int g = new_vector("g");
    start_counting();
    GA_Zero(g);
    check_sent(rounds() > 0, 2L * rounds(), 0);
    GA_Destroy(g);
}

/* Where the nodes are no power of two, some leaders stand for two, and send the data once more. */
TEST(long_data_leaves_a_node_about_twice) {
    int nodes = GA_Cluster_nnodes();
    int64_t twice = rounds() ? 2 * sizeof data + sizeof data / 4 : 0;
    start_counting();
    GA_Dgop(data, LONG_COUNT, "+");
    check_sent(rounds() > 0, 20L * rounds(), nodes & (nodes - 1) ? twice * 3 / 2 : twice);
    start_counting();
    GA_Brdcst(data, sizeof data, 0);
    check_sent(0, 20L * rounds(), twice);
}

TEST(a_root_does_not_run_far_ahead) {
    if (GA_Cluster_nnodes() == 1) SKIP("needs two nodes");
    start_counting();
    for (int i = 0; i < 80; i++) GA_Brdcst(data, sizeof data / 4, 0);
    if (test_rank == 0) CHECK(confirmed > 0);
}

static void add_and_count(void *earlier, const void *later, void *calls) {
    *(int *)earlier += *(const int *)later;
    ++*(int *)calls;
}

TEST(a_node_combines_on_a_tree) {
    int sum = 1, calls = 0;
    CHECK_OK(GAX_Combine_all(GAX_WORLD, &sum, sizeof sum, add_and_count, &calls));
    CHECK_EQ(sum, test_size);
    CHECK(calls <= (NODE_RADIX - 1) * levels(node_size(), NODE_RADIX) + rounds());
    GA_Igop(&calls, 1, "+");
    if (GA_Cluster_nnodes() == 1 && test_size > NODE_RADIX) CHECK_EQ(calls, test_size - 1);
}

TEST(a_scan_gathers_nothing) {
    int g = new_vector("g"), sums = new_vector("sums"), flags = new_vector("flags");
    GA_Fill(flags, &(double){1});
    start_counting();
    GA_Scan_add(g, sums, flags, 0, 99, 0);
    int transfers = GA_Cluster_nnodes() > 1 ? 16 : 0; /* where the stretches aren't the blocks */
    check_sent(0, levels(test_size, 2) + 2 * rounds() + transfers, 1024);
    GA_Destroy(flags);
    GA_Destroy(sums);
    GA_Destroy(g);
}

/* The file that is mapped, shared, at an address; or 0. */
static long shared_file_at(const void *address) {
    FILE *maps = fopen("/proc/self/maps", "r");
    long found = 0;
    CHECK(maps);
    for (char line[4096], *rest; fgets(line, sizeof line, maps);) {
        uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
        char access[5], inode[24];
        bool holds = start <= (uintptr_t)address && (uintptr_t)address < end;
        if (holds && sscanf(rest, "%4s %*s %*s %23s", access, inode) == 2 && access[3] == 's')
            found = strtol(inode, NULL, 10);
    }
    fclose(maps);
    return found;
}

TEST(a_node_has_one_table_of_a_groups_members) {
    if (node_size() < 64) SKIP("small tables aren't worth a mapping");
    int copy = GA_Pgroup_duplicate(GAX_WORLD);
    for (int i = 0; i < 2; i++) {
        GAX_Group_info info;
        CHECK_OK(GAX_Inquire_group(i ? copy : GAX_WORLD, &info));
        long file = shared_file_at(info.world_ranks), first = file;
        GA_Brdcst(&first, sizeof first, 0);
        CHECK(file != 0 && file == first);
        for (int rank = 0; rank < test_size; rank++) CHECK_EQ(info.world_ranks[rank], rank);
    }
    GA_Pgroup_destroy(copy);
}
