/* ARMCI beside Global Arrays, and arrays on hosts of any size and placement. */
#include <ga.h>
#include <gax.h>

#include "tests/armci/support.h"

TEST(either_library_may_start_and_stop_first) {
    for (int order = 0; order < 4; order++) {
        order & 1 ? GA_Initialize() : (void)ARMCI_Init();
        blocks b = blocks_new(sizeof(long));
        order & 1 ? (void)ARMCI_Init() : GA_Initialize();
        order & 2 ? GA_Terminate() : (void)ARMCI_Finalize();
        CHECK(ARMCI_Initialized());
        add_to(LONGS(b, 0), 1, 0);
        ARMCI_Barrier();
        CHECK_EQ(ARMCI_GetValueLong(b.at[0], 0), test_size);
        order & 2 ? (void)ARMCI_Finalize() : GA_Terminate();
        CHECK(!ARMCI_Initialized());
    }
}

TEST(a_program_that_started_only_ga_may_use_armci) {
    for (int run = 0; run < 2; run++) {
        GA_Initialize();
        CHECK_EQ(ARMCI_Finalize(), 0); /* has no ARMCI_Init to undo */
        blocks b = blocks_new(KIB);
        ARMCI_Create_mutexes(1);
        int g = NGA_Create(C_LONG, 1, &test_size, "counts", NULL), next = rank_after(1);
        NGA_Put(g, &next, &next, &(long){7}, NULL);
        ARMCI_AllFence();
        test_barrier();

        long *own;
        NGA_Access(g, &test_rank, &test_rank, &own, NULL);
        add_to(own, 1, test_rank);
        ARMCI_Put(own, b.at[next], sizeof *own, next);
        GA_Sync();
        CHECK_EQ(*(long *)b.own, 8);
        GA_Terminate();
    }
}

/* Long rows, since it is the vector code of some MPIs that saturates. */
TEST(accumulates_of_narrow_integers_wrap_around) {
    enum { EACH = 200 };
    static uint8_t bytes[MOST_RANKS * EACH];
    static uint16_t words[MOST_RANKS * EACH];
    static int places[MOST_RANKS * EACH];
    GA_Initialize();
    int length = test_size * EACH, lo = 0, hi = length - 1;
    int of_bytes = NGA_Create(GAX_UINT8, 1, &length, "bytes", NULL);
    int of_words = NGA_Create(GAX_UINT16, 1, &length, "words", NULL);
    for (int i = 0; i < length; i++)
        places[i] = i, bytes[i] = (uint8_t)i, words[i] = (uint16_t)(331 * i);
    NGA_Acc(of_bytes, &lo, &hi, bytes, NULL, &(uint8_t){1});
    NGA_Acc(of_words, &lo, &hi, words, NULL, &(uint16_t){2});
    NGA_Scatter_acc_flat(of_words, words, places, length, &(uint16_t){1});
    GA_Sync();
    NGA_Get(of_bytes, &lo, &hi, bytes, NULL);
    NGA_Get(of_words, &lo, &hi, words, NULL);
    for (int i = 0; i < length; i++) {
        CHECK_EQ(bytes[i], (uint8_t)(test_size * i));
        CHECK_EQ(words[i], (uint16_t)(test_size * 3 * 331 * i));
    }
    GA_Terminate();
}

enum { ROWS = 61, COLUMNS = 47 };

static long value_at(int row, int column) {
    return (row + ROWS) % ROWS * 1000 + (column + COLUMNS) % COLUMNS;
}

static void check_ghosts(int g, long factor) {
    int lo[2], hi[2], dims[2], ld;
    long *block;
    NGA_Distribution(g, test_rank, lo, hi);
    if (lo[0] < 0) return;
    NGA_Access_ghosts(g, dims, &block, &ld);
    for (int i = 0; i < dims[0]; i++)
        for (int j = 0; j < dims[1]; j++)
            CHECK_EQ(block[i * ld + j], factor * value_at(lo[0] + i - 2, lo[1] + j - 1));
}

TEST(arrays_work_wherever_ranks_are_placed) {
    GA_Initialize();
    int node = GA_Cluster_nodeid();
    CHECK_EQ(node, armci_domain_my_id(ARMCI_DOMAIN_SMP));
    for (int i = 0; i < GA_Cluster_nprocs(node); i++)
        CHECK(ARMCI_Same_node(GA_Cluster_procid(node, i)));

    static long whole[ROWS][COLUMNS];
    double squares = 0;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            whole[i][j] = value_at(i, j), squares += (double)(whole[i][j] * whole[i][j]);
    int g = NGA_Create_ghosts(C_LONG, 2, (int[]){ROWS, COLUMNS}, (int[]){2, 1}, "grid", NULL);
    int lo[2] = {0, 0}, hi[2] = {ROWS - 1, COLUMNS - 1}, ld = COLUMNS;
    NGA_Acc(g, lo, hi, whole, &ld, &(long){test_rank + 1});
    long factor = test_size * (test_size + 1) / 2;
    GA_Update_ghosts(g);
    check_ghosts(g, factor);
    CHECK_EQ(GA_Ldot(g, g), factor * factor * (long)squares);

    int turned = NGA_Create(C_LONG, 2, (int[]){COLUMNS, ROWS}, "turned", NULL);
    GA_Transpose(g, turned);
    for (int k = 0; k < 20; k++) {
        int i = (int)test_random_int(&test_own_rng, 0, ROWS - 1), j = (i + k) % COLUMNS;
        CHECK_EQ(NGA_Read_inc(turned, (int[]){j, i}, 0), factor * value_at(i, j));
    }
    GA_Terminate();
}
