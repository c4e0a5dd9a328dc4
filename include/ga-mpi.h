/* Global Arrays beside MPI: the calls that take or give a communicator. */
#ifndef GARRAY_GA_MPI_H
#define GARRAY_GA_MPI_H

/* A C++ caller may include this inside extern "C", which mpi.h does not survive. */
#ifdef __cplusplus
extern "C++" {
#endif
#include <mpi.h>
#ifdef __cplusplus
}
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Starts the library on the ranks of `comm`, which become its world group. Collective over `comm`.
 * The library works on a duplicate. Returns non-zero on the ranks that take part. */
int GA_Initialize_comm(MPI_Comm comm);
int NGA_Initialize_comm(MPI_Comm comm);

/* The communicator of the world group, of a given group, and of the default group. The library
 * sends nothing on these, and frees them itself. */
MPI_Comm GA_MPI_Comm(void);
MPI_Comm GA_MPI_Comm_pgroup(int group);
MPI_Comm GA_MPI_Comm_pgroup_default(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
