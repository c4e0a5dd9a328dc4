#include "armci/platform/quirks.h"

#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The first "major.minor" in the text, as 100 * major + minor. */
static long release_in(const char *version) {
    char *rest;
    long major = strtol(version + strcspn(version, "0123456789"), &rest, 10);
    return 100 * major + (*rest == '.' ? strtol(rest + 1, NULL, 10) : 0);
}

/* Intel MPI, MVAPICH and Cray's MPI descend from MPICH, but number their releases otherwise. So any
 * library that isn't Open MPI gets MPICH's workarounds, which are safe everywhere. */
mpi_quirk_set mpi_quirks_of(const char *version) {
    bool open_mpi = strstr(version, "Open MPI"), mpich = !strncmp(version, "MPICH", 5);
    long release = release_in(version);
    return (mpi_quirk_set){.finalize_unlocks_early = !open_mpi,
                           .windows_may_refuse_threads = open_mpi && release < 500,
                           .connecting_races = open_mpi && release < 500,
                           .any_source_hangs = !open_mpi && !(mpich && release < 402),
                           .unsigned_order_wrong = !open_mpi || release >= 500,
                           .bitwise_atomics_wrong = open_mpi && release >= 500,
                           .narrow_sums_saturate = open_mpi,
                           .local_flush_waits_for_all = open_mpi,
                           .local_flush_overlooks = !open_mpi};
}

static mpi_quirk_set quirks;

static void find_quirks(void) {
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    quirks = mpi_quirks_of(version);
}

const mpi_quirk_set *mpi_quirks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_quirks);
    return &quirks;
}
