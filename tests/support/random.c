/* SplitMix64: the same numbers on every machine and C library. */
#include "tests/support/harness.h"

test_rng test_shared_rng, test_own_rng;

uint64_t test_random_bits(test_rng *rng) {
    uint64_t bits = rng->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

int64_t test_random_int(test_rng *rng, int64_t lowest, int64_t highest) {
    CHECK(lowest <= highest);
    uint64_t count = (uint64_t)highest - (uint64_t)lowest + 1; /* 0 stands for 2^64 */
    uint64_t bits = test_random_bits(rng);
    return (int64_t)((uint64_t)lowest + (count ? bits % count : bits));
}

double test_random_real(test_rng *rng) { return (double)(test_random_bits(rng) >> 11) * 0x1p-53; }

static void stir(test_rng *rng, uint64_t value) { rng->state = test_random_bits(rng) ^ value; }

void test_random_restart(const char *name) {
    test_shared_rng.state = test_seed;
    for (; *name; name++) stir(&test_shared_rng, (unsigned char)*name);
    test_own_rng = test_shared_rng;
    stir(&test_own_rng, (uint64_t)test_rank);
}
