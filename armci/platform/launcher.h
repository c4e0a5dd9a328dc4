/* What the launcher says about the job in the environment, before MPI has started. */
#ifndef ARMCI_PLATFORM_LAUNCHER_H
#define ARMCI_PLATFORM_LAUNCHER_H

/* The number of ranks if the job is known to be on one host, or else 0. */
long launcher_ranks_on_one_host(void);

#endif
