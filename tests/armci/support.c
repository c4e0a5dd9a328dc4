#include "tests/armci/support.h"

#include <dirent.h>
#include <sched.h>

#include "armci/transport/transfer.h"

blocks blocks_new(long bytes) {
    blocks b;
    CHECK(test_size <= MOST_RANKS);
    CHECK_EQ(ARMCI_Malloc((void **)b.at, bytes), 0);
    b.own = b.at[test_rank];
    return b;
}

void blocks_free(blocks *b) { CHECK_EQ(ARMCI_Free(b->own), 0); }

void *zeros(size_t bytes) {
    void *memory = calloc(bytes + 1, 1);
    CHECK(memory);
    return memory;
}

void add_to(long *remote, long amount, int proc) {
    ARMCI_Acc(ARMCI_ACC_LNG, &(long){1}, &amount, remote, sizeof amount, proc);
}

long fetch_add(long *remote, int increment, int proc) {
    long old;
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &old, remote, increment, proc);
    return old;
}

void await_int(int *address, int value, int proc) {
    while (ARMCI_GetValueInt(address, proc) < value) sched_yield();
}

bool has_agent(void) { return grt_targets_may_compute(); }

/* Reads a line such as "SigBlk:" of a thread's status. */
static bool read_status(const char *task, const char *key, char *value, int size) {
    char path[300], line[256];
    snprintf(path, sizeof path, "/proc/self/task/%s/status", task);
    FILE *status = fopen(path, "r");
    bool found = false;
    while (status && !found && fgets(line, sizeof line, status))
        found = strncmp(line, key, strlen(key)) == 0;
    if (found) snprintf(value, size, "%s", line + strlen(key));
    if (status) fclose(status);
    return found;
}

int count_agents(unsigned long long *blocked_signals) {
    int agents = 0;
    char value[256];
    DIR *tasks = opendir("/proc/self/task");
    CHECK(tasks);
    for (struct dirent *task; (task = readdir(tasks));) {
        if (*task->d_name == '.' || !read_status(task->d_name, "Name:", value, sizeof value))
            continue;
        if (!strstr(value, "garray-agent")) continue;
        agents++;
        if (read_status(task->d_name, "SigBlk:", value, sizeof value))
            *blocked_signals = strtoull(value, NULL, 16);
    }
    closedir(tasks);
    return agents;
}

long private_memory(void) {
    char value[256];
    CHECK(read_status("..", "RssAnon:", value, sizeof value));
    return strtol(value, NULL, 10) * KIB;
}
