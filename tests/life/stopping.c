/* Stopping is the same on every rank, whatever each has done before, and in whatever order. */
#include <armci.h>
#include <gax.h>
#include <unistd.h>

#include "tests/runtime/support.h"

enum { CHECKPOINT, MUTEX, MEMORY, CLASSIC_MUTEXES, KINDS };

static void folder_for(char folder[64], int owner) {
    int pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, 0, MPI_COMM_WORLD);
    snprintf(folder, 64, "stopping-%d-%d", pid, owner);
}

/* Leaves something of that kind for the stop to end. */
static void leave_open(int kind, int group, const char *folder, int step) {
    int handle, request;
    if (kind == MUTEX) CHECK_EQ(GAX_Mutex_create(group, &handle), 0);
    if (kind == MEMORY) CHECK(GA_Getmem(C_DBL, 10, group));
    if (kind == CLASSIC_MUTEXES && group == GA_Pgroup_get_world()) CHECK(GA_Create_mutexes(1));
    if (kind != CHECKPOINT) return;
    CHECK_EQ(GAX_Create(group, C_INT, 1, &(int64_t){100}, &(GAX_Options){.name = "a"}, &handle), 0);
    GA_Fill(handle, &step);
    CHECK_EQ(GAX_Checkpoint_start(folder, 1, NULL, &handle, &step, sizeof step, &request), 0);
}

static void leave_all_open(test_rng *rng, int group, const char *folder, int step) {
    int first = (int)test_random_int(rng, 0, KINDS - 1);
    for (int i = 0; i < KINDS; i++) leave_open((first + i) % KINDS, group, folder, step);
}

TEST(a_stop_completes_checkpoints_after_any_history) {
    char own_folder[64], folder[64], command[160];
    folder_for(own_folder, test_rank);
    folder_for(folder, test_size);
    for (int step = 1; step <= 4; step++) {
        GA_Initialize();
        int alone = GA_Pgroup_split(GA_Pgroup_get_world(), test_size);
        if ((test_rank + step) % 2) leave_all_open(&test_own_rng, alone, own_folder, step);
        leave_all_open(&test_shared_rng, GA_Pgroup_get_world(), folder, step);
        GA_Terminate();

        GA_Initialize();
        int g = 0, saved_step, last = 99, value;
        CHECK_EQ(GAX_Restore(folder, 1, (const char *[]){"a"}, &g, &saved_step, sizeof step), 0);
        NGA_Get(g, &last, &last, &value, NULL);
        CHECK(saved_step == step && value == step);
        GA_Terminate();
    }
    snprintf(command, sizeof command, "rm -rf %s %s", own_folder, test_rank ? "" : folder);
    CHECK_EQ(system(command), 0); // NOLINT
}

TEST(the_library_runs_until_its_last_user_leaves) {
    for (int order = 0; order < 4; order++) {
        if (order & 1) GA_Initialize();
        ARMCI_Init();
        GA_Initialize();
        if (order & 2) GA_Terminate();
        ARMCI_Finalize();
        CHECK_EQ(ARMCI_Initialized(), !(order & 2));
        GA_Terminate();
        CHECK(!ARMCI_Initialized() && !GA_Initialized());
    }
}
