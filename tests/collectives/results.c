/* Broadcasts, reductions and gathers beside a serial model. The groups are random ranks in a random
 * order, and are used long enough to pass from messages to shared memory. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/collectives/support.h"

enum { GROUPS = 4, SHORT_CALLS = 40, LONG_CALLS = 6, MOST_RANKS = 64 };

typedef struct {
    int group, rank, size, root;
    int64_t count;
    uint64_t seed;
} trial;

static uint64_t element(const trial *t, int rank, int64_t i) {
    return ((t->seed + (uint64_t)i * 977 + (uint64_t)rank) * 0x9e3779b97f4a7c15U) >> 40;
}

static uint64_t *own_elements(const trial *t) {
    uint64_t *data = calloc(t->count, sizeof *data);
    for (int64_t i = 0; i < t->count; i++) data[i] = element(t, t->rank, i);
    return data;
}

/* The first group is the world. Gives false on a rank that is left out. */
static bool draw_group(int number, trial *t) {
    int ranks[MOST_RANKS] = {0};
    *t = (trial){GAX_WORLD, test_rank, .size = test_size};
    if (number == 0) return true;
    for (int i = 0; i < test_size; i++) {
        int64_t other = test_random_int(&test_shared_rng, 0, i);
        ranks[i] = ranks[other];
        ranks[other] = i;
    }
    t->size = (int)test_random_int(&test_shared_rng, (test_size + 1) / 2, test_size);
    for (t->rank = 0; ranks[t->rank] != test_rank;) t->rank++;
    if (t->rank < t->size) CHECK_OK(GAX_Group_create(GAX_WORLD, t->size, ranks, &t->group));
    return t->rank < t->size;
}

static void sweep(void check(const trial *), int most_bits) {
    for (int number = 0; number < GROUPS; number++) {
        trial t;
        bool member = draw_group(number, &t);
        for (int call = 0; call < SHORT_CALLS + LONG_CALLS; call++) {
            int64_t bits = call < SHORT_CALLS ? call % 10 : most_bits - (call - SHORT_CALLS);
            t.count = test_random_int(&test_shared_rng, 1 << bits, 2 << bits);
            t.root = (int)test_random_int(&test_shared_rng, 0, t.size - 1);
            t.seed = test_random_bits(&test_shared_rng);
            test_context("%d ranks, %ld elements, root %d", t.size, (long)t.count, t.root);
            if (member) check(&t);
        }
        if (member && number) CHECK_OK(GAX_Group_destroy(t.group));
    }
}

static void check_broadcast(const trial *t) {
    uint64_t *data = own_elements(t);
    GA_Pgroup_brdcst(t->group, data, (int)(t->count * sizeof *data), t->root);
    for (int64_t i = 0; i < t->count; i++) CHECK_EQ(data[i], element(t, t->root, i));
    free(data);
}

static void check_sum(const trial *t) {
    uint64_t *data = own_elements(t);
    GA_Pgroup_lgop(t->group, (long *)data, (int)t->count, "+");
    for (int64_t i = 0; i < t->count; i++) {
        uint64_t sum = 0;
        for (int rank = 0; rank < t->size; rank++) sum += element(t, rank, i);
        CHECK_EQ(data[i], sum);
    }
    free(data);
}

/* Sums of inexact numbers depend on their order. */
static void check_same_bits(const trial *t) {
    size_t bytes = t->count * sizeof(double);
    double *data = malloc(bytes), *roots = malloc(bytes);
    for (int64_t i = 0; i < t->count; i++) data[i] = 1 / (1 + (double)element(t, t->rank, i));
    GA_Pgroup_dgop(t->group, data, (int)t->count, "+");
    GA_Pgroup_brdcst(t->group, memcpy(roots, data, bytes), (int)bytes, t->root);
    for (int64_t i = 0; i < t->count; i++) CHECK(data[i] == roots[i]);
    free(roots);
    free(data);
}

/* Only the root has NaNs, in every third element. */
static void check_extremes(const trial *t) {
    static const char *const operators[] = {"max", "min", "absmax", "absmin"};
    int op = (int)(t->seed % 4);
    double *data = calloc(t->count, sizeof *data);
    for (int64_t i = 0; i < t->count; i++)
        data[i] = t->rank == t->root && i % 3 == 0 ? NAN : -(double)element(t, t->rank, i);
    GA_Pgroup_dgop(t->group, data, (int)t->count, operators[op]);
    for (int64_t i = 0; i < t->count; i++) {
        double best = NAN;
        for (int rank = 0; rank < t->size; rank++)
            best = (op % 2 ? fmin : fmax)(best, (op < 2 ? -1 : 1) * (double)element(t, rank, i));
        CHECK(i % 3 ? data[i] == best : isnan(data[i]));
    }
    free(data);
}

static void check_gather(const trial *t) {
    uint64_t *mine = own_elements(t), *all = calloc(t->count * t->size, sizeof *all);
    CHECK_OK(GAX_Gather_all(t->group, mine, t->count * (int64_t)sizeof *mine, all));
    for (int64_t i = 0; i < t->count * t->size; i++)
        CHECK_EQ(all[i], element(t, (int)(i / t->count), i % t->count));
    free(all);
    free(mine);
}

/* Composes the maps x -> a x + b, whose a and b are the halves of a word. The order matters. */
static uint64_t compose(uint64_t first, uint64_t then) {
    uint32_t a = (uint32_t)then | 1;
    return (uint32_t)(a * (first | 1)) | (a * (first >> 32) + (then >> 32)) << 32;
}

static void compose_all(void *earlier, const void *later, void *count) {
    for (int64_t i = 0; i < *(int64_t *)count; i++)
        ((uint64_t *)earlier)[i] = compose(((uint64_t *)earlier)[i], ((const uint64_t *)later)[i]);
}

static void check_order(const trial *t) {
    const uint64_t both_halves = 0x700000001;
    uint64_t *data = own_elements(t);
    int64_t count = t->count;
    for (int64_t i = 0; i < count; i++) data[i] *= both_halves;
    CHECK_OK(GAX_Combine_all(t->group, data, count * (int64_t)sizeof *data, compose_all, &count));
    for (int64_t i = 0; i < count; i++) {
        uint64_t all = element(t, 0, i) * both_halves;
        for (int rank = 1; rank < t->size; rank++)
            all = compose(all, element(t, rank, i) * both_halves);
        CHECK_EQ(data[i], all);
    }
    free(data);
}

TEST(broadcasts_give_the_roots_data) { sweep(check_broadcast, 17); }
TEST(sums_count_every_rank_once) { sweep(check_sum, 17); }
TEST(sums_have_the_same_bits_on_all_ranks) { sweep(check_same_bits, 15); }
TEST(extremes_keep_a_nan) { sweep(check_extremes, 13); }
TEST(gathers_are_in_rank_order) { sweep(check_gather, 13); }
TEST(records_combine_in_rank_order) { sweep(check_order, 17); }

TEST(an_empty_group_can_be_made_and_destroyed) {
    int nobody = GA_Pgroup_create(NULL, 0);
    CHECK_EQ(GA_Pgroup_nnodes(nobody), 0);
    CHECK(GA_Pgroup_destroy(nobody));
}

TEST(only_the_start_of_an_operator_is_read) {
    long sum = 1, largest = test_rank;
    GA_Lgop(&sum, 1, (char[]){'+'});
    GA_Lgop(&largest, 1, "maximum");
    CHECK_EQ(sum, test_size);
    CHECK_EQ(largest, test_size - 1);
}
