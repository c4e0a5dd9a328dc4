#include "armci/platform/launcher.h"

#include <stdlib.h>

#include "armci/base/compiler.h"

static long number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

long launcher_ranks_on_one_host(void) {
    /* These come before Slurm's, which describe the launcher's daemons when it runs under Slurm. */
    static const struct {
        const char *in_job, *on_host;
    } counts[] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"}, /* Open MPI 4 and 5 */
                  {"PMI_SIZE", "MPI_LOCALNRANKS"},                        /* Hydra */
                  {"MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE"}};  /* MVAPICH */
    for (int i = 0; i < GRT_COUNT_OF(counts); i++) {
        long in_job = number_in(counts[i].in_job), on_host = number_in(counts[i].on_host);
        if (in_job > 0 && on_host > 0) return in_job == on_host ? in_job : 0;
    }

    /* The parts of a heterogeneous Slurm job each count only their own nodes. */
    long nodes = number_in("SLURM_STEP_NUM_NODES");
    if (nodes > 0)
        return nodes == 1 && !getenv("SLURM_HET_SIZE") ? number_in("SLURM_STEP_NUM_TASKS") : 0;

    /* With no sign of any launcher, the process runs alone. */
    static const char *const signs[] = {"PMIX_RANK",   "PMI_RANK",    "PMI_FD",     "PMI_PORT",
                                        "PALS_RANKID", "ALPS_APP_PE", "MPIRUN_RANK"};
    for (int i = 0; i < GRT_COUNT_OF(signs); i++)
        if (getenv(signs[i])) return 0;
    return 1;
}
