/* The scf example's tabulated integrals, against the closed form with erf. */
#include "examples/scf/integrals.h"

#include <math.h>

#include "tests/support/harness.h"

TEST(repulsion_of_two_clouds) {
    integrals_start();
    for (int trial = 0; trial < 20000; trial++) {
        double width = 0.05 + 3 * test_random_real(&test_shared_rng);
        double distance = 1e-6 + 7 * sqrt(width) * test_random_real(&test_shared_rng);
        pair here = {.count = 1, .clouds = {{.charge = 1, .width = width / 4}}};
        pair there = {.count = 1, .clouds = {{1, 3 * width / 4, {0, distance, 0}, 0}}};
        CHECK_NEAR(integrals_repulsion(&here, &there), erf(distance / sqrt(width)) / distance,
                   1e-12);
    }
}
