/* Freed memory is used again, comes back as zeros, and is kept only up to the cache's bound. */
#include <sys/resource.h>

#include "gax.h"
#include "tests/runtime/support.h"

enum { MIB = 1 << 20 };

/* The resident pages of Garray's shared memory that this rank has touched. */
static int64_t shared_bytes(void) {
    char *map = read_text("/proc/self", "smaps");
    int64_t total = 0;
    for (const char *at = map; (at = strstr(at, "/memfd:garray")); at++)
        total += 1024 * strtoll(strstr(at, "Rss:") + strlen("Rss:"), NULL, 10);
    free(map);
    return total;
}

static double *own_block(int g, int64_t *count) {
    int64_t lo, hi;
    double *block;
    NGA_Distribution64(g, test_rank, &lo, &hi);
    NGA_Access64(g, &lo, &hi, &block, NULL);
    *count = hi - lo + 1;
    return block;
}

/* Checks that this rank's block holds `old` throughout, and fills it with `new`. */
static void replace(int g, double old, double new) {
    int64_t count;
    double *block = own_block(g, &count);
    CHECK_EQ((uintptr_t)block % 64, 0);
    for (int64_t i = 0; i < count; i++) {
        CHECK_MSG(block[i] == old, "element %lld of the block is %g, not %g", (long long)i,
                  block[i], old);
        block[i] = new;
    }
}

TEST(blocks_never_overlap_and_start_as_zeros) {
    enum { LIVE = 12, STEPS = 150 };
    int arrays[LIVE] = {0};
    start_with("GA_HEAP_CACHE", "2M");
    for (int step = 0; step < STEPS; step++) {
        int slot = (int)test_random_int(&test_shared_rng, 0, LIVE - 1);
        if (arrays[slot]) {
            replace(arrays[slot], slot + 1, -1);
            GA_Destroy(arrays[slot]);
        }
        int64_t most = (int64_t)1 << test_random_int(&test_shared_rng, 0, 20);
        arrays[slot] = even_vector(test_random_int(&test_shared_rng, 1, most), "block");
        replace(arrays[slot], 0, slot + 1);
    }
    GA_Terminate();
}

TEST(freed_memory_goes_back_past_the_bound) {
    enum { ARRAYS = 6, EACH_MIB = 8, CACHE_MIB = 10, SLACK_MIB = 2 };
    int arrays[ARRAYS];
    start_with("GA_HEAP_CACHE", "10M");
    for (int i = 0; i < ARRAYS; i++) arrays[i] = even_vector(EACH_MIB * MIB / 8, "large");
    CHECK(shared_bytes() >= ARRAYS * EACH_MIB * MIB); /* secured before any use */
    for (int i = 0; i < ARRAYS; i++) GA_Destroy(arrays[i]);
    CHECK(shared_bytes() >= EACH_MIB * MIB);
    CHECK(shared_bytes() <= (CACHE_MIB + SLACK_MIB) * MIB);
    GA_Terminate();
    CHECK_EQ(shared_bytes(), 0);
}

/* Memory that is used again holds what it held, and fresh pages hold zeros. */
TEST(the_latest_array_keeps_its_pages_in_a_full_cache) {
    enum { OLD = 4, TEMPORARY_MIB = 3 };
    int old[OLD], g;
    start_with("GA_HEAP_CACHE", "4M");
    for (int i = 0; i < OLD; i++) {
        old[i] = even_vector(MIB / 8, "old");
        even_vector(MIB / 64, "between");
    }
    for (int i = 0; i < OLD; i++) GA_Destroy(old[i]);
    const int64_t length = (int64_t)test_size * TEMPORARY_MIB * MIB / 8;
    for (int round = 0; round < 3 && GA_Cluster_nnodes() == 1; round++) {
        CHECK(!GAX_Create(GAX_WORLD, C_DBL, 1, &length, &(GAX_Options){.unfilled = round}, &g));
        replace(g, round, round + 1);
        GA_Destroy(g);
    }
    GA_Terminate();
}

/* Under a window, a small array pins its slab, which therefore must not be a large one. */
TEST(a_small_array_holds_no_large_ones_memory) {
    enum { KEPT_MIB = 40, FREED_MIB = 9, CACHE_MIB = 2, SLACK_MIB = 2 };
    start_with("GA_HEAP_CACHE", "2M");
    even_vector(KEPT_MIB * MIB / 8, "kept");
    even_vector(MIB / 8, "small");
    GA_Destroy(even_vector(FREED_MIB * MIB / 8, "freed"));
    CHECK(shared_bytes() <= (KEPT_MIB + 1 + CACHE_MIB + SLACK_MIB) * MIB);
    GA_Terminate();
}

/* Makes and destroys an array on a new group of all ranks, which stays. */
static void use_a_new_group(int mib_each) {
    int *ranks = calloc(test_size, sizeof *ranks);
    for (int rank = 0; rank < test_size; rank++) ranks[rank] = rank;
    GA_Pgroup_set_default(GA_Pgroup_create(ranks, test_size));
    GA_Destroy(even_vector(mib_each * MIB / 8, "of a group"));
    GA_Pgroup_set_default(GA_Pgroup_get_world());
    free(ranks);
}

TEST(groups_share_the_bound) {
    enum { GROUPS = 4, EACH_MIB = 4, CACHE_MIB = 5, SLACK_MIB = 2 };
    start_with("GA_HEAP_CACHE", "5M");
    for (int i = 0; i < GROUPS; i++) use_a_new_group(EACH_MIB);
    CHECK(shared_bytes() >= EACH_MIB * MIB);
    CHECK(shared_bytes() <= (CACHE_MIB + SLACK_MIB) * MIB);
    GA_Terminate();
}

/* Shared memory is a file, and the system's answer to one that is too long is a signal. */
TEST(a_limit_on_file_sizes_is_an_error) {
    struct rlimit before;
    int g, length = test_size * MIB;
    GA_Initialize();
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MIB, before.rlim_max});
    CAPTURE(stderr, g = NGA_Create(C_DBL, 1, &length, "too long", NULL));
    setrlimit(RLIMIT_FSIZE, &before);
    CHECK_EQ(g, 0);
    CHECK_CONTAINS(test_captured(), "ulimit");
    GA_Terminate();
}
