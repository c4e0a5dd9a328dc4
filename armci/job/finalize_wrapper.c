/* Some MPIs can't have another thread inside them when MPI_Finalize begins, and call nothing of
 * ours before that. These wrappers stop the library first, and then call the next definition in the
 * order of linking: a profiler's, or MPI's.
 *
 * A profiler that comes before us calls PMPI_Finalize, and so does the module mpi_f08. The file is
 * part of both libraries, since the linker may put libarmci behind MPI if the program names nothing
 * of it. It is left out of builds for Open MPI, whose binary interface no such MPI has. */
#include <dlfcn.h>

#include "armci/job/job.h"

#define WRAPPER __attribute__((weak, visibility("default")))

WRAPPER int PMPI_Finalize(void) {
    int (*next)(void);
    grt_prepare_to_finalize();
    *(void **)&next = dlsym(RTLD_NEXT, "PMPI_Finalize");
    return next ? next() : MPI_ERR_INTERN; /* a static MPI's definition replaces this one */
}

WRAPPER int MPI_Finalize(void) {
    int (*next)(void);
    grt_prepare_to_finalize();
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Finalize");
    return next ? next() : PMPI_Finalize();
}
