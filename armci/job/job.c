#include "armci/job/job.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "armci/collectives/collective.h"
#include "armci/job/shared_memory.h"
#include "armci/sync/sync.h"
#include "armci/transport/route.h"

grt_job_state grt_job;

enum { MOST_USERS = 16 };
static void (*users[MOST_USERS])(void);
static void (*cleanups[MOST_USERS])(void);
static int user_count, cleanup_count;
static int finalize_key = MPI_KEYVAL_INVALID;

bool grt_mpi_running(void) {
    int started, finalized;
    MPI_Initialized(&started);
    MPI_Finalized(&finalized);
    return started && !finalized;
}

/* MPI can't be started twice, so it runs until the program ends. A rank that fails, or leaves with
 * the library running, may be alone in doing so, and must not wait for the others. */
static void finalize_mpi_at_exit(int exit_status, void *unused) {
    (void)unused;
    if (exit_status == 0 && !grt_job.world && grt_mpi_running()) MPI_Finalize();
}

int grt_start_mpi(int *argc, char ***argv) {
    int finalized, provided;
    if (grt_mpi_running()) return 0;
    MPI_Finalized(&finalized);
    if (finalized)
        return GRT_FAIL(ARMCIX_ERR_STATE, "MPI has been finalized, and can't be started again");
    grt_settings settings;
    bool single = settings_read(&settings) == 0 && settings.route == GRT_ROUTE_RMA;
    MPI_Init_thread(argc, argv, single ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE, &provided);
    on_exit(finalize_mpi_at_exit, NULL);
    return 0;
}

static void stop_all_users(void) {
    transport_end_threads();
    for (int user = user_count - 1; user >= 0; user--) users[user]();
}

#ifdef MPICH_VERSION
/* MPICH stops locking as MPI_Finalize begins, before it calls us back, and aborts if the agent's
 * thread is inside it at that moment. So we step in earlier, and then go on to any profiler. */
__attribute__((weak, visibility("default"))) int MPI_Finalize(void) {
    int (*next)(void);
    stop_all_users();
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Finalize");
    return next ? next() : PMPI_Finalize();
}
#endif

/* MPI_Finalize frees MPI_COMM_SELF first, while all of MPI still works. */
static int stop_with_mpi(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)value, (void)state;
    stop_all_users();
    return MPI_SUCCESS;
}

/* The lowest rank on this rank's node. */
static int find_leader(MPI_Comm comm, int64_t ranks_per_node) {
    MPI_Comm host;
    MPI_Group of_host, of_all;
    int first, leader;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, grt_job.rank, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &first);
    first = ranks_per_node ? (int)(first - first % ranks_per_node) : 0;
    MPI_Comm_group(host, &of_host);
    MPI_Comm_group(comm, &of_all);
    MPI_Group_translate_ranks(of_host, 1, &first, of_all, &leader);
    MPI_Group_free(&of_host);
    MPI_Group_free(&of_all);
    MPI_Comm_free(&host);
    return leader;
}

static void map_nodes(MPI_Comm comm, int64_t ranks_per_node) {
    int size = grt_job.size, leader = find_leader(comm, ranks_per_node);
    int *node_of = grt_job.node_of = grt_new(size, sizeof(int));
    MPI_Allgather(&leader, 1, MPI_INT, node_of, 1, MPI_INT, comm);
    for (int rank = 0; rank < size; rank++)
        node_of[rank] = node_of[rank] == rank ? grt_job.nodes++ : node_of[node_of[rank]];

    int *start = grt_job.node_start = grt_new(grt_job.nodes + 1, sizeof(int));
    grt_job.by_node = grt_new(size, sizeof(int));
    for (int rank = 0; rank < size; rank++) start[node_of[rank]]++;
    for (int node = 1; node <= grt_job.nodes; node++) start[node] += start[node - 1];
    for (int rank = size - 1; rank >= 0; rank--) grt_job.by_node[--start[node_of[rank]]] = rank;
}

/* Ranks with different settings would make different collective calls. */
static int agree_on_settings(int status) {
    const grt_settings *s = &grt_job.settings;
    static const char *const names[] = {"GA_ROUTE", "GA_HEAP_CACHE", "GA_CROSSOVER", "GA_PROFILE",
                                        "GA_TRACE"};
    enum { COUNT = GRT_COUNT_OF(names) };
    int64_t range[2 * COUNT] = {s->route, s->heap_cache, s->crossover, s->profile,
                                s->trace != NULL};
    for (int i = 0; i < COUNT; i++) range[COUNT + i] = -range[i];
    GRT_TRY(grt_agree_max(grt_job.world, status, range, 2 * COUNT));
    for (int i = 0; i < COUNT; i++)
        if (range[i] != -range[COUNT + i])
            return GRT_FAIL(ARMCIX_ERR_ARGUMENT,
                            "the setting %s differs between ranks; have the launcher pass it to "
                            "all (Open MPI: mpiexec -x %s)",
                            names[i], names[i]);
    return 0;
}

static void shut_down(void) {
    transport_stop();
    group_destroy_all();
    shared_memory_stop();
    MPI_Comm_free(&grt_job.messages);
    free(grt_job.node_of);
    free(grt_job.by_node);
    free(grt_job.node_start);
    grt_job = (grt_job_state){0};
}

static int start_up(MPI_Comm given) {
    MPI_Comm comm;
    int level;
    grt_job = (grt_job_state){0};
    int settings_status = settings_read(&grt_job.settings);
    MPI_Query_thread(&level);
    grt_job.threads = level == MPI_THREAD_MULTIPLE;
    MPI_Comm_dup(given, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_dup(comm, &grt_job.messages);
    MPI_Comm_rank(comm, &grt_job.rank);
    MPI_Comm_size(comm, &grt_job.size);
    map_nodes(comm, settings_status ? 0 : grt_job.settings.ranks_per_node);
    shared_memory_start(comm);

    int node = grt_job.node_of[grt_job.rank], first = grt_job.node_start[node];
    int status = group_create_world(comm);
    if (!status) status = agree_on_settings(settings_status);
    if (!status)
        status = grt_agree(grt_job.world,
                           grt_group_create(grt_job.world, grt_job.by_node + first,
                                            grt_job.node_start[node + 1] - first, &grt_job.node));
    if (!status) status = transport_start();
    if (status) shut_down();
    if (!status && grt_job.settings.help && grt_job.rank == 0) settings_print_help();
    return status;
}

static int check_same_ranks(MPI_Comm comm) {
    int likeness = MPI_CONGRUENT;
    if (comm != MPI_COMM_NULL) MPI_Comm_compare(comm, grt_job.world->comm, &likeness);
    if (likeness == MPI_CONGRUENT) return 0;
    return GRT_FAIL(ARMCIX_ERR_STATE, "the library is already running on other ranks than those "
                                      "of this communicator; stop it first");
}

static int find_user(void (*stop)(void)) {
    int user = 0;
    while (user < user_count && users[user] != stop) user++;
    return user;
}

int grt_start(MPI_Comm comm, void (*stop)(void)) {
    GRT_TRY(grt_start_mpi(NULL, NULL));
    GRT_TRY(grt_job.world ? check_same_ranks(comm)
                          : start_up(comm == MPI_COMM_NULL ? MPI_COMM_WORLD : comm));
    if (finalize_key == MPI_KEYVAL_INVALID) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop_with_mpi, &finalize_key, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, NULL);
    }
    if (find_user(stop) == user_count) users[user_count++] = stop;
    return 0;
}

void grt_at_stop(void (*cleanup)(void)) {
    for (int i = 0; i < cleanup_count; i++)
        if (cleanups[i] == cleanup) return;
    cleanups[cleanup_count++] = cleanup;
}

void grt_stop(void (*stop)(void)) {
    int user = find_user(stop);
    if (user == user_count) return;
    user_count--;
    memmove(users + user, users + user + 1, (user_count - user) * sizeof *users);
    grt_sync(grt_job.world);
    if (user_count) return;
    for (int i = cleanup_count - 1; i >= 0; i--) cleanups[i]();
    shut_down();
}
