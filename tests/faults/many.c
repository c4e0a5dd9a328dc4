/* Many arrays, requests and groups, and memory that stays flat. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/ga/helpers.h"

enum { MIB = 1 << 20 };

/* Every creation between nodes costs several round trips, so those runs are shorter. */
static int scaled(int count) { return GA_Cluster_nnodes() > 1 ? count / 10 : count; }

static long resident_bytes(void) {
    char line[128];
    FILE *statm = fopen("/proc/self/statm", "r");
    CHECK(statm && fgets(line, sizeof line, statm));
    fclose(statm);
    char *after_total = NULL;
    strtol(line, &after_total, 10);
    return strtol(after_total, NULL, 10) * sysconf(_SC_PAGESIZE);
}

/* The sanitizers hold on to freed memory. */
static void check_growth(long before, long allowed) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    allowed = 4096L * MIB;
#endif
    long growth = resident_bytes() - before;
    CHECK_MSG(growth <= allowed, "the process grew by %ld KiB", growth / 1024);
}

TEST(twenty_thousand_arrays_live_at_once) {
    int count = scaled(20000);
    int *handles = malloc(count * sizeof *handles);
    for (int i = 0; i < count; i++) {
        handles[i] = new_vector(C_LONG, test_size + i % 7);
        put_long(handles[i], next_rank(), i);
    }
    GA_Sync();
    for (int i = 0; i < count; i++) CHECK_EQ(get_long(handles[i], test_rank), i);
    for (int i = 0; i < count; i++) GA_Destroy(handles[i * 7919 % count]);
    CHECK_EQ(GA_Inquire_memory(), 0);
    free(handles);
}

TEST(ten_thousand_requests_are_open_at_once) {
    enum { COUNT = 10000 };
    static ga_nbhdl_t requests[COUNT];
    static long values[COUNT];
    int g_a = new_vector(C_LONG, COUNT * test_size);
    int first = COUNT * next_rank();
    for (int i = 0; i < COUNT; i++) {
        values[i] = i;
        if (i % 2)
            NGA_NbPut(g_a, INTS(first + i), INTS(first + i), &values[i], NULL, &requests[i]);
        else
            NGA_NbAcc(g_a, INTS(first + i), INTS(first + i), &values[i], NULL, &(long){1},
                      &requests[i]);
    }
    for (int i = 0; i < COUNT; i++) NGA_NbWait(&requests[i]);
    GA_Sync();
    for (int i = 0; i < COUNT; i++) {
        values[i] = -1;
        NGA_NbGet(g_a, INTS(first + i), INTS(first + i), &values[i], NULL, &requests[i]);
    }
    for (int k = 0; k < COUNT; k++) {
        int i = k * 7919 % COUNT;
        NGA_NbWait(&requests[i]);
        CHECK_EQ(values[i], i);
    }
    GA_Destroy(g_a);
}

/* A few arrays of changing sizes stay alive, which would fragment a careless heap. */
static void churn(int rounds) {
    int handles[4] = {0};
    for (int round = 0; round < rounds; round++) {
        int *slot = &handles[test_random_int(&test_shared_rng, 0, 3)];
        if (*slot) GA_Destroy(*slot);
        *slot = new_matrix(C_DBL, (int)test_random_int(&test_shared_rng, 1, 40), 31);
    }
    for (int i = 0; i < 4; i++) GA_Destroy(handles[i]);
}

TEST(creating_and_destroying_keeps_memory_flat) {
    churn(scaled(4000));
    long before = resident_bytes();
    churn(scaled(100000));
    check_growth(before, MIB);
}

/* More than MPICH has communicators, so none may be left behind. */
TEST(groups_come_and_go_without_end) {
    for (int round = 0; round < scaled(2200); round++) {
        int group = GA_Pgroup_split_irreg(GA_Pgroup_get_world(), test_rank % 2);
        int g_a = NGA_Create_config(C_LONG, 1, INTS(5), "passing", NULL, group);
        CHECK(g_a != 0);
        GA_Destroy(g_a);
        CHECK(GA_Pgroup_destroy(group));
    }
}

/* Writes that nobody waits for must not pile up in the library. */
TEST(unfenced_writes_use_bounded_memory) {
    enum { LENGTH = 1 << 12, ROUNDS = 2000 };
    static long ones[LENGTH];
    for (int i = 0; i < LENGTH; i++) ones[i] = 1;
    int g_a = new_vector(C_LONG, LENGTH * test_size);
    int lo = LENGTH * next_rank();
    long before = resident_bytes();
    for (int round = 0; round < ROUNDS; round++)
        NGA_Acc(g_a, &lo, INTS(lo + LENGTH - 1), ones, NULL, &(long){2});
    check_growth(before, 16 * MIB);
    GA_Sync();
    CHECK_EQ(get_long(g_a, lo), 2 * ROUNDS);
    GA_Destroy(g_a);
}

TEST(freed_memory_goes_back_to_the_system) {
    enum { ARRAYS = 3, MIB_EACH = 48, CACHE_MIB = 64, BUFFERS_MIB = 16 };
    long before = resident_bytes();
    int handles[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        handles[i] = new_vector(C_CHAR, MIB_EACH * MIB * test_size);
        GA_Fill(handles[i], "x");
    }
    check_growth(before, (ARRAYS * MIB_EACH + CACHE_MIB + BUFFERS_MIB) * (long)MIB);
    for (int i = 0; i < ARRAYS; i++) GA_Destroy(handles[i]);
    check_growth(before, (CACHE_MIB + BUFFERS_MIB) * (long)MIB);
}
