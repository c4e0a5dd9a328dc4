/* Workarounds follow the MPI that is running, whatever the library was built with. */
#include "armci/platform/quirks.h"

#include "tests/support/harness.h"

TEST(quirks_follow_the_version_of_open_mpi) {
    mpi_quirk_set four = mpi_quirks_of("Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4");
    mpi_quirk_set five = mpi_quirks_of("Open MPI v5.0.8, package: Open MPI, ident: 5.0.8");
    CHECK(!four.bitwise_atomics_wrong && !four.unsigned_order_wrong && four.connecting_races);
    CHECK(five.bitwise_atomics_wrong && five.unsigned_order_wrong && !five.connecting_races);
}

TEST(quirks_follow_the_version_of_mpich) {
    CHECK(!mpi_quirks_of("MPICH Version:\t4.0.2\nMPICH Release date:\t2022").any_source_hangs);
    CHECK(mpi_quirks_of("MPICH Version:      5.0.0\n").any_source_hangs);
}

TEST(quirks_of_an_unknown_library_are_the_safe_ones) {
    mpi_quirk_set other = mpi_quirks_of("Intel(R) MPI Library 2021.11 for Linux* OS");
    CHECK(other.unsigned_order_wrong && other.any_source_hangs && other.local_flush_overlooks);
}
